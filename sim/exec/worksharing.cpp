// The team's worksharing loops, whose chunks come from the schedules in models/policy.
#include <fmt/core.h>

#include <algorithm>

#include "sim/exec/sampling/course.hpp"
#include "sim/exec/team.hpp"

namespace loopcast::exec {
namespace {

/// A dynamic schedule learns of contention for memory so many times in a loop.
constexpr std::int64_t kSettlements = 16;
constexpr std::int64_t kFewestSampledRounds = 24;

std::int64_t settling_stride(std::int64_t iterations, std::int64_t threads) {
  return std::max(iterations / kSettlements, 2 * threads);
}

}  // namespace

Team::Sharing Team::start_sharing(Thread& thread, const SignalCode& signal) {
  const skeleton::SharedLoop& source = state_.skeleton.shared_loops[signal.node->detail];
  std::string name = source.schedule;
  std::int64_t chunk = signal.b >= 0 ? thread.registers[signal.b] : 0;
  if (signal.b >= 0 && chunk < 1) {
    throw Error(state_.program.locate(signal.node->position),
                fmt::format("this loop's chunk size is {}", chunk), "make it 1 or more");
  }
  if (name.empty() || name == "auto") name = "static";
  if (name == "runtime") name = "dynamic";  // As libgomp does without OMP_SCHEDULE.
  const auto override_with = [&](const LoopSettings& settings) {
    if (settings.schedule) chunk = 0;
    name = settings.schedule.value_or(name);
    chunk = settings.chunk.value_or(chunk);
  };
  override_with(point_.settings.all_loops);
  if (const auto own = point_.settings.loops.find(source.loop_id);
      own != point_.settings.loops.end())
    override_with(own->second);

  Sharing sharing{.loop = source.loop_id,
                  .schedule = std::move(schedules_[{source.loop_id, chunk}]),
                  .chunk = chunk,
                  .iterations = thread.registers[signal.a],
                  .unfinished = state_.team,
                  .started_s = clocks_.now(thread.number)};
  if (!sharing.schedule && state_.own_schedule)
    sharing.schedule = state_.own_schedule(source.loop_id);
  if (!sharing.schedule) sharing.schedule = policy::make_schedule(name, chunk);
  sharing.schedule->begin(sharing.iterations, state_.team);
  sharing.settle_at = settling_stride(sharing.iterations, state_.team);
  if (sharing.schedule->adaptive()) ++state_.events;
  if (sharing.schedule->selected()) ++selections_;
  ++*books_.shared_executions[signal.site];

  const std::int64_t each = name == "dynamic" ? std::max<std::int64_t>(chunk, 1) : chunk;
  const bool even = (name == "dynamic" || name == "static") && each > 0 &&
                    !sharing.schedule->adaptive() && !state_.own_schedule;
  if (even && state_.may_sample && clocks_.timeline == nullptr &&
      sharing.iterations / each / state_.team >= kFewestSampledRounds &&
      state_.code.loops[state_.code.loop_of_site[signal.site]].sampled)
    sharing.rounds.emplace(*sharing.schedule, sharing.iterations, each, state_.team);
  return sharing;
}

void Team::share(Thread& thread, const SignalCode& signal) {
  Member& member = members_[thread.number];
  const auto [entry, first] = sharings_.try_emplace(member.sharings++);
  if (first) entry->second = start_sharing(thread, signal);
  member.sharing = &entry->second;
  member.chunk_started_s.reset();
  member.work_before_sharing = thread.work;
  clocks_.new_flow(thread.number);
}

bool Team::chunks_are_shared(const Thread& thread) const {
  const policy::Schedule& schedule = *members_[thread.number].sharing->schedule;
  return schedule.shared() || schedule.adaptive();
}

/// The sampler takes over once the rounds have cost as much as a window, and most are still to
/// come.
bool Team::parks(Thread& thread, const SignalCode& signal) {
  const Member& member = members_[thread.number];
  std::optional<sampling::Rounds>& rounds = member.sharing->rounds;
  if (!rounds || !rounds->stops(thread.number)) return false;
  const std::int64_t done = rounds->count() - rounds->stop();
  const double effort = static_cast<double>(thread.work - member.work_before_sharing) +
                        static_cast<double>(done) * sampling::kTurnEffort;
  rounds->steered |= state_.sampling && !state_.weighing.places_only &&
                     effort * state_.team >= sampling::kLeastEffort && rounds->stop() > done / 4;
  if (!rounds->steered) {
    rounds->stop_at(std::max<std::int64_t>(rounds->stop() - done / 8 - 1, 0));
    return false;
  }
  thread.parked = Parking{state_.code.loop_of_site[signal.site], false};
  --thread.next;
  return true;
}

void Team::next_chunk(Thread& thread, const SignalCode& signal) {
  if (parks(thread, signal)) return;
  Member& member = members_[thread.number];
  Sharing& sharing = *member.sharing;
  policy::Schedule& schedule = *sharing.schedule;
  const double now_s = clocks_.now(thread.number);
  const policy::Chunk chunk =
      sharing.rounds ? sharing.rounds->next(thread.number)
                     : schedule.next(thread.number, now_s - member.chunk_started_s.value_or(now_s));
  thread.registers[signal.a] = chunk.begin;
  thread.registers[signal.b] = chunk.end;
  sharing.dealt += chunk.end - chunk.begin;
  if (schedule.shared()) {
    // The counter's line has had to move only if another thread took the last chunk.
    const bool moves = std::exchange(sharing.last_taker, thread.number) != thread.number;
    clocks_.spend(thread.number, runtime_.chunk.at(moves ? state_.team : 1), signal.site,
                  cost::Scheduling, ThreadState::ForkJoin);
    member.chunk_started_s = clocks_.now(thread.number);
    if (sharing.dealt >= sharing.settle_at && !chunk.empty()) {
      sharing.settle_at = sharing.dealt + settling_stride(sharing.iterations, state_.team);
      settle();
    }
  } else if (schedule.adaptive()) {
    member.chunk_started_s = now_s;
  }
  if (!chunk.empty() || --sharing.unfinished > 0) return;
  schedule.end(now_s - sharing.started_s);
  schedules_[{sharing.loop, sharing.chunk}] = std::move(sharing.schedule);
  sharings_.erase(member.sharings - 1);
}

}  // namespace loopcast::exec
