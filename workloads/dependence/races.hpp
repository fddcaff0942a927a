// Races in the user's own OpenMP: within a loop that is shared out, and between the constructs of a
// parallel region.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "workloads/dependence/report.hpp"

namespace loopcast::dependence {

class Analysis;
struct Context;

/// Those that are certain, one for each variable of a region.
std::vector<Race> races_between_constructs(Analysis& analysis);
/// The certain races of single loops, and then those between constructs. Each of `reports` is told
/// of its loop's race, also of one that is only possible.
std::vector<Race> all_races(Analysis& analysis, std::span<LoopReport> reports = {});

/// Among the tasks in one parallel region; or with -1, in a function that has no region around it.
std::vector<Race> races_between_tasks(Context& context, int region);

/// What the search for races has left out so far, each as "FILE:LINE: ...".
std::vector<std::string> unchecked_constructs(Analysis& analysis);

}  // namespace loopcast::dependence
