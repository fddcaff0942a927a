// Whether a function's pointers keep the promise that `restrict` makes.
#pragma once

#include "workloads/dependence/analysis.hpp"

namespace loopcast::dependence {

/// Whether, in every call of the function that holds the loop, whatever is written under one name
/// is touched under no other.
bool are_pointers_apart(Analysis& analysis, int loop);

}  // namespace loopcast::dependence
