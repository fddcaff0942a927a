cmake_minimum_required(VERSION 3.25)
include(cmake/version.cmake)
project(loopcast VERSION ${loopcast_release} LANGUAGES C CXX
  DESCRIPTION "Predicts the time of C, C++ and Fortran programs on a machine described in YAML")
include(GNUInstallDirs)
include(cmake/options.cmake)
include(cmake/layers.cmake)

add_subdirectory(models/policy)
if(NOT LOOPCAST_SIMULATOR)
  return()
endif()
include(cmake/dependencies.cmake)
if(loopcast_missing)
  list(JOIN loopcast_missing " " packages)
  if(PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "Libraries are missing. On Debian: apt-get install ${packages}\n"
      "-DLOOPCAST_SIMULATOR=OFF builds only loopcast::policy, which needs none.")
  endif()
  message(STATUS "loopcast::simulator is left out, since it needs ${packages}")
  return()
endif()

loopcast_layer(common PUBLIC fmt::fmt PRIVATE yaml-cpp PkgConfig::XXHASH PkgConfig::ICU unistring)
loopcast_layer(platforms PUBLIC loopcast_common HEADERS Boost::headers)
loopcast_layer(models PUBLIC loopcast::policy loopcast_platforms)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")  # It is called only where the processor allows.
  set_source_files_properties(models/cache/stage_avx2.cpp
    PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2" SKIP_PRECOMPILE_HEADERS ON)
endif()
loopcast_layer(workloads PUBLIC loopcast_models PRIVATE loopcast::libclang PkgConfig::ISL
  HEADERS Boost::headers
  OPTIMIZE -Os UNITS "dependence|checks" "spmd|adaptive" "transform|rewrite|load|data"
  "build|executed")  # The compiler wrappers link this one alone, and so start without libclang.
include(cmake/pass.cmake)
include(cmake/mpi.cmake)
loopcast_layer(sim PUBLIC loopcast_workloads PRIVATE PkgConfig::SIMGRID Boost::context
  UNITS execute "node|read")
loopcast_layer(views PUBLIC loopcast_workloads PRIVATE PkgConfig::OTF2 ZLIB::ZLIB
  HEADERS nlohmann_json::nlohmann_json)
loopcast_layer(studies PUBLIC loopcast_sim loopcast_views
  HEADERS nlohmann_json::nlohmann_json Eigen3::Eigen OPTIMIZE -Os UNITS "advice|tune|policies")
loopcast_embed(platforms machine_catalog platforms/catalog/*.yaml)
loopcast_embed(workloads workload_catalog workloads/catalog/*.yaml)
loopcast_embed(views report_page views/report/page/* ${CHART_JS})

# What other projects link: one header, and none of the layers' own headers or flags.
add_library(loopcast_simulator INTERFACE)
add_library(loopcast::simulator ALIAS loopcast_simulator)
set_target_properties(loopcast_simulator PROPERTIES EXPORT_NAME simulator)
target_compile_features(loopcast_simulator INTERFACE cxx_std_17)
target_include_directories(loopcast_simulator
  INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/studies/api/include>)
target_link_libraries(loopcast_simulator INTERFACE $<LINK_ONLY:loopcast_studies>)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/program.cmake)
  include(cmake/install.cmake)
  include(cmake/package.cmake)
  if(LOOPCAST_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
