# The Debian package. dpkg-shlibdeps finds the libraries that are linked; the rest are named here.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The loopcast developers")
set(CPACK_PACKAGE_DESCRIPTION
  "It simulates caches, cores, threads and networks, says what bounds a program
and what to change, and can check itself against native OpenMP and MPI runs.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# Reading C takes the C library's headers and clang's own. Native runs are built with gcc, and the
# runtimes for policies and ranks are C++.
string(REGEX MATCH "llvm-([0-9]+)" llvm ${LIBCLANG_INCLUDE})
set(needed libc6-dev libclang-common-${CMAKE_MATCH_1}-dev gcc g++)
if(TARGET loopcast-mpi)
  list(APPEND needed libopenmpi-dev openmpi-bin)
else()
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenmpi-dev, openmpi-bin")
endif()
list(JOIN needed ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
list(JOIN loopcast_linked ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)  # For loopcast::simulator.
include(CPack)
