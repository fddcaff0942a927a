// Calibrates messages between the ranks of this host.
#pragma once

#include <utility>
#include <vector>

#include "platforms/machine.hpp"

namespace loopcast::mpi {

/// Bytes and one-way seconds, by rising size. Throws Error if the host has no MPI, or
/// NativeFailure.
std::vector<std::pair<double, double>> ping_pong();

/// Size classes that pass through every measured point.
Transport fit_transport(const std::vector<std::pair<double, double>>& times);

}  // namespace loopcast::mpi
