#include "sim/node/worksharing.hpp"

#include <algorithm>

namespace loopcast::node {
namespace {

/// A dynamic schedule learns of contention for memory so many times in a loop.
constexpr std::int64_t settlements = 16;
constexpr std::int64_t fewest_sampled_rounds = 24;

std::int64_t settling_stride(std::int64_t iterations, std::int64_t threads) {
  return std::max(iterations / settlements, 2 * threads);
}

Group::Member& member_of(const Thread& thread) { return thread.group->members[thread.rank]; }

}  // namespace

Sharing Worksharing::start(const Thread& thread, const SharedLoop& loop, int site) {
  const int size = thread.group->size();
  std::string_view name = loop.schedule;
  std::int64_t chunk = loop.chunk;
  if (name.empty() || name == "auto") name = "static";
  if (name == "runtime") name = "dynamic";  // As libgomp does without OMP_SCHEDULE.
  const auto override_with = [&](const LoopSettings& settings) {
    if (loop.fixed) return;
    if (settings.schedule) {
      chunk = 0;
      name = *settings.schedule;
    }
    chunk = settings.chunk.value_or(chunk);
  };
  override_with(point_.settings.all_loops);
  if (const auto own = point_.settings.loops.find(loop.loop); own != point_.settings.loops.end())
    override_with(own->second);

  Sharing sharing{.loop = loop.loop,
                  .chunk = chunk,
                  .iterations = loop.iterations,
                  .unfinished = size,
                  .started_s = clocks_.now(thread.number)};
  // A program may change the schedule that `runtime` stands for, but OpenMP's own learn nothing.
  auto& rested = schedules_[{loop.loop, chunk}];
  if (rested && (rested->adaptive() || own_schedule)) sharing.schedule = std::move(rested);
  if (!sharing.schedule && own_schedule && !loop.fixed) sharing.schedule = own_schedule(loop.loop);
  if (!sharing.schedule) sharing.schedule = policy::make_schedule(name, chunk);
  sharing.schedule->begin(sharing.iterations, size);
  sharing.settle_at = settling_stride(sharing.iterations, size);
  if (sharing.schedule->adaptive()) ++extrapolation_.disturbances;
  if (sharing.schedule->selected()) ++selections_;
  ++*stats_.shared_executions[site];

  const std::int64_t each = name == "dynamic" ? std::max<std::int64_t>(chunk, 1) : chunk;
  const bool even = (name == "dynamic" || name == "static") && each > 0 &&
                    !sharing.schedule->adaptive() && !own_schedule;
  sharing.even_chunk = even ? each : 0;
  if (even && loop.may_sample && clocks_.timeline == nullptr &&
      sharing.iterations / each / size >= fewest_sampled_rounds)
    sharing.rounds.emplace(*sharing.schedule, sharing.iterations, each, size);
  return sharing;
}

void Worksharing::share(Thread& thread, const SharedLoop& loop, int site) {
  Group::Member& member = member_of(thread);
  const auto [entry, first] = sharings_.try_emplace({thread.group, member.sharings++});
  if (first) entry->second = start(thread, loop, site);
  member.sharing = &entry->second;
  member.chunk_started_s.reset();
  member.work_before_sharing = thread.work;
  clocks_.new_flow(thread.number);
}

bool Worksharing::chunks_are_shared(const Thread& thread) const {
  const policy::Schedule& schedule = *member_of(thread).sharing->schedule;
  return schedule.shared() || schedule.adaptive();
}

bool Worksharing::has_rounds_left(const Thread& thread, std::int64_t rounds) const {
  const Sharing& sharing = *member_of(thread).sharing;
  return sharing.even_chunk > 0 &&
         sharing.iterations - sharing.dealt > rounds * thread.group->size() * sharing.even_chunk;
}

Rounds* Worksharing::rounds(const Thread& thread) {
  std::optional<Rounds>& rounds = member_of(thread).sharing->rounds;
  return rounds ? &*rounds : nullptr;
}

policy::Chunk Worksharing::next_chunk(Thread& thread, int site, std::optional<double> cost_s) {
  Group::Member& member = member_of(thread);
  Sharing& sharing = *member.sharing;
  policy::Schedule& schedule = *sharing.schedule;
  const int size = thread.group->size();
  const double now_s = clocks_.now(thread.number);
  const policy::Chunk chunk =
      sharing.rounds ? sharing.rounds->next(thread.rank)
                     : schedule.next(thread.rank, now_s - member.chunk_started_s.value_or(now_s));
  sharing.dealt += chunk.end - chunk.begin;
  if (schedule.shared()) {
    // The counter's line has had to move only if another thread took the last chunk.
    const bool moves = std::exchange(sharing.last_taker, thread.rank) != thread.rank;
    clocks_.spend(thread.number,
                  cost_s ? *cost_s : point_.machine.runtime.chunk.at(moves ? size : 1), site,
                  cost::Scheduling, ThreadState::ForkJoin);
    member.chunk_started_s = clocks_.now(thread.number);
    if (sharing.dealt >= sharing.settle_at && !chunk.empty()) {
      sharing.settle_at = sharing.dealt + settling_stride(sharing.iterations, size);
      team_.settle();
    }
  } else if (schedule.adaptive()) {
    member.chunk_started_s = now_s;
  }
  if (!chunk.empty()) return chunk;
  member.sharing = nullptr;
  if (--sharing.unfinished > 0) return chunk;
  schedule.end(now_s - sharing.started_s);
  schedules_[{sharing.loop, sharing.chunk}] = std::move(sharing.schedule);
  sharings_.erase({thread.group, member.sharings - 1});
  return chunk;
}

bool Worksharing::single(Thread& thread, int site) {
  Group& group = *thread.group;
  const bool first = ++member_of(thread).singles > group.singles;
  group.singles += first ? 1 : 0;
  clocks_.spend(thread.number, point_.machine.runtime.atomic.at(group.size()), site,
                cost::Scheduling, ThreadState::ForkJoin);
  return first;
}

void Worksharing::reduce(const Thread& thread, int variables, int site) {
  clocks_.spend(thread.number,
                variables * point_.machine.runtime.reduction.at(thread.group->size()), site,
                cost::Barrier, ThreadState::Synchronizing);
}

}  // namespace loopcast::node
