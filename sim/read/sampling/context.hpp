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
  static constexpr std::uint64_t most_placing_effort = 1 << 26;

  struct Member {
    Totals doubts;
    /// The outermost loop whose counts the meter is discarding, and what it has discarded.
    const LoopCode* open = nullptr;
    node::Activity discarded;
    const LoopCode* placing = nullptr;  ///< The loop whose skipped iterations it places.
  };

  Process& process;
  node::Node& node;
  Gauge gauge{process.machine, process.port.slot_width};
  cost::MemorySystem* caches = nullptr;  ///< Unlike the memory port, also while pages are placed.
  std::deque<Member> members;
  Recorder recorder{process};

  /// In the phase that began at `choices_s`: by loop, question, and the thread's work until then.
  std::map<std::tuple<const LoopCode*, int, std::uint64_t>, std::int64_t> choices;
  double choices_s = 0;
  std::uint64_t placing_effort = 0, effort_seen = 0;
  bool has_left_unfilled = false;  ///< A cache that skipped iterations would have filled.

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
  /// Whether placing pages is still affordable.
  bool may_place() const { return placing_effort < most_placing_effort; }
  /// Whether the run has no time left for accuracy.
  bool is_pressed() const { return process.budget.effort() > process.budget.careful_effort(); }
  /// The gauge's columns for the whole run so far.
  Totals totals() const;
};

/// Skips `iterations`, which may be fewer than none.
void jump(const LoopCode& loop, Thread& thread, std::int64_t iterations);
/// The sampler is asked again when so many iterations are left; never if 0.
void stop_at(const LoopCode& loop, Thread& thread, std::int64_t left);

}  // namespace loopcast::reading::sampling
