// Predictions, and the measurements that stand beside them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "studies/experiment/runner.hpp"
#include "views/table/table.hpp"

namespace loopcast {

constexpr const char* time_figure = "time_s";

/// One figure of one point.
struct Pair {
  double predicted = 0;
  double measured = 0;
  bool fitted = false;  ///< A parameter of the prediction was fitted to this measurement.

  /// predicted / measured - 1. Infinite if only the measurement is zero.
  double error() const { return predicted == measured ? 0 : predicted / measured - 1; }
};

struct Measurement {
  std::map<std::string, Pair> figures;  ///< By result column; those that were measured.
  std::optional<double> noise;
  std::vector<LoopResult> loops;  ///< Of a native run.

  const Pair* find(const std::string& figure) const {
    const auto found = figures.find(figure);
    return found == figures.end() ? nullptr : &found->second;
  }
};

/// What `validate` has found. It is filled once, from the predictions and either native runs or a
/// file of measurements. The summary, the tolerance and the output formats then only read it.
/// `points` and `measurements` run in parallel, and a point that was not measured has no figures.
struct Comparison {
  /// The predictions. One whose native run failed is not `ok`.
  std::vector<PointResult> points;
  std::vector<Measurement> measurements;  ///< By point.
  std::vector<Column> figures;            ///< The result columns that are compared.
  std::string source;                     ///< Of the measurements, in words.
  std::vector<std::string> notes;
};

}  // namespace loopcast
