// Ends a simulation that would not end in any useful time.
#pragma once

#include "sim/node/listeners.hpp"
#include "sim/read/program/process.hpp"

namespace loopcast::reading {

/// Throws if `iterations`, those simulated so far, pass the limit of work, or if the share of the
/// run that they make shows that it would pass it by far. `thread` is the one that is running.
void check_work(const Process& process, const Thread& thread, double iterations,
                const Progress& progress);

/// Throws if `loop`, just entered, and those around it have more iterations than can be counted.
void check_nest(const Process& process, const LoopCode& loop, const Thread& thread);
/// Whether that might throw inside the loop, if each of its iterations does so much work.
bool is_past_limit(const Process& process, const LoopCode& loop, const Thread& thread, double work);

}  // namespace loopcast::reading
