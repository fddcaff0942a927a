// A loop that one thread runs without meeting the others. Its estimate is of counts, which the
// meter then times like any others.
#pragma once

#include "sim/read/sampling/context.hpp"

namespace loopcast::reading::sampling {

class ThreadLoop final : public SampledLoop {
 public:
  /// So many of the loop's iterations lie `beyond` the piece that is sampled.
  ThreadLoop(Context& context, const LoopCode& loop, Thread& thread, std::int64_t beyond)
      : context_(context), loop_(loop), thread_(thread), beyond_(beyond) {}

  /// The rest of the piece runs undisturbed.
  void release();

  /// Before the meter reads a thread: keeps the counts that it is about to discard.
  static void collect(Context& context, Thread& thread);

  Moment now() override;
  void go(std::int64_t left, std::int64_t stop, bool places) override;
  std::int64_t agreed(int question, std::int64_t choice) override;
  void open() override;
  Totals read() override;
  int cache_of(std::size_t column) const override;
  void close(Totals estimate, const Totals& errors) override;

 private:
  Context& context_;
  const LoopCode& loop_;
  Thread& thread_;
  Context::Member& member_ = context_.member(thread_);
  std::int64_t beyond_;

  // As they were when it opened.
  Context::Member member_before_;
  node::Activity before_;
};

}  // namespace loopcast::reading::sampling
