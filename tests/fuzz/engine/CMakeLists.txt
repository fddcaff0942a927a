# The fuzzer, which `./dev fuzz` builds with clang. Only the readers are compiled again, with
# coverage and sanitizers; the linker takes all else from the libraries of the build in MAIN_BUILD.
cmake_minimum_required(VERSION 3.25)
project(loopcast_fuzz LANGUAGES CXX)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
include(${root}/cmake/dependencies.cmake)

set(readers
  common/csv common/decimal_marks common/document common/quantity common/suggest
  common/text common/text_file common/yaml*
  platforms/field_* platforms/machine_file platforms/network_fields platforms/network_routes
  platforms/resolve platforms/sources
  workloads/c/clause_text workloads/c/read_clauses workloads/c/read_openmp workloads/c/source_text
  workloads/c/text_expression workloads/data/*
  workloads/description workloads/driver/arrays workloads/ir/fold workloads/params
  workloads/load/load
  models/distribution/layout
  studies/experiment/knowledge_file studies/experiment/exclusion studies/experiment/experiment
  studies/experiment/range workloads/spmd/layouts
  views/trace/line_reader views/trace/paraver_[hlpr]* views/trace/thread_tally
  validation/compare/formula)
set(sources entry.cpp ../targets.cpp ${root}/tests/support/paths.cpp)
foreach(reader IN LISTS readers)
  file(GLOB found CONFIGURE_DEPENDS ${root}/${reader}.cpp)
  if(NOT found)
    message(FATAL_ERROR "There is no reader ${reader}.cpp; correct the list above.")
  endif()
  list(APPEND sources ${found})
endforeach()

add_executable(loopcast_fuzz ${sources})
target_include_directories(loopcast_fuzz PRIVATE ${root} ${root}/models/policy/include)
target_compile_definitions(loopcast_fuzz PRIVATE
  _GLIBCXX_ASSERTIONS LOOPCAST_SOURCE_DIR="" LOOPCAST_PROGRAM="")
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(loopcast_fuzz PRIVATE -std=c++20 -O1 -gline-tables-only -w ${sanitizers})
target_precompile_headers(loopcast_fuzz PRIVATE ${root}/cmake/standard.hpp)
target_link_options(loopcast_fuzz PRIVATE ${sanitizers})

set(layers studies views sim workloads models platforms common)
list(TRANSFORM layers REPLACE ".+" "${MAIN_BUILD}/libloopcast_\\0.a")
target_link_libraries(loopcast_fuzz PRIVATE
  ${layers} ${MAIN_BUILD}/models/policy/libloopcast_policy.a fmt::fmt yaml-cpp loopcast::libclang
  PkgConfig::ICU unistring
  PkgConfig::XXHASH PkgConfig::ISL PkgConfig::SIMGRID PkgConfig::OTF2 ZLIB::ZLIB Boost::context)
