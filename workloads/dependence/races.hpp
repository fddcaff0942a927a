// Races in the user's own OpenMP: within a loop that is shared out, and between the constructs of
// a parallel region.
#pragma once

#include <string>
#include <vector>

#include "workloads/dependence/report.hpp"

namespace loopcast::dependence {

class Analysis;
class View;

/// Each is empty if there is none.
struct LoopRace {
  std::string certain;
  std::string possible;  ///< It depends on the values in an index array.
};

/// Of a loop that the user shares out, given its clauses.
LoopRace find_race(View& view);

/// Those that are certain, one for each variable of a region.
std::vector<Race> races_between_constructs(Analysis& analysis);

}  // namespace loopcast::dependence
