# Builds against an installed loopcast::policy; see docs/policies.md.
cmake_minimum_required(VERSION 3.25)
project(self_tuning LANGUAGES C)
find_package(loopcast REQUIRED)
find_package(OpenMP REQUIRED)
add_executable(transpose transpose.c)
target_link_libraries(transpose PRIVATE loopcast::policy OpenMP::OpenMP_C)
