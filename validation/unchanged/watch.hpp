// Starts a user's own program with runtime/watch.c loaded into it, and reads what that reports.
#pragma once

#include "common/result.hpp"
#include "sim/node/listeners.hpp"
#include "workloads/point.hpp"

namespace loopcast::native {

/// What one native run of the user's own program reported. `watch` starts the program, waits for it
/// to end and returns this, so a caller that wants several timings calls `watch` several times.
struct Watched {
  struct Process {
    double time_s = 0, communicate_s = 0;
    std::map<int, Traffic> sent;  ///< By receiver.
  };
  std::vector<Process> processes;  ///< By rank.
  std::string output;
  std::string decisions;  ///< What the first rank's policies reported.
  std::size_t kept_files = 0;

  double time_s() const;
};

/// The object that a kernel needs if loopcast has written its `main`.
std::string kernel_object();

/// Only with `counts` are MPI calls timed and sends counted. Throws NativeFailure.
Watched watch(const Point& point, const std::string& program, bool counts,
              const Listeners& listeners = {});

}  // namespace loopcast::native
