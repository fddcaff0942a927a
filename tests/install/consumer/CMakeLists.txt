# Another project that uses loopcast: an installed one, or with -DURL=... one that it fetches.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

if(URL)
  include(FetchContent)
  FetchContent_Declare(loopcast GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(loopcast)
else()
  find_package(loopcast 0.1 REQUIRED COMPONENTS policy ${PARTS})
endif()

add_executable(use_policy use_policy.cpp)
target_link_libraries(use_policy PRIVATE loopcast::policy)
if(simulator IN_LIST PARTS)
  find_package(OpenMP REQUIRED)
  add_executable(use_simulator use_simulator.cpp)
  target_link_libraries(use_simulator PRIVATE loopcast::simulator OpenMP::OpenMP_CXX)
endif()
