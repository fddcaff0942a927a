// What a run must know of its teams before it starts.
#pragma once

#include <cstdint>

#include "workloads/point.hpp"
#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::reading {

bool uses_several_cores(const Point& point, const skeleton::Skeleton& skeleton);

}  // namespace loopcast::reading
