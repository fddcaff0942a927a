add_library(loopcast_options INTERFACE)
target_include_directories(loopcast_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(loopcast_options INTERFACE LOOPCAST_VERSION="${PROJECT_VERSION}")
target_compile_options(loopcast_options INTERFACE
  $<$<CONFIG:>:-O2>  # In a project that names no build type.
  -Wall -Wextra $<$<BOOL:${LOOPCAST_WERROR}>:-Werror> -Wno-missing-field-initializers
  # GCC 12 raises these falsely inside std::string and std::optional.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
if(LOOPCAST_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Without this, GCC spends a quarter of its time collecting garbage. With it, it takes 1.5 GB.
  target_compile_options(loopcast_options INTERFACE --param=ggc-min-heapsize=1000000)
  # It takes the sources of a unit for headers, which must not use unnamed namespaces.
  target_compile_options(loopcast_options INTERFACE -Wno-subobject-linkage)
endif()
if((LOOPCAST_PRECOMPILE OR LOOPCAST_UNITY) AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC then inlines otherwise, and its optimizer raises false warnings inside the library.
  set(optimizer_warnings alloc-size-larger-than= array-bounds dangling-pointer free-nonheap-object
    mismatched-new-delete nonnull return-local-addr stringop-overflow stringop-overread
    uninitialized use-after-free)
  list(TRANSFORM optimizer_warnings PREPEND -Wno-error=)
  target_compile_options(loopcast_options INTERFACE ${optimizer_warnings})
endif()

# Precompiles standard.hpp for a target whose files are compiled one by one, and any other headers
# that follow its name.
function(loopcast_precompile target)
  if(LOOPCAST_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/standard.hpp
      ${ARGN})
  endif()
endfunction()

# Compiles a target's sources as one unit, so that their headers are parsed and their templates are
# instantiated once. File-local names must therefore differ within a namespace. Each further
# argument, such as "read|node", names subfolders or files that make a unit of their own, which
# bounds the compiler's memory and the wait after an edit. A file with flags of its own stays alone.
function(loopcast_unite target)
  if(NOT LOOPCAST_UNITY)
    loopcast_precompile(${target})
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # Checking format strings takes a twelfth of the time. Lint, which compiles file by file, does it.
  target_compile_definitions(${target} PRIVATE FMT_CONSTEVAL=)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    set(unit rest)
    string(REPLACE "${PROJECT_SOURCE_DIR}/" "" path ${source})
    foreach(folders IN LISTS ARGN)
      if(path MATCHES "^[^/]*/(${folders})[/.]")
        string(MAKE_C_IDENTIFIER ${folders} unit)
      endif()
    endforeach()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
endfunction()

# One static library for each top-level folder, from every .cpp file below it. Libraries of
# HEADERS alone are of no concern to whoever links the installed one. UNITS are as above. A layer
# without inner loops can OPTIMIZE less, and so compile sooner.
function(loopcast_layer name)
  cmake_parse_arguments(LAYER "" OPTIMIZE "PUBLIC;PRIVATE;HEADERS;UNITS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${name}/*.cpp)
  # These are libraries of their own, or go into users' programs.
  list(FILTER sources EXCLUDE REGEX "/(models/policy|workloads/pass|validation/[a-z]+/(guard|runtime))/")
  add_library(loopcast_${name} STATIC ${sources} ${PROJECT_SOURCE_DIR}/common/embedded.hpp)
  set_target_properties(loopcast_${name} PROPERTIES LINKER_LANGUAGE CXX EXPORT_NAME internal_${name})
  list(TRANSFORM LAYER_HEADERS REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(loopcast_${name} PUBLIC $<BUILD_INTERFACE:loopcast_options> ${LAYER_PUBLIC}
    PRIVATE ${LAYER_PRIVATE} ${LAYER_HEADERS})
  if(as_in_ci)  # Flags that the user chose are kept.
    target_compile_options(loopcast_${name} PRIVATE ${LAYER_OPTIMIZE})
  endif()
  loopcast_unite(loopcast_${name} ${LAYER_UNITS})
endfunction()

# Compiles files into a layer as `std::span<const EmbeddedFile> loopcast::FUNCTION()`, so that the
# program needs no data folder. A file goes by its own name, in the last FOLDER=PATH/ before it.
function(loopcast_embed layer function)
  set(folder "")
  foreach(pattern IN LISTS ARGN)
    if(pattern MATCHES "^FOLDER=(.*)")
      set(folder ${CMAKE_MATCH_1})
    elseif(TARGET ${pattern})
      list(APPEND files $<TARGET_FILE:${pattern}>)
      list(APPEND names ${folder}$<TARGET_FILE_NAME:${pattern}>)
    else()
      cmake_path(ABSOLUTE_PATH pattern BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      file(GLOB found CONFIGURE_DEPENDS ${pattern})
      list(APPEND files ${found})
      list(TRANSFORM found REPLACE "^.*/" "${folder}")
      list(APPEND names ${found})
    endif()
  endforeach()
  set(output ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DOUTPUT=${output} "-DFILES=${files}"
      "-DNAMES=${names}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)
  target_sources(loopcast_${layer} PRIVATE ${output})
endfunction()
