// A loop in which threads meet: at forks, barriers or locks, or to take chunks. They all wait at
// the end of each window, at no cost, and jump together. Its estimate is of the statistics and
// clocks.
#pragma once

#include "sim/node/rounds.hpp"
#include "sim/read/sampling/context.hpp"

namespace loopcast::reading::sampling {

class TeamLoop final : public SampledLoop {
 public:
  /// With `rounds`, those are its iterations. Otherwise the thread with the fewest left tells where
  /// it is. Threads that are not `synchronized` may drift apart.
  TeamLoop(Context& context, const LoopCode& loop, std::vector<Thread*> threads, Rounds* rounds,
           bool synchronized);

  const std::vector<Thread*>& threads() const { return threads_; }
  std::int64_t left() const;
  /// The threads go on by themselves, and may meet again if some have far to go.
  void release();

  Moment now() override;
  void go(std::int64_t left, std::int64_t stop, bool places) override;
  void open() override;
  Totals read() override;
  int cache_of(std::size_t column) const override;
  void close(Totals estimate, const Totals& errors) override;

 private:
  /// Calls `visit` with each row of the statistics, those of threads that may yet come last.
  template <class Visit>
  void for_each_row(Visit&& visit);
  bool shares_work() const { return rounds_ != nullptr && rounds_->shared(); }
  double time_of(std::size_t index) const;
  void level_clocks();

  Context& context_;
  const LoopCode& loop_;
  std::vector<Thread*> threads_;
  Rounds* rounds_;
  bool synchronized_;
  std::vector<double> leads_s_;  ///< By thread: what has been taken off its clock.

  Totals opened_;
  double opened_s_ = 0;
};

}  // namespace loopcast::reading::sampling
