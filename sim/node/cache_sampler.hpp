// Chooses the windows in which a program goes through the caches, and estimates its misses between
// them.
#pragma once

#include <map>
#include <utility>

#include "common/result.hpp"
#include "models/cache/homes.hpp"
#include "sim/node/statistics.hpp"
#include "sim/node/strata.hpp"
#include "sim/node/warmup.hpp"
#include "workloads/point.hpp"

namespace loopcast::node {

/// Work is always counted in full; only what it costs in caches and branch predictors is sampled.
/// A run starts by *measuring*. Once tracing has cost more than its allowance, which grows with the
/// work, and no new kind of work has turned up for a while, it *skips*: each site gets the rates
/// that it last had. When the allowance has caught up, or work appears that was never or seldom
/// traced, it *warms* the caches until they have taken in what they missed, and measures again.
/// Addresses can change their pattern while all counts stay alike. So as it skips, it often
/// *peeks*: it traces one short turn, to see whether the first cache still misses as often.
class CacheSampler {
 public:
  /// A source whose work costs much even untraced can afford a `fineness` above 1. Skipped turns,
  /// and what may pass unseen, are then so many times smaller, so that a narrow band is caught
  /// sooner.
  CacheSampler(const Point& point, Source& source, const Roster& roster, const cost::Homes& homes,
               int fineness = 1);

  bool traces() const { return phase_ != Phase::Skipping; }
  /// Its turns need not be cut short for threads that fight over lines.
  bool peeks() const { return phase_ == Phase::Peeking; }
  /// The most work in a turn that begins now.
  std::uint64_t longest_turn() const;
  struct Turn {
    std::uint64_t work = 0;
    double effort = 0;  ///< What tracing it cost the host, in about nanoseconds.
    /// A window opens only if so: a thread that lagged would run through it alone, and fight over
    /// no lines.
    bool team_is_level = true;
    bool cut_short = false;  ///< Its budget was too small to show how long its loops are.
  };
  /// After a turn is collected and before it is timed. It learns from the turn's counts, or
  /// replaces them.
  void review(const Thread& thread, Activity& activity, const Turn& turn);
  // For samplers that share one execution.
  /// Each gets a smaller allowance, and only the one that `leads` opens windows on the strength of
  /// it.
  void share(int samplers, bool leads);
  /// Whether it has opened a window by itself since the last call.
  bool take_opening() { return std::exchange(has_opened_, false); }
  void join_window();

  /// If anything was estimated, says so in the result, with the error.
  void describe(Result& result, const Statistics& stats);

 private:
  enum class Phase { Measuring, Skipping, Peeking, Warming };

  double most_unseen() const;
  void learn(const Thread& thread);
  void estimate(const Thread& thread);
  void repay(const Thread& thread);
  void peek(const Thread& thread);
  double between_peeks() const;
  double count_misses();
  bool close_window();
  void advance();
  void enter(Phase phase);

  const Machine& machine_;
  Source& source_;
  const Roster& roster_;
  const cost::Homes& homes_;
  Appraiser appraiser_;
  Strata strata_;
  Warmup warmup_;
  bool may_skip_;
  double allowance_per_work_;
  int fineness_;

  Phase phase_ = Phase::Measuring;
  Activity* activity_ = nullptr;  ///< Of the turn in hand.

  std::vector<Stratum*> in_window_;
  std::map<std::tuple<int, int, std::size_t>, Debt> owed_;  ///< By thread, site and stratum.
  std::uint32_t lessons_ = 1;  ///< Grows whenever any rates may have changed.
  std::vector<std::vector<std::uint32_t>> repaid_at_;  ///< By thread and site: its value then.
  double credit_;                                      ///< The allowance so far, less the effort.
  double phase_effort_ = 0, window_effort_ = 0, quiet_effort_ = 0, last_warming_ = 0;
  double settling_effort_ = 0;
  double all_size_ = 0, unseen_size_ = 0;
  std::vector<Stratum*> asking_;      ///< Those with anything `unseen`.
  const Stratum* awaited_ = nullptr;  ///< The window was opened for it, and has not met it yet.
  std::vector<double> misses_;        ///< By cache, in the turn in hand.
  bool transient_ = false;            ///< What is known comes from caches that were still filling.
  std::uint64_t random_;
  double next_peek_ = 0;  ///< In `all_size_`.
  /// A peek takes one turn of each of a few threads. A large team takes it in rotation.
  int peeks_left_ = 0, turns_to_peek_ = 0;
  std::int64_t peekers_ = 0;
  bool leads_ = true, has_opened_ = false;
  bool was_filling_ = false, has_met_team_ = false;

  // Of the time, in seconds.
  bool has_skipped_ = false;
  double drift_s_ = 0, variance_ = 0;
};

}  // namespace loopcast::node
