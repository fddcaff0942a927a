find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Catch)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/bench/")
add_executable(loopcast_tests ${test_sources})
target_link_libraries(loopcast_tests PRIVATE
  loopcast_validation Catch2::Catch2 rapidcheck nlohmann_json::nlohmann_json)
target_compile_options(loopcast_tests PRIVATE -O0)  # Halves the build; the work is in the layers.
add_dependencies(loopcast_tests loopcast)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "LOOPCAST_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";LOOPCAST_PROGRAM=\"$<TARGET_FILE:loopcast>\"")
find_package(benchmark REQUIRED)
file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(loopcast_bench EXCLUDE_FROM_ALL ${bench_sources}
  support/cachegrind.cpp support/code.cpp support/paths.cpp support/predict.cpp)
target_link_libraries(loopcast_bench PRIVATE loopcast_validation benchmark::benchmark_main)

catch_discover_tests(loopcast_tests PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:")
