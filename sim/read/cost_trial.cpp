#include "sim/read/cost_trial.hpp"

#include <algorithm>

#include "sim/read/node_run.hpp"
#include "sim/read/program/process.hpp"

namespace loopcast::reading {
namespace {

// In about nanoseconds of the host's.
constexpr double effort_of_executing = 1e9;
/// A pace is known after so much, and so much is spent on getting past loops that could be skipped.
constexpr double telling_effort = 3e7, most_skippable_effort = 6e7;
constexpr std::int64_t fewest_skipped_trips = 16;

struct Verdict : std::exception {
  explicit Verdict(bool slow) : is_slow(slow) {}
  bool is_slow;
};

bool may_be_skipped(const LoopCode& loop) {
  return loop.sampled || loop.node->loop.walk ||
         (loop.node->loop.repetition && loop.movers.empty());
}

bool is_in_skippable_loop(const Process& process) {
  const std::vector<std::int64_t>& r = process.threads.front().registers;
  return std::ranges::any_of(process.code.loops, [&](const LoopCode& loop) {
    return may_be_skipped(loop) && r[loop.left] > 0 && r[loop.trips] >= fewest_skipped_trips;
  });
}

/// Follows the effort from one heartbeat to the next, and throws once it knows.
class Judge {
 public:
  void hear(const Process& process, const Progress& progress) {
    const bool is_skippable = is_in_skippable_loop(process);
    (is_skippable ? skippable_ : needed_) +=
        process.budget.effort() - std::exchange(last_, process.budget.effort());
    if (skippable_ > most_skippable_effort) throw Verdict(false);
    if (progress.line != start_.line || progress.fraction < start_.fraction) {
      start_ = progress;
      needed_at_start_ = needed_;
    }
    const double spent = needed_ - needed_at_start_, done = progress.fraction - start_.fraction;
    const double rest =
        spent >= telling_effort && done > 0 ? spent / done * (1 - progress.fraction) : 0;
    if (needed_ + rest > effort_of_executing) throw Verdict(true);
  }

 private:
  double last_ = 0, skippable_ = 0, needed_ = 0;
  Progress start_;  ///< When the present outermost loop was first heard of.
  double needed_at_start_ = 0;
};

}  // namespace

bool is_slow_to_read(const Point& point) {
  Listeners listeners;
  NodeRun run(point, listeners, {.timed = false});
  const auto is_quick = [](const LoopCode& loop) { return !loop.has_site || may_be_skipped(loop); };
  if (std::ranges::all_of(run.process().code.loops, is_quick)) return false;
  Judge judge;
  listeners.progress = [&](const Progress& progress) { judge.hear(run.process(), progress); };
  try {
    run.finish();
  } catch (const Verdict& verdict) {
    return verdict.is_slow;
  }
  return false;
}

}  // namespace loopcast::reading
