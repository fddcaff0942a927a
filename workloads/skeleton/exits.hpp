// Finds the comparisons that decide whether a loop, or the program, ends early.
#pragma once

#include <map>

#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::skeleton {

/// For each register that an exit hangs on: the truth value with which the run goes on.
std::map<Register, bool> find_staying_values(const Skeleton& skeleton);

/// Whether this arm of a branch jumps past the end of `body`, or ends the program.
bool leaves(const std::vector<Node>& arm, const std::vector<Node>& body);

}  // namespace loopcast::skeleton
