# The language, the default flags, and the options that docs/install.md lists.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)  # A layer is compiled without waiting for those below it.
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "" FORCE)  # Assertions stay on.
  endif()
  find_package(Catch2 QUIET)
else()  # The other project builds only what it links.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# Other flags bring other warnings, which CI has not seen and which should not stop a user.
string(COMPARE EQUAL "${PROJECT_IS_TOP_LEVEL} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS_RELEASE}"
  "ON Release -O2" as_in_ci)

option(LOOPCAST_SIMULATOR "Build more than loopcast::policy" ON)
option(LOOPCAST_MPI "Build loopcast-mpi, if MPI is found" ON)
option(LOOPCAST_TESTS "Build the tests and benchmarks" ${Catch2_FOUND})
option(LOOPCAST_WERROR "Treat warnings as errors" ${as_in_ci})
option(LOOPCAST_UNITY "Compile many files as one unit" ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)  # ccache must be set up for it.
  set(can_precompile ON)
endif()
option(LOOPCAST_PRECOMPILE "Precompile the standard headers" ${can_precompile})
