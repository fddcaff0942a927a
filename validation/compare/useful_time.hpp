// Sets each thread's useful share of a routine's time beside a file of such shares.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "validation/compare/validate.hpp"

namespace loopcast {

struct UsefulTimes {
  Table table;  ///< A row for each row of the file.
  double largest_difference = 0;
  std::vector<PointResult> points;
  Table labels;  ///< Of the points.
  std::vector<std::string> notes;
};

/// Empty unless the experiment's measured figure is `useful`. The file then has the columns `case`,
/// `routine` and `thread`, which counts from 0 as OpenMP does.
std::optional<UsefulTimes> compare_useful_time(const Experiment& experiment,
                                               const ValidationOptions& options);

}  // namespace loopcast
