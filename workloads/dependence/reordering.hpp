// Whether the iterations of several loops may be run in another order.
#pragma once

#include <string>
#include <vector>

#include "workloads/dependence/analysis.hpp"
#include "workloads/dependence/tiling_form.hpp"

namespace loopcast::dependence {

/// Why the nest cannot be tiled with every size; empty if it can. `loops` holds ids, each loop
/// directly inside the one before. It adds to `form.carried`.
std::string tiling_obstacle(Analysis& analysis, const std::vector<int>& loops, TilingForm& form);

/// Whether any iterations of the loop `second` may run while `first`, which comes earlier in the
/// same block, still does. Each has the clauses that its report gives.
bool may_overlap_in_time(Analysis& analysis, const LoopReport& first, const LoopReport& second);

}  // namespace loopcast::dependence
