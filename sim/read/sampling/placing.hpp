// Skipped iterations still run if they are the first to touch NUMA pages, though without the
// caches.
#pragma once

#include "sim/read/sampling/context.hpp"

namespace loopcast::reading::sampling {

/// At the head of a loop inside them: skips as many iterations as it can while no address passes
/// over a page, or all but the last once placing has cost too much.
void thin_out(Context& context, const LoopCode& loop, Thread& thread);
/// At the head of the loop that is being skipped: places the pages of all but the last iteration
/// before its next stop, if it is plain enough.
void place_at_once(Context& context, const LoopCode& loop, Thread& thread);

}  // namespace loopcast::reading::sampling
