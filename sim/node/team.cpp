#include "sim/node/team.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "common/limits.hpp"

namespace loopcast::node {

Team::Team(const Point& point, Source& source, Roster& roster, const MemoryPort& port,
           Extrapolation& extrapolation, Statistics& stats, Clocks& clocks, Turns& turns)
    : point_(point),
      runtime_(point.machine.runtime),
      source_(source),
      roster_(roster),
      port_(port),
      extrapolation_(extrapolation),
      stats_(stats),
      clocks_(clocks),
      turns_(turns) {
  add_threads(1, false);
  Thread& initial = *roster.threads.front();
  initial.group = &groups_.emplace_back(Group{.members = {{&initial}}});
  turns_.reset(1);
  ready(initial);
}

void Team::add_threads(int count, bool nested) {
  const std::int64_t cores = point_.machine.cores;
  const std::int64_t expected = std::max(count, point_.settings.threads);
  const bool spreads = !nested && (point_.settings.bind == Binding::Spread || expected > cores);
  for (int number = static_cast<int>(roster_.threads.size()); number < count; ++number) {
    Thread& thread = *roster_.threads.emplace_back(&source_.add_thread());
    thread.number = number;
    thread.core = static_cast<int>(spreads ? number * cores / expected : number % cores);
    ++extrapolation_.disturbances;
  }
  waits_at_.resize(roster_.threads.size());
  earlier_work_.resize(roster_.threads.size());
  clocks_.grow(count);
  stats_.threads.grow(count);
  stats_.thread_slots.grow(count);
  stats_.thread_accesses.grow(count);
}

bool Team::later(int a, int b) const {
  if (racing_) return std::pair(clocks_.now(a), a) > std::pair(clocks_.now(b), b);
  return std::pair(work_in_phase(a), a) > std::pair(work_in_phase(b), b);
}

void Team::ready(Thread& thread) {
  assert(thread.group != nullptr && !waits_at_[thread.number]);
  ready_.push_back(thread.number);
  std::ranges::push_heap(ready_, [&](int a, int b) { return later(a, b); });
}

bool Team::is_next(const Thread& thread) const {
  return ready_.empty() || later(ready_.front(), thread.number);
}

bool Team::is_level(const Thread& thread, std::uint64_t grain) const {
  return racing_ || ready_.empty() ||
         work_in_phase(ready_.front()) / grain >= work_in_phase(thread.number) / grain;
}

Thread& Team::next() {
  if (ready_.empty()) {
    const auto stuck =
        std::ranges::find_if(waits_at_, [](const auto& call) { return call.has_value(); });
    assert(stuck != waits_at_.end());  // Otherwise the source has lost a thread.
    throw Error(source_.locate((*stuck)->place),
                fmt::format("the threads are deadlocked: thread {} waits here, and none can go on",
                            stuck - waits_at_.begin()),
                "take nested critical sections in one order, and keep barriers out of them");
  }
  std::ranges::pop_heap(ready_, [&](int a, int b) { return later(a, b); });
  Thread& thread = *roster_.threads[ready_.back()];
  ready_.pop_back();
  roster_.alone = ready_.empty();
  return thread;
}

void Team::settle() {
  clocks_.settle();
  std::ranges::make_heap(ready_, [&](int a, int b) { return later(a, b); });
}

void Team::race() {
  if (!std::exchange(racing_, true))
    std::ranges::make_heap(ready_, [&](int a, int b) { return later(a, b); });
}

Call Team::stop_waiting(const Thread& thread) {
  assert(waits_at_[thread.number]);
  return *std::exchange(waits_at_[thread.number], std::nullopt);
}

void Team::wake(Thread& thread, double at_s, int cause) {
  clocks_.spend(thread.number, at_s - clocks_.now(thread.number), stop_waiting(thread).site, cause,
                ThreadState::Synchronizing);
  ready(thread);
}

void Team::spend_all(const Group& group, double seconds, int site, int cause, ThreadState state) {
  for (const Group::Member& member : group.members)
    clocks_.spend(member.thread->number, seconds, site, cause, state);
}

void Team::new_phase() {
  clocks_.settle();
  clocks_.restart();
  port_.memory->new_phase();
  racing_ = false;
  ++phase_;
  for (int number = 0; number < roster_.active; ++number)
    earlier_work_[number] = roster_.threads[number]->work;
}

void Team::check_size(std::int64_t size, const Call& call) const {
  if (size < 1) {
    throw Error(source_.locate(call.place), fmt::format("this region asks for {} threads", size),
                "ask for 1 or more");
  }
  if (size > point_.settings.threads) {
    limits::threads.check(static_cast<double>(size), source_.locate(call.place),
                          fmt::format("a team of {} threads", size), "ask for fewer");
  }
}

/// The workers are the idle threads with the lowest numbers.
void Team::enlist(Group& group, Thread& master, int size) {
  if (!group.nested) add_threads(size, false);
  group.members.push_back({&master});
  for (int number = 1; group.size() < size; ++number) {
    if (number == std::ssize(roster_.threads)) add_threads(number + 1, true);
    Thread& thread = *roster_.threads[number];
    if (thread.group != nullptr) continue;
    group.members.push_back({&thread});
    roster_.active = std::max(roster_.active, number + 1);
    earlier_work_[number] = thread.work;
    clocks_.start(number, clocks_.now(master.number));
    if (clocks_.routine >= 0) clocks_.cross(number, clocks_.routine, true);
  }
  const double peers = master.peers * size;
  for (int rank = 0; rank < size; ++rank) {
    Thread& thread = *group.members[rank].thread;
    thread.group = &group;
    thread.rank = rank;
    thread.peers = peers;
  }
}

Group& Team::fork(Thread& master, int size, const Call& call) {
  assert(size >= 1 && master.group != nullptr);
  const bool nested = roster_.active > 1;
  if (!nested) new_phase();
  if (nested && size > 1) {
    race();
    settle();
  }
  Group& group = groups_.emplace_back(
      Group{.outer = master.group, .outer_rank = master.rank, .nested = nested});
  enlist(group, master, size);
  nested ? turns_.grow(roster_.active) : turns_.reset(size);
  const double creation_s =
      point_.settings.pool == ThreadPool::PerLoop && size > 1 ? size * runtime_.thread_create_s : 0;
  spend_all(group, runtime_.fork_join.at(size) / 2 + creation_s, call.site, cost::ForkJoin,
            ThreadState::ForkJoin);
  for (const Group::Member& member : group.members) ready(*member.thread);
  return group;
}

void Team::disband(Group& group) {
  for (const Group::Member& member : group.members) member.thread->group = nullptr;
  Thread& master = *group.members.front().thread;
  master.group = group.outer;
  master.rank = group.outer_rank;
  master.peers /= group.size();
  groups_.remove_if([&](const Group& one) { return &one == &group; });
  ready(master);
}

void Team::recall(Thread& thread, double at_s) {
  assert(thread.group->members[thread.rank].arrived);
  thread.group->members[thread.rank].arrived = false;
  --thread.group->arrived;
  wake(thread, at_s, cost::Imbalance);
}

bool Team::arrive(Thread& thread, const Call& call, bool joins) {
  Group& group = *thread.group;
  assert(!group.members[thread.rank].arrived);
  wait(thread, call);
  group.members[thread.rank].arrived = true;
  group.members[thread.rank].joins = joins;
  const int size = group.size();
  if (++group.arrived < size) return false;
  group.arrived = 0;
  if (!group.nested || size > 1) settle();
  double last_s = 0;
  for (const Group::Member& member : group.members)
    last_s = std::max(last_s, clocks_.now(member.thread->number));
  for (Group::Member& member : group.members) {
    const Call own = stop_waiting(*member.thread);
    member.arrived = false;
    if (member.joins != joins) {
      throw Error(source_.locate((joins ? own : call).place),
                  "some threads wait at this barrier while others have left the region",
                  "let every thread of the team reach it");
    }
    const int number = member.thread->number;
    clocks_.spend(number, last_s - clocks_.now(number), call.site, cost::Imbalance,
                  ThreadState::Synchronizing);
  }
  // The threads of a crowded core must each be switched in to pass.
  const int turns = (size - 1) / point_.machine.cores / point_.machine.core.hardware_threads;
  spend_all(group, turns * runtime_.context_switch_s, call.site, cost::Oversubscription,
            ThreadState::Synchronizing);
  if (joins) {
    spend_all(group, runtime_.fork_join.at(size) / 2, call.site, cost::ForkJoin,
              ThreadState::ForkJoin);
    for (int rank = 1; rank < size; ++rank) {
      const int number = group.members[rank].thread->number;
      if (clocks_.routine >= 0) clocks_.cross(number, clocks_.routine, false);
      clocks_.leave_scopes(number);
    }
  } else {
    spend_all(group, runtime_.barrier.at(size), call.site, cost::Barrier,
              ThreadState::Synchronizing);
  }
  if (!group.nested) {
    new_phase();
    roster_.active = joins ? 1 : size;
    turns_.reset(roster_.active);
  } else if (size > 1) {
    settle();  // Before a thread is idle, or starts in another team.
  }
  if (joins) {
    disband(group);
  } else {
    for (const Group::Member& member : group.members) ready(*member.thread);
  }
  return true;
}

}  // namespace loopcast::node
