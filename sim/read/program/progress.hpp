// How far a run has come.
#pragma once

#include "sim/node/listeners.hpp"
#include "sim/node/source.hpp"
#include "sim/node/statistics.hpp"
#include "sim/read/program/process.hpp"

namespace loopcast::reading {

/// `thread` is the one that is running.
Progress progress_of(const Process& process, const Statistics& stats, const node::Source& source,
                     const Thread& thread);
/// The share that it has done of the loops under way, but for those that may be sampled.
double unsampled_fraction(const Process& process, const Thread& thread);

}  // namespace loopcast::reading
