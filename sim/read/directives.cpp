#include "sim/read/directives.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace loopcast::reading {
namespace {

/// The loop that hands out the chunks is the nearest around it.
bool may_skip_rounds(const Process& process, int loop) {
  const LoopCode* dealer = &process.code.loops[loop];
  while (dealer->end <= process.code.loops[loop].end || !dealer->node->loop.deals()) --dealer;
  return process.code.loops[loop].sampled && !dealer->node->loop.irregular &&
         process.windowed[loop] == 0;
}

}  // namespace

int Directives::team_size(int index) const {
  const SignalCode& signal = process_.code.signals[index];
  const auto& r = process_.threads.front().registers;
  const auto& loops = process_.point.settings.loops;
  std::int64_t size = signal.a >= 0 ? r[signal.a] : process_.max_threads;
  for (const SignalCode* inner = &signal; inner->node->signal != skeleton::Signal::Join; ++inner) {
    const auto own = loops.find(inner->node->charged_loop);
    if (own != loops.end() && own->second.threads) size = *own->second.threads;
  }
  node_.team.check_size(size, {signal.site, index});
  return r[signal.b] != 0 ? static_cast<int>(size) : 1;
}

void Directives::fork(int index) {
  const SignalCode& signal = process_.code.signals[index];
  Thread& master = process_.threads.front();
  const int size = node_.team.fork(master, team_size(index), {signal.site, index}).size();
  for (int number = 0; number < size; ++number) {
    Thread& thread = process_.threads[number];
    thread.next = master.next;
    for (const int shared : signal.registers) thread.registers[shared] = master.registers[shared];
  }
}

void Directives::share(Thread& thread, int index) {
  const Code& code = process_.code;
  const SignalCode& signal = code.signals[index];
  const std::int64_t chunk = signal.b >= 0 ? thread.registers[signal.b] : 0;
  if (signal.b >= 0 && chunk < 1) {
    throw Error(process_.program.locate(signal.node->position),
                fmt::format("this loop's chunk size is {}", chunk), "make it 1 or more");
  }
  const int loop = code.loop_of_site[signal.site];
  node_.worksharing.share(
      thread,
      {.loop = signal.node->charged_loop,
       .schedule = process_.skeleton.schedules[signal.node->detail],
       .chunk = chunk,
       .iterations = thread.registers[signal.a],
       .may_sample = process_.budget.may_sample() && loop >= 0 && may_skip_rounds(process_, loop)},
      signal.site);
}

/// Whether the conditions in the loop come out alike from the thread's last chunk up to the last
/// round.
bool Directives::is_one_piece(Thread& thread, const SignalCode& signal,
                              const node::Rounds& rounds) {
  const LoopCode& loop = process_.code.loop_at(signal.site);
  if (!loop.node->loop.piecewise) return true;
  const std::int64_t left = rounds.last_start() - thread.registers[signal.b];
  return thread.registers[loop.trips] > 0 &&
         (left <= 0 || recorder_.piece(loop, thread, 0, left).iterations == left);
}

/// The sampler takes over once the rounds have cost as much as a window, and most are still to
/// come.
bool Directives::parks(Thread& thread, const SignalCode& signal) {
  node::Rounds* const rounds = node_.worksharing.rounds(thread);
  if (rounds == nullptr || !rounds->stops(thread.number)) return false;
  const std::int64_t done = rounds->count() - rounds->stop();
  const double effort =
      static_cast<double>(thread.work - thread.group->members[thread.rank].work_before_sharing) +
      static_cast<double>(done) * turn_effort;
  rounds->steered |= process_.budget.is_sampling() && !process_.extrapolation.sample.places_only &&
                     effort * process_.roster.active >= minimum_effort &&
                     rounds->stop() > done / 4 &&
                     (rounds->steered || is_one_piece(thread, signal, *rounds));
  if (!rounds->steered) {
    rounds->stop_at(std::max<std::int64_t>(rounds->stop() - done / 8 - 1, 0));
    return false;
  }
  thread.parked = Parking{process_.code.loop_of_site[signal.site], false};
  --thread.next;
  return true;
}

void Directives::next_chunk(Thread& thread, int index) {
  const SignalCode& signal = process_.code.signals[index];
  if (parks(thread, signal)) return;
  const policy::Chunk chunk = node_.worksharing.next_chunk(thread, signal.site);
  thread.registers[signal.a] = chunk.begin;
  thread.registers[signal.b] = chunk.end;
}

}  // namespace loopcast::reading
