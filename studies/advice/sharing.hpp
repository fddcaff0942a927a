// The edit that makes loops parallel, and the search for loops that it suits.
#pragma once

#include "studies/advice/study.hpp"

namespace loopcast::advice {

using Reports = std::vector<dependence::LoopReport>;

/// Whether `omp parallel for` can go on the loop as it stands.
bool can_share(const dependence::LoopReport* report);
/// Whether it ran inside a parallel loop or region.
bool runs_in_team(const Study& study, const LoopResult& loop);
/// Puts `omp parallel for` on each loop, and takes out the teams inside it. It has no edits if the
/// text does not allow that.
Remedy shared_out(const Study& study, const Reports& loops);

}  // namespace loopcast::advice
