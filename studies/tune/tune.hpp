// Searches an experiment's points for the fastest, within a budget.
#pragma once

#include "studies/experiment/runner.hpp"

namespace loopcast::tune {

struct Tuning {
  Experiment experiment;           ///< With the choices that were searched.
  std::size_t space = 0;           ///< Its number of points.
  std::vector<PointResult> tried;  ///< Fastest first, and the failed last.
  /// The time on the threads of the best, with no other setting changed; 0 if it is not known.
  double plain_s = 0;
};

/// All of a small space; otherwise a fifth of it, within limits.
std::size_t default_budget(std::size_t points);

/// A `budget` of 0 is the default. `options.on_point` counts towards it.
Tuning tune(Experiment experiment, const Backend& backend, std::size_t budget, RunOptions options);

/// The point's varied settings, each as KEY=VALUE.
std::vector<std::string> choices_of(const Experiment& experiment, const PointSpec& spec);

}  // namespace loopcast::tune
