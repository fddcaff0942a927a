// Tells whether a program would be predicted sooner by executing it than by reading it.
#pragma once

#include "workloads/point.hpp"

namespace loopcast::reading {

/// Whether it has so much to compute, in loops that sampling cannot skip, that building and running
/// it takes less time. This runs its beginning without a machine. Work is counted and never timed.
bool is_slow_to_read(const Point& point);

}  // namespace loopcast::reading
