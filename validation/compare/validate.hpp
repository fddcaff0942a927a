// Predicts an experiment's points, and sets native runs or a file's measurements beside them.
#pragma once

#include <functional>

#include "validation/compare/comparison.hpp"

namespace loopcast {

struct ValidationOptions {
  RunOptions run;     ///< For the predictions; native runs go one at a time.
  Document measured;  ///< Stands for the experiment's own `measured`, unless Null.
  std::function<std::vector<PointResult>(const std::vector<PointSpec>&, const Backend&,
                                         const RunOptions&)>
      runner = run_points;
  std::function<void()> before_calibrating;
};

/// Beside native runs, a point that names no machine gets this host's calibration, which is made if
/// there is none. Throws Error for bad input, and NativeFailure if the calibration fails.
Comparison validate(const Experiment& experiment, const ValidationOptions& options);

/// What names the file of measurements; null if they are to come from native runs.
const Document* measured_section(const Experiment& experiment, const ValidationOptions& options);

/// Whether predicting any of these points times loops on this host, which others would disturb.
bool times_this_host(const std::vector<PointSpec>& specs);

}  // namespace loopcast
