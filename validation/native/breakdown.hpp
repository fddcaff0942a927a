// What the profiled build found: the result's detail, and a timeline.
#pragma once

#include "common/result.hpp"
#include "sim/timeline.hpp"
#include "validation/native/executable.hpp"

namespace loopcast::native {

/// Runs the profiled build and fills in the loops, threads, routines, causes and efficiency. Its
/// times, the timeline's too, are scaled to `result.time_s`, which no probe has disturbed.
void add_breakdown(const Point& point, Launch launch, Timeline* timeline, Result& result);

}  // namespace loopcast::native
