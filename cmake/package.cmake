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

# Executed programs are built with clang. Native runs of what is read are built with gcc, and the
# runtimes for policies and ranks are C++.
set(needed libc6-dev clang-22 binutils "libomp5-19 | libomp-x.y" gcc g++)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "flang-22, python3")
if(TARGET loopcast-mpi)
  list(APPEND needed libopenmpi-dev openmpi-bin)
else()
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", libopenmpi-dev, openmpi-bin")
endif()
list(JOIN needed ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
list(JOIN loopcast_linked ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)  # For loopcast::simulator.
string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", python3-pandas, python3-matplotlib")
include(CPack)
