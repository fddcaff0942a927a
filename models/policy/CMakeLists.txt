# loopcast::policy. It needs only a C++20 compiler, and builds by itself: cmake -S models/policy.
cmake_minimum_required(VERSION 3.25)
include(../../cmake/version.cmake)
project(loopcast_policy VERSION ${loopcast_release} LANGUAGES CXX)
include(GNUInstallDirs)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/CMakeFiles/")
add_library(loopcast_policy STATIC ${sources})
add_library(loopcast::policy ALIAS loopcast_policy)
set_target_properties(loopcast_policy PROPERTIES EXPORT_NAME policy POSITION_INDEPENDENT_CODE ON)
target_compile_features(loopcast_policy PUBLIC cxx_std_20)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
target_include_directories(loopcast_policy PUBLIC
  $<BUILD_INTERFACE:${root}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/loopcast>)
# So that a project which enables only C can link it.
target_link_libraries(loopcast_policy INTERFACE
  "$<INSTALL_INTERFACE:$<$<LINK_LANGUAGE:C>:${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES}>>")
if(TARGET loopcast_options)
  target_link_libraries(loopcast_policy PRIVATE $<BUILD_INTERFACE:loopcast_options>)
  loopcast_unite(loopcast_policy)
endif()

if(PROJECT_IS_TOP_LEVEL OR loopcast_IS_TOP_LEVEL)
  file(GLOB headers CONFIGURE_DEPENDS *.hpp)
  install(TARGETS loopcast_policy EXPORT policy-targets)
  install(DIRECTORY include/ TYPE INCLUDE)
  install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/loopcast/models/policy)

  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(loopcast-config-version.cmake COMPATIBILITY SameMajorVersion)
  set(package ${CMAKE_INSTALL_LIBDIR}/cmake/loopcast)
  install(EXPORT policy-targets NAMESPACE loopcast:: DESTINATION ${package})
  install(FILES ${root}/cmake/loopcast-config.cmake
    ${PROJECT_BINARY_DIR}/loopcast-config-version.cmake DESTINATION ${package})
endif()
