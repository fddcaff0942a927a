// Lets one execution of a program serve the points of a sweep that differ only in the machine's
// caches, memory or clock.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "studies/experiment/resolve.hpp"
#include "studies/experiment/runner.hpp"

namespace loopcast {

/// The indices of the points of each such execution. They hang on nothing but `specs`, so that a
/// shard or a resumed sweep gets the same results.
std::vector<std::vector<std::size_t>> find_shared_runs(
    const std::vector<PointSpec>& specs, Resolver& resolver,
    const std::function<bool(const Point&)>& suits);

/// A point without a result has to be run by itself. Unless `is_output_wanted`, results
/// may lack the output. The work is done in other processes.
std::vector<std::optional<Result>> run_shared(const std::vector<Point>& points,
                                              bool is_output_wanted);

}  // namespace loopcast
