# The LLVM pass, and the other files that loopcast gives the compilers. They travel inside the
# program. The compiler that loads the pass provides LLVM's symbols.
file(GLOB pass_sources CONFIGURE_DEPENDS workloads/pass/*.cpp)
add_library(loopcast_pass MODULE ${pass_sources})
set_target_properties(loopcast_pass PROPERTIES PREFIX "" OUTPUT_NAME pass
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(loopcast_pass SYSTEM PRIVATE ${LLVM_INCLUDE})
target_link_libraries(loopcast_pass PRIVATE loopcast_options)
target_compile_options(loopcast_pass PRIVATE -Og -fno-sanitize=all)
target_link_options(loopcast_pass PRIVATE -s -fno-sanitize=all)
loopcast_unite(loopcast_pass)

target_compile_definitions(loopcast_workloads PRIVATE LOOPCAST_LLVM="${LOOPCAST_LLVM}")
loopcast_embed(workloads support_files loopcast_pass
  FOLDER=lib/ loopcast_policy
  FOLDER=include/ workloads/build/include/omp.h
  FOLDER=mpi/ workloads/build/include/mpi.h
  FOLDER=include/loopcast/ models/policy/include/loopcast/*
  FOLDER=include/loopcast/models/policy/ models/policy/*.hpp)
