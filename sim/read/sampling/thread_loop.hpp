// A loop that one thread runs without meeting the others. Its estimate is of counts, which the
// meter then times like any others.
#pragma once

#include "sim/read/sampling/context.hpp"

namespace loopcast::reading::sampling {

class ThreadLoop final : public SimulatedLoop {
 public:
  /// The loop has so many iterations `beyond` the sampled loop.
  ThreadLoop(Context& context, const LoopCode& loop, Thread& thread, std::int64_t beyond)
      : SimulatedLoop(context, loop),
        thread_(thread),
        member_(context.member(thread)),
        beyond_(beyond) {}

  /// The rest of the sampled loop runs undisturbed.
  void release();

  /// Before the meter reads a thread: keeps the counts that it is about to discard.
  static void collect(Context& context, const Thread& thread);

  Moment now() override;
  void go(std::int64_t left, std::int64_t stop, bool places) override;
  std::int64_t agreed(int question, std::int64_t choice) override;
  void open() override;
  Totals read() override;
  int cache_of(std::size_t column) const override;
  void close(Totals estimate, const Totals& errors) override;

 private:
  Thread& thread_;
  Context::Member& member_;
  std::int64_t beyond_;

  // As they were when it opened.
  Context::Member member_before_;
  std::vector<std::uint64_t> counters_, slots_, domain_bytes_;
  std::vector<int> touched_;
};

}  // namespace loopcast::reading::sampling
