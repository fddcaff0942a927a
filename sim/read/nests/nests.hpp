// Decides which iterations of a plain loop go to the caches as one nest. No count hangs on it.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/read/nests/recorder.hpp"

namespace loopcast::reading {

class Nests {
 public:
  explicit Nests(Process& process) : process_(process), histories_(process.code.loops.size()) {}

  /// At the head of the loop. Returns whether it has run any iterations, of which it leaves only
  /// the end of the last undone.
  bool run(int index, Thread& thread) {
    History& history = histories_[index];
    const auto room = static_cast<double>(std::min(thread.room(), most_nest_work));
    if (history.rest > 0 && (history.is_poor || history.work >= longest(room))) {
      --history.rest;
      return false;
    }
    return attempt(process_.code.loops[index], thread, history, room);
  }

  /// What recording has cost so far, in the interpreter's instructions.
  std::int64_t effort() const { return effort_; }

 private:
  struct History {
    double work = 0;  ///< Of the last iteration that was recorded.
    bool is_poor = false;
    std::int64_t rest = 0, next_rest = 0;  ///< Iterations to leave to the interpreter.
  };

  /// In one go, so that progress can be shown, and sampling can begin.
  static constexpr std::uint64_t most_nest_work = 1 << 25;

  /// Of one iteration. While it samples, none may be so long that a loop inside could be sampled.
  double longest(double room) const {
    return process_.budget.is_sampling() ? std::min(room, minimum_effort) : room;
  }
  bool attempt(const LoopCode& loop, Thread& thread, History& history, double room);

  Process& process_;
  Recorder recorder_{process_};
  std::vector<History> histories_;  ///< By loop.
  std::int64_t effort_ = 0;
};

}  // namespace loopcast::reading
