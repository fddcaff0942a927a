#include "sim/read/repeats.hpp"

#include <algorithm>
#include <ranges>

namespace loopcast::reading {
namespace {

/// Watching costs about as much as simulating so many accesses.
constexpr std::uint64_t least_work = 256;
constexpr int free_failures = 4;
/// So many time steps may differ, as in a policy's trials, before any counts as a failure.
constexpr int free_upsets = 24;

/// The threads that take part: one, or the whole team and those that rest.
auto threads_in(Process& process, const LoopCode& loop, const Thread& thread) {
  const auto first = process.threads.begin() + (loop.signals ? 0 : thread.number);
  return std::ranges::subrange(first, loop.signals ? process.threads.end() : first + 1);
}

}  // namespace

Repeats::Watch& Repeats::watch_of(int index, const Thread& thread) {
  const LoopCode& loop = process_.code.loops[index];
  Watch& watch = watches_[index];
  const std::uint64_t turn = loop.signals ? 0 : process_.turn;
  if (watch.turn != turn || watch.entered != thread.registers[loop.entered]) {
    watch.turn = turn;
    watch.entered = thread.registers[loop.entered];
    watch.armed = false;
    watch.length = 1;
    watch.failures = watch.upsets = 0;
  }
  return watch;
}

void Repeats::arm(Watch& watch, const LoopCode& loop, Thread& thread, std::uint64_t worth) {
  process_.port.memory->mark(watch.caches, worth, loop.signals);
  watch.armed = true;
  watch.left = thread.registers[loop.left];
  watch.version = process_.version();
  watch.work = thread.work;
  watch.registers.clear();
  for (const Thread& one : threads_in(process_, loop, thread)) {
    for (const int source : loop.state) watch.registers.push_back(one.registers[source]);
  }
  if (loop.signals) {
    watch.stats = stats_;
    return;
  }
  for (int part = 0; const auto counts : process_.counts_of(loop, thread))
    watch.counts[part++].assign(counts.begin(), counts.end());
}

bool Repeats::same_registers(const Watch& watch, const LoopCode& loop, Thread& thread) {
  if (loop.signals && watch.registers.size() != loop.state.size() * process_.threads.size())
    return false;
  auto kept = watch.registers.begin();
  return std::ranges::all_of(threads_in(process_, loop, thread), [&](const Thread& one) {
    return std::ranges::all_of(loop.state,
                               [&](int source) { return one.registers[source] == *kept++; });
  });
}

/// Skips whole periods. Unless all are alike, the last one runs, so that it leaves its values
/// behind and has its subscripts checked.
void Repeats::skip(Watch& watch, const LoopCode& loop, Thread& thread) {
  const std::int64_t left = thread.registers[loop.left];
  const std::int64_t period = watch.left - left;
  const std::uint64_t work = std::max<std::uint64_t>(thread.work - watch.work, 1);
  const bool may_end = loop.ends_alike && thread.registers[loop.floor] == 0 &&
                       (!loop.signals || process_.roster.active == 1);
  const std::int64_t kept = thread.registers[loop.floor] + (may_end ? 0 : 1);
  std::int64_t times = std::max<std::int64_t>(left - kept, 0) / period;
  if (loop.node->loop.exits && left > std::numeric_limits<std::int32_t>::max()) {
    throw Error(process_.program.locate(loop.node->position),
                "this loop never ends: nothing that its exits depend on changes any more",
                "check its condition, and that its body moves towards an exit");
  }
  watch.armed = false;
  if (loop.signals) {
    stats_.extrapolate(watch.stats, times);
  } else {
    const std::uint64_t room = thread.work_limit - std::min(thread.work + 1, thread.work_limit);
    times = static_cast<std::int64_t>(std::min<std::uint64_t>(times, room / work));
    for (int part = 0; const auto counts : process_.counts_of(loop, thread))
      node::extrapolate<std::uint64_t>(counts, watch.counts[part++], times);
    thread.work += work * times;
  }
  for (Thread& one : threads_in(process_, loop, thread)) {
    if (loop.signals && one.number >= process_.roster.active) continue;
    one.registers[loop.counter] += one.registers[loop.step] * times * period;
    one.registers[loop.left] -= times * period;
  }
}

/// Brent's method finds the period of the registers; the caches then need a few periods to settle.
void Repeats::skip_equal(int index, Thread& thread) {
  const LoopCode& loop = process_.code.loops[index];
  Watch& watch = watch_of(index, thread);
  std::int64_t* const r = thread.registers.data();
  std::uint64_t work =
      static_cast<std::uint64_t>(thread.work_in(loop)) / thread.iterations_in(loop);
  if (loop.signals) work *= process_.threads.size();
  const auto work_left = static_cast<double>(work) * static_cast<double>(r[loop.left]);
  if (r[loop.left] < 2 || (!loop.signals && work_left < 2 * least_work)) {
    r[loop.check] = 0;
    return;
  }
  if (watch.armed) {
    const std::int64_t passed = watch.left - r[loop.left];
    const bool pure = process_.version() == watch.version;
    if (pure && (passed % loop.node->loop.repetition->period != 0 ||
                 !same_registers(watch, loop, thread))) {
      if (passed < watch.length) return;
      watch.length *= 2;
    } else if (pure && process_.port.memory->repeats(watch.caches)) {
      return skip(watch, loop, thread);
    } else if ((pure || !loop.signals || ++watch.upsets > free_upsets) &&
               ++watch.failures > free_failures) {
      watch.armed = false;
      r[loop.check] =
          r[loop.left] - (std::int64_t{1} << std::min(watch.failures - free_failures, 40));
      return;
    }
  }
  const double share = std::min(work_left, 1e15) /
                       static_cast<double>(std::int64_t{4} << std::min(watch.failures, 40));
  arm(watch, loop, thread, std::max(work, static_cast<std::uint64_t>(share)));
}

void Repeats::skip_across_phases(int index) {
  const LoopCode& loop = process_.code.loops[index];
  Thread& master = process_.threads.front();
  if (master.registers[loop.left] <= master.registers[loop.check]) skip_equal(index, master);
  if (master.registers[loop.left] == 0) master.next = loop.end;
}

}  // namespace loopcast::reading
