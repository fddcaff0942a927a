// All the policies of one run. The simulator and native programs each drive one of these, and a
// log of its calls can be replayed.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/policy/schedule.hpp"
#include "models/policy/serialization.hpp"

namespace loopcast::policy {

/// A place in a program at which a policy is called.
struct DecisionPoint {
  enum class Kind {
    Probe,          ///< Always `choices[0]`, and timed. Its first execution is recorded apart.
    KaryTile,       ///< Among `choices`, or if there are none, `tile_candidates`.
    IterativeTile,  ///< Among the same tile sizes as `KaryTile`.
    Yardstick,      ///< A kernel that took `base_s` on the base machine. It comes before all loops.
    Serialization,  ///< An iteration took `base_s` there.
    Guard,
    AlwaysTest,
    ReuseTest,
    Schedule,  ///< `choices` holds a row of `schedule_kinds`, the chunk and an id of the loop.
  };

  Kind kind = Kind::Probe;
  std::vector<std::int64_t> choices;
  double base_s = 0;
  int guard = -1;  ///< Serialization: an earlier site, which reviews its choices.
};

/// A stretch of executions with one choice, and the sums over those that were observed.
struct Record {
  int site = 0;
  Choice choice;
  Verdict verdict = Verdict::Independent;
  double time_s = 0;
  std::uint64_t executions = 0;
  std::uint64_t iterations = 0;
  double elapsed_s = 0;
};

/// One `decide`, or if there is no `choice`, one `observe`.
struct Call {
  int site = 0;
  double time_s = 0;  ///< 0 if the clock was not read.
  Conditions conditions;
  std::optional<std::int64_t> choice;
  Verdict verdict = Verdict::Independent;
};

/// Owns a policy for each decision point of a program, times their choices, and records them. Each
/// backend makes one for a run, from the sites of the run's plan and with its own clock. A site is
/// named by its index among those.
///
/// Around each execution of a loop, the backend calls `decide` and then `observe` for the loop's
/// site. Different sites may nest, but calls must not overlap in time. An `observe` that the policy
/// does not need is ignored. A `Schedule` site works differently: the backend asks for its
/// `schedule`, and drives that. After the run, `records` gives the decisions for the result, and
/// `first_divergence` can check the `log`.
class Controller {
 public:
  /// Later records of a site are dropped.
  static constexpr std::size_t most_records = 1000;

  /// `clock` gives the seconds since the start. The first `most_logged` calls are kept.
  Controller(std::span<const DecisionPoint> sites, std::function<double()> clock,
             std::size_t most_logged = 0);
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;

  /// Starts an execution. The clock is read only if the choice is new or is not settled.
  Choice decide(int site, const Conditions& conditions);
  /// Ends the execution that `decide` started, and returns whether the clock was read.
  bool observe(int site, Verdict verdict = Verdict::Independent);
  /// Makes the schedule of a `Schedule` site. That records its selections here, so it must not
  /// outlive the controller.
  std::unique_ptr<Schedule> schedule(int site);

  /// The records of all sites, in order of time.
  std::vector<Record> records() const;
  const std::vector<Call>& log() const { return log_; }

  /// If set, it is called as each record begins.
  std::function<void(const Record&)> on_record;

 private:
  class RecordedSchedule;
  struct Decider {
    DecisionPoint site;
    std::unique_ptr<Policy> policy;
    Guard* guard = nullptr;
    std::size_t member = 0;  ///< Its number in `guard`.
    Choice choice;
    bool running = false;
    double began_s = 0;
    std::int64_t trips = 0;
    std::vector<Record> records;
  };

  /// Returns the time at which the execution starts, or 0 if the clock was not read.
  double begin(int site, const Choice& choice, std::int64_t trips);
  void add(int site, const Observation& observation);
  void rescale(double factor);

  std::function<double()> clock_;
  std::vector<Decider> deciders_;
  std::size_t most_logged_;
  std::vector<Call> log_;
  double scale_ = 0;  ///< The yardstick's least time so far, over its `base_s`.
};

/// Makes the logged calls again, on new policies. Gives the index of the first that chooses
/// otherwise, if any does.
std::optional<std::size_t> first_divergence(std::span<const DecisionPoint> sites,
                                            std::span<const Call> log);

}  // namespace loopcast::policy
