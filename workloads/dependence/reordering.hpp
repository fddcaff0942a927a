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

/// Whether the first and the last of these loops, listed in the same way, may change places. Any
/// statements between the loops get loops of their own, before and after the nest.
bool may_interchange(Analysis& analysis, const std::vector<int>& loops);

/// Whether each iteration of `second` may run right after the same one of `first`, which comes
/// earlier in the same block. Both are counted.
bool may_fuse(Analysis& analysis, const LoopReport& first, const LoopReport& second);

/// Whether any iterations of the loop `second` may run while `first`, which comes earlier in the
/// same block, still does. Each has the clauses that its report gives.
bool may_overlap_in_time(Analysis& analysis, const LoopReport& first, const LoopReport& second);

}  // namespace loopcast::dependence
