cmake_minimum_required(VERSION 3.25)
project(loopcast VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "" FORCE)  # Assertions stay on.
endif()
option(LOOPCAST_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

loopcast_layer(common PUBLIC fmt::fmt PRIVATE yaml-cpp PkgConfig::XXHASH)
loopcast_layer(platforms PUBLIC loopcast_common PRIVATE Boost::headers)
loopcast_layer(workloads PUBLIC loopcast_common PRIVATE libclang PkgConfig::ISL)
add_subdirectory(models/policy)
loopcast_layer(models PUBLIC loopcast::policy loopcast_platforms loopcast_workloads)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")  # It is called only where the processor allows.
  set_source_files_properties(models/cost/cache/stage_avx2.cpp
    PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2")
endif()
loopcast_layer(sim PUBLIC loopcast_models
  PRIVATE PkgConfig::SIMGRID PkgConfig::OTF2 ZLIB::ZLIB nlohmann_json::nlohmann_json Eigen3::Eigen)
loopcast_layer(validation PUBLIC loopcast_sim PRIVATE PkgConfig::HWLOC)

loopcast_embed(platforms machine_catalog platforms/catalog/*.yaml)
loopcast_embed(workloads workload_catalog workloads/catalog/*.yaml)
loopcast_embed(sim report_page sim/report/page/* ${CHART_JS})
loopcast_embed(validation native_runtime validation/native/runtime/*.[ch])
loopcast_embed(validation mpi_runtime
  validation/mpi/runtime/* models/distribution/*.?pp sim/distributed/ledger.hpp)
loopcast_embed(validation policy_sources
  models/policy/*.[ch]pp models/policy/schedules/* validation/native/runtime/policies.cpp)
loopcast_embed(validation microbenchmarks
  validation/calibration/benchmarks/*.[ch] validation/native/runtime/host.h)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(loopcast ${cli_sources})
target_link_libraries(loopcast PRIVATE loopcast_validation CLI11::CLI11)
target_compile_options(loopcast PRIVATE -O0)  # Only arguments and printing; CLI11 builds slowly.

if(MPI_C_FOUND)
  add_executable(loopcast-mpi cli/launcher/launcher.cpp)
  target_compile_definitions(loopcast-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(loopcast-mpi PRIVATE loopcast_common MPI::MPI_C)
  add_dependencies(loopcast loopcast-mpi)
endif()

if(LOOPCAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
