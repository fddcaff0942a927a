// The functions that the simulator provides to an executed program, but for OpenMP's.
#pragma once

#include <vector>

#include "sim/execute/runtime/execution.hpp"

namespace loopcast::executing {

/// Those that the pass has the program call.
std::vector<Hook> probe_hooks();
std::vector<Hook> kernel_hooks();
std::vector<Hook> memory_hooks();
std::vector<Hook> clock_hooks();
/// What the program asks of the system: cores, processes, threads and signals.
std::vector<Hook> system_hooks();

/// The cause for the time in libraries that are timed on the host.
inline constexpr std::string_view foreign_cause = "other libraries";

}  // namespace loopcast::executing
