// What a loop's place in the program, and the machine, say about how to sample it.
#pragma once

#include "sim/read/program/process.hpp"
#include "sim/read/sampling/sampled_loop.hpp"

namespace loopcast::reading::sampling {

Traits::Shape shape_of(const LoopCode& loop);
/// In bytes an iteration.
std::int64_t stride_of(const skeleton::Repetition::Mover& mover, const LoopCode& loop,
                       const Thread& thread);
/// For the execution that `thread` is in. Efforts are its own, or else the `whole_team`'s.
Traits traits_of(const Process& process, const LoopCode& loop, const Thread& thread,
                 bool whole_team);
/// Whether the loop holds a fork, a barrier or anything else that takes all the threads.
bool is_collective(const LoopCode& loop);

}  // namespace loopcast::reading::sampling
