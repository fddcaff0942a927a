// A line on standard error that shows how far a long run has come.
#pragma once

#include "sim/experiment/runner.hpp"

namespace loopcast::cli {

/// `run_points`, with a progress line after two seconds if standard error is a terminal.
std::vector<PointResult> run_with_progress(const std::vector<PointSpec>& specs,
                                           const Backend& backend, RunOptions options);

}  // namespace loopcast::cli
