// What a run can say of the user's OpenMP and assumptions before it is timed.
#pragma once

#include <string>
#include <vector>

#include "workloads/workload.hpp"

namespace loopcast::checks {

/// Runs the program, on one thread and with no machine, to watch the assumptions that the
/// dependence analysis could neither confirm nor refute. Throws if the run contradicts one, and
/// returns notes on those that it could not check in full.
std::vector<std::string> try_assumptions(const Workload& workload);

/// `try_assumptions`, and a look for races. Their notes replace those of an earlier call.
void vet(Workload& workload);

}  // namespace loopcast::checks
