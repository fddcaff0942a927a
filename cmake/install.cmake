# What `cmake --install` copies; models/policy adds its library. The catalogs, the report's page
# and the native runtimes are inside the program.
set(programs loopcast loopcast-cc)
if(TARGET loopcast-mpi)
  list(APPEND programs loopcast-mpi)
endif()
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs})
list(TRANSFORM loopcast_wrapper_links PREPEND ${PROJECT_BINARY_DIR}/ OUTPUT_VARIABLE links)
install(FILES ${links} TYPE BIN)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/loopcast)
install(TARGETS loopcast_simulator loopcast_studies loopcast_views loopcast_sim
  loopcast_workloads loopcast_models loopcast_platforms loopcast_common EXPORT simulator-targets
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/loopcast
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT simulator-targets NAMESPACE loopcast:: DESTINATION ${package})
install(FILES cmake/libraries.cmake DESTINATION ${package})
install(DIRECTORY studies/api/include/ TYPE INCLUDE)

# As in the checkout, so that the manual's commands work from this folder.
set(data ${CMAKE_INSTALL_DATADIR}/loopcast)
install(FILES README.md CHANGELOG.md DESTINATION ${data})
install(DIRECTORY docs examples DESTINATION ${data} USE_SOURCE_PERMISSIONS
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY validation/papers validation/suite DESTINATION ${data}/validation)

# The Python package, where Debian keeps them; and again beside the manual, for pip to take.
foreach(home lib/python3/dist-packages ${data}/python)
  install(DIRECTORY python/loopcast DESTINATION ${home} PATTERN __pycache__ EXCLUDE)
endforeach()
install(FILES python/pyproject.toml DESTINATION ${data}/python)
install(CODE "set(loopcast_written \"${PROJECT_BINARY_DIR}/written\")")
install(SCRIPT cmake/python_path.cmake)

# Installs what loopcast writes when it is given the further arguments.
function(loopcast_install_output name destination)
  set(output ${PROJECT_BINARY_DIR}/written/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/written)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:loopcast>\" ${ARGN} -o \"${output}\"
    COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${output} DESTINATION ${destination})
endfunction()

loopcast_install_output(loopcast ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion)
foreach(kind machine workload experiment)
  loopcast_install_output(${kind}.schema.json ${data}/schemas "schema ${kind}")
endforeach()
