// Describes a loop of the skeleton to the core model, as GCC would compile it.
#pragma once

#include "models/core/core_model.hpp"
#include "workloads/gcc/loop_body.hpp"
#include "workloads/gcc/outer_loops.hpp"

namespace loopcast::gcc {

cost::LoopCost loop_cost(const Loop& loop, const LoopBody& body, const skeleton::Skeleton& skeleton,
                         const Machine& machine, const Compiler& compiler,
                         const OuterVector& outer);

}  // namespace loopcast::gcc
