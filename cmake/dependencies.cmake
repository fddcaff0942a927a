# Every library comes from the system; `./dev` installs the Debian packages.
find_package(PkgConfig REQUIRED)
pkg_check_modules(SIMGRID REQUIRED IMPORTED_TARGET simgrid)
pkg_check_modules(ISL REQUIRED IMPORTED_TARGET isl)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(OTF2 REQUIRED IMPORTED_TARGET otf2)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(MPI COMPONENTS C)  # Without it, there is no sweep launcher.
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
# Reports embed Chart.js 3.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)

# find_package(Clang) can pick a broken older configuration. Operator kinds need version 17.
foreach(version RANGE 22 17 -1)
  list(APPEND llvm_roots /usr/lib/llvm-${version})
endforeach()
find_path(LIBCLANG_INCLUDE clang-c/Index.h HINTS ${llvm_roots} PATH_SUFFIXES include REQUIRED)
find_library(LIBCLANG_LIBRARY clang HINTS ${LIBCLANG_INCLUDE}/../lib REQUIRED)
add_library(libclang INTERFACE IMPORTED)
target_include_directories(libclang INTERFACE ${LIBCLANG_INCLUDE})
target_link_libraries(libclang INTERFACE ${LIBCLANG_LIBRARY})
