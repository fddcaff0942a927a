# The program: the native backends, the commands, and the MPI launcher.
loopcast_layer(validation PUBLIC loopcast_studies PRIVATE PkgConfig::HWLOC OPTIMIZE -Og)
loopcast_embed(validation native_runtime validation/native/runtime/*.[ch])
loopcast_embed(validation mpi_runtime
  validation/mpi/runtime/* models/distribution/*.?pp sim/distributed/ledger.hpp)
loopcast_embed(validation policy_sources
  models/policy/*.[ch]pp models/policy/schedules/* validation/native/runtime/policies.cpp
  validation/unchanged/runtime/steering.cpp)
loopcast_embed(validation microbenchmarks
  validation/calibration/benchmarks/*.[ch] validation/native/runtime/host.h)

# It is loaded into users' programs, so it takes only the few files that it needs.
add_library(loopcast_guard MODULE validation/unchanged/guard/guard.cpp
  sim/execute/process/file_calls.cpp sim/execute/process/overlay.cpp sim/execute/process/traps.cpp
  common/cache.cpp common/digest.cpp common/error.cpp common/file_descriptor.cpp
  common/scratch_folder.cpp common/text.cpp)
set_target_properties(loopcast_guard PROPERTIES PREFIX "" OUTPUT_NAME guard
  CXX_VISIBILITY_PRESET hidden)
target_link_libraries(loopcast_guard PRIVATE loopcast_options fmt::fmt PkgConfig::XXHASH)
target_compile_options(loopcast_guard PRIVATE -O1 -ffunction-sections -fno-sanitize=all)
set_target_properties(loopcast_guard PROPERTIES UNITY_BUILD ${LOOPCAST_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_link_options(loopcast_guard PRIVATE -s -fno-sanitize=all LINKER:--gc-sections,-z,defs)
loopcast_embed(validation watch_runtime validation/unchanged/runtime/watch.c
               validation/unchanged/runtime/kernel.c loopcast_guard)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(loopcast ${cli_sources})
target_link_libraries(loopcast PRIVATE loopcast_validation CLI11::CLI11)
target_compile_options(loopcast PRIVATE -O0)  # Only arguments and printing; CLI11 builds slowly.
loopcast_unite(loopcast)

# One program under three names.
set(loopcast_wrapper_links loopcast-c++ loopcast-fortran)
add_executable(loopcast-cc cli/wrapper/wrapper.cpp cli/wrapper/mpi.cpp)
target_link_libraries(loopcast-cc PRIVATE loopcast_workloads)
target_compile_options(loopcast-cc PRIVATE -O0)
target_link_options(loopcast-cc PRIVATE LINKER:--as-needed)
loopcast_unite(loopcast-cc)
foreach(name IN LISTS loopcast_wrapper_links)
  file(CREATE_LINK loopcast-cc ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()
add_dependencies(loopcast loopcast-cc)

if(LOOPCAST_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  add_executable(loopcast-mpi cli/launcher/launcher.cpp)
  target_compile_definitions(loopcast-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(loopcast-mpi PRIVATE loopcast_common MPI::MPI_C)
  add_dependencies(loopcast loopcast-mpi)
else()
  file(REMOVE ${PROJECT_BINARY_DIR}/loopcast-mpi)  # loopcast goes by whether it is there.
  message(STATUS "Without MPI there is no loopcast-mpi, so mpirun cannot spread a sweep. "
    "Ranks are simulated all the same.")
endif()
