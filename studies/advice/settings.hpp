// Remedies that are settings.
#pragma once

#include "studies/advice/losses.hpp"
#include "studies/advice/remedy.hpp"

namespace loopcast::advice {

/// Gives each of the loops this OpenMP schedule, such as "dynamic,4".
Remedy with_schedule(const Loops& loops, const std::string& schedule);
/// Runs the loops on one thread, and on more, up to half of `threads`, but never on more than they
/// have iterations.
std::vector<Remedy> with_fewer_threads(const Loops& loops, int threads);
/// Leaves the costs out inside the loops, or with no loops everywhere. `text` says how to be rid of
/// them.
Remedy leaving_out(std::initializer_list<Cost> costs, const Loops& loops, std::string text);

}  // namespace loopcast::advice
