// Runs one point again for the timeline and the advice of its report.
#pragma once

#include "studies/experiment/runner.hpp"
#include "studies/report/report.hpp"

namespace loopcast::report {

/// Runs the point with a timeline and, unless the backend is timed, finds advice for it.
/// `options` has a resolver, and its deadline bounds both.
CloseUp look_closer(const PointResult& run, const Backend& backend, const RunOptions& options);
/// The same for a simulated row of JSON results, if its inputs still give its time.
CloseUp look_closer(const SavedResults& results, std::size_t row, const Backend& simulator,
                    const RunOptions& options);

}  // namespace loopcast::report
