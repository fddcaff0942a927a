// Whether a parallel loop would be faster on one thread.
#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "models/policy/schemes.hpp"

namespace loopcast::policy {

/// Runs a loop in parallel once to warm up, and then once against its estimated serial time. It
/// verifies again at a trip count for which the measured overhead would give the other answer.
class Serialization final : public Policy {
 public:
  enum Value : std::int64_t { Serial, Parallel };

  /// `iteration_s` is what one iteration takes in a serial run on this machine.
  explicit Serialization(double iteration_s) : iteration_s_(iteration_s) {}
  /// For an `iteration_s` from another machine, which is `factor` times as fast as this one.
  void scale(double factor) { iteration_s_ *= factor; }

  Choice decide(const Conditions& conditions) override;
  void observe(const Observation& observation) override;

 private:
  struct Findings {
    bool warm = false;
    double overhead_s = 0;  ///< Beyond an even share of the serial time, when last verified.
    std::int64_t loses_up_to = -1;
    std::int64_t wins_from = std::numeric_limits<std::int64_t>::max();
    bool parallel = true;
  };

  double iteration_s_;
  Conditions conditions_;
  Findings found_;
  BinarySelection selection_;
  std::uint64_t round_ = 0;  ///< Raised to make `selection_` verify.
  Phase phase_ = Phase::Settled;
};

/// Lets the loops of one time step turn serial only if the whole step gains by it. Decide and
/// observe it around each step; its choice is the number of changes in force.
///
/// It tries all the proposed changes together, and then, from the better side, reverses one at a
/// time. Each trial has one step for the caches to adjust and one that is measured.
class Guard final : public Policy {
 public:
  /// Gives the number by which the new loop is known.
  std::size_t add_loop();
  /// What the loop is to do, given what its `Serialization` has just proposed.
  Choice review(std::size_t loop, const Choice& proposed);

  Choice decide(const Conditions& conditions) override;
  void observe(const Observation& observation) override;

 private:
  struct Member {
    bool proposed = false;
    bool judged = false;
    bool permitted = false;
  };
  using Change = std::vector<std::size_t>;

  void reverse(const Change& change);
  void begin_search(double elapsed_s);

  std::vector<Member> members_;
  std::vector<Change> trials_;  ///< The last is in force.
  int calm_steps_ = 0;          ///< Since the start, or the last reversal.
  double best_s_ = 0;
};

}  // namespace loopcast::policy
