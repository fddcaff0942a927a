// Weighted sums of results.
#pragma once

#include "common/result.hpp"

namespace loopcast::distributed {

/// Adds `weight` times the counts of `part`, and `weight * time_share` times its times. The weight
/// is a whole number, and may be negative.
void add_result(Result& sum, const Result& part, double weight, double time_share = 1);

/// Puts causes and arrays back in order, and drops causes that came to nothing.
void sort_result(Result& result);

}  // namespace loopcast::distributed
