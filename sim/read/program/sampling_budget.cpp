#include "sim/read/program/sampling_budget.hpp"

namespace loopcast::reading {
namespace {

/// `fidelity=auto` samples once it has cost about so many of the host's nanoseconds, and then makes
/// haste where careful sampling would take it past the second figure.
constexpr double most_exact_effort = 5e8, most_careful_effort = 1e9;
/// Less work says little about what a unit of it costs.
constexpr double least_rated_work = 1 << 20;

}  // namespace

void SamplingBudget::start(Fidelity fidelity, bool timed, double effort) {
  if (fidelity == Fidelity::Auto) careful_effort_ = most_careful_effort;
  if (!timed) return;
  effort_before_ = effort;
  effort_ = 0;
  is_sampling_ = fidelity == Fidelity::Sampled;
  may_sample_ = is_sampling_ || fidelity == Fidelity::Auto;
}

bool SamplingBudget::update(double effort, double work) {
  effort_ = effort - effort_before_;
  if (!may_sample_) return false;
  if (work - rated_work_ >= least_rated_work) {
    effort_per_work_ = (effort_ - rated_effort_) / (work - rated_work_);
    rated_effort_ = effort_;
    rated_work_ = work;
  }
  if (is_sampling_ || effort_ <= most_exact_effort) return false;
  is_sampling_ = true;
  return true;
}

}  // namespace loopcast::reading
