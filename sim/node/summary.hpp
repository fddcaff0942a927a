// Turns a run's statistics into its result.
#pragma once

#include <string>
#include <vector>

#include "common/result.hpp"
#include "sim/node/source.hpp"
#include "sim/node/statistics.hpp"
#include "workloads/point.hpp"

namespace loopcast::node {

/// `causes` names the columns of `statistics.sites` from `FirstCause` on.
Result summarize(const Point& point, Source& source, const Roster& roster, const Statistics& stats,
                 const std::vector<std::string>& causes);

}  // namespace loopcast::node
