// What a comparison comes to: its errors, its choices, and the loops to blame.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "validation/compare/comparison.hpp"

namespace loopcast {

/// Of one figure, over either its fitted cells or the others. Errors are absolute but for `worst`.
struct Accuracy {
  std::string figure;
  bool fitted = false;
  std::size_t cells = 0;
  double median = 0;
  double nine_in_ten = 0;  ///< The least error that nine cells in ten do not pass.
  double worst = 0;
  std::size_t worst_point = 0;
  std::optional<double> rank_correlation;
};

std::vector<Accuracy> accuracy_of(const Comparison& comparison);

/// Among the points that solve one problem on one machine in different ways.
struct Choice {
  std::size_t predicted_best = 0, measured_best = 0;  ///< Points.
  double slowdown = 0;  ///< How much longer the first really took, as a share of the second.
};

/// Points solve the same problem if their workload and its parameters agree. Where no two do, the
/// parameters are taken to be what is chosen.
std::vector<Choice> choices_of(const Comparison& comparison);

/// A loop's own time: that outside the inner loops which the native run timed.
struct LoopError {
  std::size_t point = 0;
  const LoopResult* loop = nullptr;  ///< As predicted.
  double predicted_s = 0, measured_s = 0;
  double share = 0;  ///< Their difference, over the point's measured time.
};

/// Largest first.
std::vector<LoopError> loop_errors(const Comparison& comparison);

/// The points of which some figure is further out than this.
std::vector<std::size_t> points_outside(const Comparison& comparison, double tolerance);

}  // namespace loopcast
