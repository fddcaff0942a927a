find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Catch)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/(bench|install|fuzz/engine)/")
add_executable(loopcast_tests ${test_sources})
target_link_libraries(loopcast_tests PRIVATE
  loopcast_validation Catch2::Catch2 rapidcheck nlohmann_json::nlohmann_json)
target_compile_options(loopcast_tests PRIVATE -O0)  # Halves the build; the work is in the layers.
loopcast_precompile(loopcast_tests support/catch.hpp <nlohmann/json.hpp>)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(loopcast_tests loopcast)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "LOOPCAST_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";LOOPCAST_PROGRAM=\"$<TARGET_FILE:loopcast>\"")
find_package(benchmark REQUIRED)
file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(loopcast_bench EXCLUDE_FROM_ALL ${bench_sources}
  support/cachegrind.cpp support/code.cpp support/paths.cpp support/predict.cpp)
target_link_libraries(loopcast_bench PRIVATE loopcast_validation benchmark::benchmark_main)

# Other projects and native runs build these. The target tells lint and editors how.
file(GLOB outside CONFIGURE_DEPENDS install/consumer/*.cpp fuzz/engine/*.cpp
  ../validation/*/runtime/*.cpp)
add_library(loopcast_outside OBJECT EXCLUDE_FROM_ALL ${outside})
target_link_libraries(loopcast_outside PRIVATE loopcast::simulator loopcast::policy
  loopcast_options)

catch_discover_tests(loopcast_tests PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:")

# Debian's modules are for Debian's interpreter, which need not be the first on PATH.
find_program(LOOPCAST_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME "The schemas admit every file in the checkout, and refuse bad ones"
  COMMAND ${LOOPCAST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/docs/schemas.py $<TARGET_FILE:loopcast>)
set(manual "The manual's commands work, and its links lead somewhere")
add_test(NAME ${manual}
  COMMAND ${LOOPCAST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/docs/commands.py $<TARGET_FILE:loopcast>)
set_tests_properties(${manual} PROPERTIES LABELS manual COST 100 TIMEOUT 900)
set(package "The Python package and the example scripts work")
add_test(NAME ${package} COMMAND ${LOOPCAST_PYTHON} -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/python)
set_tests_properties(${package} PROPERTIES LABELS python COST 30 TIMEOUT 600
  ENVIRONMENT LOOPCAST=$<TARGET_FILE:loopcast>)
