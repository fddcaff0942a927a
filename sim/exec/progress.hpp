// How far a run has come.
#pragma once

#include "sim/exec/books.hpp"
#include "sim/exec/meter.hpp"
#include "sim/simulate.hpp"

namespace loopcast::exec {

/// `thread` is the one that is running.
Progress progress_of(const State& state, const Books& books, const Meter& meter,
                     const Thread& thread);
/// The share that it has done of the loops under way, but for those that may be sampled.
double unsampled_fraction(const State& state, const Thread& thread);

}  // namespace loopcast::exec
