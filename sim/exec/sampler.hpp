// Simulates only windows of a long loop, and lets each stand for the iterations around it.
//
// A loop runs in full until the caches have reached their steady state. The rest is cut into
// strata. In the middle of each, some iterations warm the caches and count for nothing, and the
// next ones count for the whole stratum. Loops inside a window are sampled in the same way.
#pragma once

#include <map>
#include <vector>

#include "sim/exec/state.hpp"

namespace loopcast::exec {

class Sampler {
 public:
  Sampler(State& state, const cost::Homes& homes) : state_(state), homes_(homes) {}

  /// At the head of a loop, once no more than its `window` iterations are left: whether a window
  /// begins or ends here.
  bool due(int index, Thread& thread);
  /// Moves on to the next window. What has run is in the books, and has taken until `now_s`.
  void advance(int index, Thread& thread, double now_s);

  bool used() const { return used_; }
  /// Twice the standard error of the time, judged from how neighbouring strata differ.
  double error_s() const;

 private:
  enum class Stage { Head, Placing, Warming, Measuring, Closing };

  /// Positions in the loop are given as the iterations that are left.
  struct Plan {
    std::int64_t entered = -1;
    Stage stage = Stage::Head;
    std::int64_t since = 0;  ///< Where the stage began.
    std::uint64_t work = 0, placed_pages = 0;
    std::vector<double> turnover;

    double outer_weight = 1;
    bool places_pages = false;
    double iteration_work = 1;
    int strata = 0;                    ///< Still to measure.
    std::int64_t top = 0, bottom = 0;  ///< Of the present stratum.
    double started_s = 0;
    std::vector<double> totals_s;  ///< By stratum.
  };

  Plan& plan_of(int index, const Thread& thread) { return plans_[{index, thread.number}]; }
  std::uint64_t work_of(const LoopCode& loop, const Thread& thread) const;
  void begin(Stage stage, Plan& plan, const LoopCode& loop, const Thread& thread);
  bool head_ends(Plan& plan, const LoopCode& loop, Thread& thread);
  bool is_steady(const Plan& plan, const LoopCode& loop, const Thread& thread) const;
  bool is_warm(const Plan& plan, const LoopCode& loop, const Thread& thread) const;
  void next_stratum(Plan& plan, const LoopCode& loop, Thread& thread);
  void warm_up(Plan& plan, const LoopCode& loop, Thread& thread);
  void measure(Plan& plan, const LoopCode& loop, Thread& thread);
  void close(Plan& plan, const LoopCode& loop, Thread& thread);
  /// For the thread, or for the whole team if the loop holds signals.
  void move(const LoopCode& loop, Thread& thread, std::int64_t left, std::int64_t window);
  Weighing& weighing(const LoopCode& loop, Thread& thread);

  State& state_;
  const cost::Homes& homes_;
  std::map<std::pair<int, int>, Plan> plans_;
  bool used_ = false;
  double variance_ = 0;
};

}  // namespace loopcast::exec
