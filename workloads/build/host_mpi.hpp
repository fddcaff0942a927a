// The host's own MPI. loopcast itself links none: it is looked for when a native build needs it.
#pragma once

#include "workloads/build/toolchain.hpp"

namespace loopcast::build {

inline constexpr const char* how_to_install_mpi =
    "install Open MPI (Debian: libopenmpi-dev and openmpi-bin)";

bool host_has_mpi(Language language);

/// What $MPICC or mpicc adds to a compiler's command; for Fortran, $MPIFC or mpif90. Throws Error
/// if there is none.
Words host_mpi_flags(Language language);

/// Whether this word of a link command names a library of an MPI.
bool is_mpi_library(const std::string& word);

}  // namespace loopcast::build
