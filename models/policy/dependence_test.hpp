// When a loop with subscripted subscripts is tested, and how it runs between tests.
#pragma once

#include "models/policy/schemes.hpp"

namespace loopcast::policy {

class DependenceTest final : public Policy {
 public:
  enum Value : std::int64_t {
    Serial,
    Parallel,
    Atomic,     ///< In parallel, with its updates made atomic.
    Speculate,  ///< Through a `Speculation`, whose verdict is then observed.
  };

  /// With `reuses`, a verdict stands until the inputs or the trip count change.
  explicit DependenceTest(bool reuses) : reuses_(reuses) {}

  Choice decide(const Conditions& conditions) override {
    if (!reuses_) return {Speculate, Phase::Watching};
    verifying_ = selection_.decide(conditions).value == BinarySelection::Verify;
    if (verifying_) return {Speculate, Phase::Trial};
    // Only a speculation gives the threads private copies.
    if (verdict_ == Verdict::Privatized) return {Speculate, Phase::Watching};
    if (verdict_ == Verdict::Conflict) return {Serial};
    return {verdict_ == Verdict::Reduction ? Atomic : Parallel};
  }

  void observe(const Observation& observation) override {
    if (!std::exchange(verifying_, false)) return;
    verdict_ = observation.verdict;
    selection_.observe(observation);
  }

 private:
  bool reuses_;
  bool verifying_ = false;
  BinarySelection selection_;
  Verdict verdict_ = Verdict::Conflict;
};

}  // namespace loopcast::policy
