// Describes a loop of the skeleton to the core model, as GCC would compile it.
#pragma once

#include "models/core/core_model.hpp"
#include "workloads/gcc/outer_loops.hpp"

namespace loopcast::gcc {

/// `parent` is the loop around it, if there is one.
cost::LoopCost loop_cost(const Loop& loop, const Loop* parent, const skeleton::Skeleton& skeleton,
                         const Machine& machine, const Compiler& compiler,
                         const OuterVector& outer);

}  // namespace loopcast::gcc
