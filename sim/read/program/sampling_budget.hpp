// Decides when a run has cost the host enough to start sampling, and to sample hastily.
#pragma once

#include <limits>

#include "workloads/point.hpp"

namespace loopcast::reading {

/// Effort is an estimate of the host's nanoseconds that is made from counts, so that a run decides
/// alike on every host. Nothing is sampled until `start` marks the beginning of the timed part.
/// After that the run calls `update` at each heartbeat, and sampling, once begun, stays on.
class SamplingBudget {
 public:
  /// `effort` is the total so far, which does not count against the budget. An untimed run samples
  /// nothing.
  void start(Fidelity fidelity, bool timed, double effort);
  /// With the totals since the run began. Returns whether sampling begins now.
  bool update(double effort, double work);
  /// For a loop that is sure to cost more than the budget.
  void begin_sampling() { is_sampling_ = true; }

  bool may_sample() const { return may_sample_; }
  bool is_sampling() const { return is_sampling_; }
  /// Of the timed part, as of the last update.
  double effort() const { return effort_; }
  /// What a unit of work has lately cost.
  double effort_per_work() const { return effort_per_work_; }
  /// Beyond this effort, loops get as few windows as can do.
  double careful_effort() const { return careful_effort_; }

 private:
  bool may_sample_ = false, is_sampling_ = false;
  double effort_ = 0, effort_before_ = 0, effort_per_work_ = 0.25;
  double careful_effort_ = std::numeric_limits<double>::infinity();
  double rated_effort_ = 0, rated_work_ = 0;  ///< When `effort_per_work_` was last set.
};

}  // namespace loopcast::reading
