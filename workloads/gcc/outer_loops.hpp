// Vectorization of a loop around other loops: several of its iterations run side by side through
// the inner loops, as in a sum down neighbouring columns.
#pragma once

#include <vector>

#include "workloads/gcc/loop_tree.hpp"

namespace loopcast::gcc {

/// What becomes of a loop if it is a vectorized outer loop, or lies in one.
struct OuterVector {
  int lanes = 1;
  bool flattened = false;  ///< It is an inner loop that is unrolled completely first.
};

/// The result has an entry for each of the `loops`.
std::vector<OuterVector> vectorize_outer_loops(const std::vector<Loop>& loops,
                                               const skeleton::Skeleton& skeleton,
                                               const Compiler& compiler);

}  // namespace loopcast::gcc
