// Whether two loops that follow each other may be fused, or run at the same time.
#pragma once

#include "workloads/dependence/analysis.hpp"

namespace loopcast::dependence {

/// Whether each iteration of `second` may run right after the same one of `first`, which comes
/// earlier in the same block. Both are counted.
bool may_fuse(Analysis& analysis, const LoopReport& first, const LoopReport& second);

/// Whether any iterations of the loop `second` may run while `first`, which comes earlier in the
/// same block, still does. Each has the clauses that its report gives.
bool may_overlap_in_time(Analysis& analysis, const LoopReport& first, const LoopReport& second);

}  // namespace loopcast::dependence
