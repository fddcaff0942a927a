// What the sampled loops of one run have in common.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "sim/node/node.hpp"
#include "sim/read/nests/recorder.hpp"
#include "sim/read/program/process.hpp"
#include "sim/read/sampling/gauge.hpp"

namespace loopcast::reading::sampling {

using node::Rounds;

struct Context {
  struct Member {
    Totals doubts;
    /// The outermost loop whose counts the meter is discarding, and what it has discarded.
    const LoopCode* open = nullptr;
    std::vector<std::uint64_t> counters, slots, domain_bytes;
    const LoopCode* placing = nullptr;  ///< The loop whose skipped iterations it places.
  };

  Process& process;
  node::Node& node;
  Gauge gauge;
  cost::MemorySystem* caches = nullptr;  ///< Unlike the memory port, also while pages are placed.
  std::deque<Member> members;
  Recorder recorder{process};

  /// In the phase that began at `choices_s`: by loop, question, and the thread's work until then.
  std::map<std::tuple<const LoopCode*, int, std::uint64_t>, std::int64_t> choices;
  double choices_s = 0;
  std::uint64_t placing_effort = 0, effort_seen = 0;
  bool has_left_unfilled = false;

  /// The team must be settled and stalled. No lock stays busy beyond this time.
  void set_clock(int thread, double now_s) const {
    node.clocks.set(thread, now_s);
    node.locks.free_by(now_s);
  }
  Member& member(const Thread& thread);
  /// It brings the counts up to date, and leaves the thread's core selected.
  std::vector<double> fillings(Thread& thread) const;
  /// Adds what has happened since the last call to the effort of placing, if it was `placing`.
  void count_placing(bool placing);
  bool may_place() const;
  bool is_pressed() const { return process.budget.effort() > process.budget.careful_effort(); }
};

/// What the loops of one thread and of a team do alike.
class SimulatedLoop : public SampledLoop {
 public:
  bool is_pressed() const final { return context_.is_pressed(); }
  void note_unfilled() final { context_.has_left_unfilled = true; }
  bool may_place() const final { return context_.may_place(); }
  void forget_writes() final { context_.caches->new_phase(); }

 protected:
  SimulatedLoop(Context& context, const LoopCode& loop) : context_(context), loop_(loop) {}

  Context& context_;
  const LoopCode& loop_;
};

/// Skips `iterations`, which may be fewer than none.
void jump(const LoopCode& loop, Thread& thread, std::int64_t iterations);
/// The sampler is asked again when so many iterations are left; never if 0.
void stop_at(const LoopCode& loop, Thread& thread, std::int64_t left);

}  // namespace loopcast::reading::sampling
