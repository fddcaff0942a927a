// Teams, barriers and locks. Worksharing is in worksharing.cpp.
#include "sim/exec/team.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/limits.hpp"
#include "sim/experiment/settings.hpp"

namespace loopcast::exec {

using skeleton::Signal;

Team::Team(const Point& point, State& state, Books& books, Clocks& clocks, Effects& effects,
           int domains)
    : point_(point),
      runtime_(point.machine.runtime),
      state_(state),
      books_(books),
      clocks_(clocks),
      effects_(effects),
      domains_(domains),
      locks_(state.skeleton.locks.size()) {
  add_threads(1);
  ready(state.threads.front());
}

void Team::add_threads(int count) {
  const Code& code = state_.code;
  const std::int64_t cores = point_.machine.cores;
  const std::int64_t expected = std::max(count, point_.settings.threads);
  const bool spreads = point_.settings.bind == Binding::Spread || expected > cores;
  for (int number = static_cast<int>(state_.threads.size()); number < count; ++number) {
    Thread& thread = state_.threads.emplace_back();
    thread.number = number;
    thread.core = spreads ? static_cast<int>(number * cores / expected) : number;
    thread.registers = code.registers;
    thread.counters.resize(code.counters);
    thread.slots.resize(code.slots.size() * state_.slot_width);
    thread.domain_bytes.resize(2 * static_cast<std::size_t>(domains_));
    thread.is_touched.resize(code.sites.size());
    ++state_.events;
  }
  members_.resize(state_.threads.size());
  clocks_.grow(count);
  books_.threads.grow(count);
  books_.thread_slots.grow(count);
  books_.thread_accesses.grow(count);
}

bool Team::later(int a, int b) const {
  if (racing_) return std::pair(clocks_.now(a), a) > std::pair(clocks_.now(b), b);
  return std::pair(work_in_phase(a), a) > std::pair(work_in_phase(b), b);
}

void Team::ready(Thread& thread) {
  if (thread.parked) return;
  ready_.push_back(thread.number);
  std::ranges::push_heap(ready_, [&](int a, int b) { return later(a, b); });
}

Thread& Team::next() {
  if (ready_.empty()) {
    const auto stuck = std::ranges::find_if(
        members_, [](const Member& member) { return member.waits_at != nullptr; });
    throw Error(state_.program.locate(stuck->waits_at->node->position),
                fmt::format("the threads are deadlocked: thread {} waits here, and none can go on",
                            stuck - members_.begin()),
                "take nested critical sections in one order, and keep barriers out of them");
  }
  std::ranges::pop_heap(ready_, [&](int a, int b) { return later(a, b); });
  Thread& thread = state_.threads[ready_.back()];
  ready_.pop_back();
  state_.alone = ready_.empty();
  return thread;
}

void Team::settle() {
  clocks_.settle();
  std::ranges::make_heap(ready_, [&](int a, int b) { return later(a, b); });
}

void Team::set_clock(int thread, double now_s) {
  clocks_.set(thread, now_s);
  for (Lock& lock : locks_) lock.free_s = std::min(lock.free_s, now_s);
}

void Team::race() {
  if (!std::exchange(racing_, true))
    std::ranges::make_heap(ready_, [&](int a, int b) { return later(a, b); });
}

void Team::spend_all(double seconds, int site, int cause, ThreadState state) {
  for (int thread = 0; thread < state_.team; ++thread)
    clocks_.spend(thread, seconds, site, cause, state);
}

void Team::new_phase() {
  clocks_.settle();
  clocks_.restart();
  state_.memory->new_phase();
  racing_ = false;
  for (int number = 0; number < state_.team; ++number)
    members_[number].earlier_work = state_.threads[number].work;
  for (Lock& lock : locks_) lock = {.held = lock.held};
}

int Team::team_size(const SignalCode& signal) const {
  const auto& r = state_.threads.front().registers;
  std::int64_t size = signal.a >= 0 ? r[signal.a] : state_.max_threads;
  for (const SignalCode* inner = &signal; inner->node->signal != Signal::Join; ++inner) {
    const auto own = point_.settings.loops.find(inner->node->charged_loop);
    if (own != point_.settings.loops.end() && own->second.threads) size = *own->second.threads;
  }
  if (size < 1) {
    throw Error(state_.program.locate(signal.node->position),
                fmt::format("this region asks for {} threads", size), "ask for 1 or more");
  }
  if (size > point_.settings.threads) {
    limits::threads.check(static_cast<double>(size), state_.program.locate(signal.node->position),
                          fmt::format("a team of {} threads", size), "ask for fewer");
  }
  return r[signal.b] != 0 ? static_cast<int>(size) : 1;
}

void Team::fork(const SignalCode& signal) {
  const int size = team_size(signal);
  new_phase();
  add_threads(size);
  state_.team = size;
  const Thread& master = state_.threads.front();
  for (int number = 0; number < size; ++number) {
    Thread& thread = state_.threads[number];
    members_[number] = {.earlier_work = thread.work};
    thread.next = master.next;
    for (const int shared : signal.registers) thread.registers[shared] = master.registers[shared];
    if (number > 0 && clocks_.routine >= 0) clocks_.cross(number, clocks_.routine, true);
  }
  singles_ = 0;
  const double creation_s =
      point_.settings.pool == ThreadPool::PerLoop && size > 1 ? size * runtime_.thread_create_s : 0;
  spend_all(runtime_.fork_join.at(size) / 2 + creation_s, signal.site, cost::ForkJoin,
            ThreadState::ForkJoin);
  for (int number = 0; number < size; ++number) ready(state_.threads[number]);
}

bool Team::arrive(Thread& thread, const SignalCode& signal) {
  effects_.flush(thread);
  members_[thread.number].waits_at = &signal;
  if (++arrived_ < state_.team) return false;
  arrived_ = 0;
  const int size = state_.team;
  const bool joins = signal.node->signal == Signal::Join;
  clocks_.settle();
  double last_s = 0;
  for (int number = 0; number < size; ++number) last_s = std::max(last_s, clocks_.now(number));
  for (int number = 0; number < size; ++number) {
    const SignalCode& own = *std::exchange(members_[number].waits_at, nullptr);
    if ((own.node->signal == Signal::Join) != joins) {
      throw Error(state_.program.locate((joins ? own : signal).node->position),
                  "some threads wait at this barrier while others have left the region",
                  "let every thread of the team reach it");
    }
    clocks_.spend(number, last_s - clocks_.now(number), signal.site, cost::Imbalance,
                  ThreadState::Synchronizing);
  }
  // The threads of a crowded core must each be switched in to pass.
  const int turns = (size - 1) / point_.machine.cores;
  spend_all(turns * runtime_.context_switch_s, signal.site, cost::Oversubscription,
            ThreadState::Synchronizing);
  if (joins) {
    spend_all(runtime_.fork_join.at(size) / 2, signal.site, cost::ForkJoin, ThreadState::ForkJoin);
    for (int number = 1; number < size && clocks_.routine >= 0; ++number)
      clocks_.cross(number, clocks_.routine, false);
  } else {
    spend_all(runtime_.barrier.at(size), signal.site, cost::Barrier, ThreadState::Synchronizing);
  }
  new_phase();
  if (joins) state_.team = 1;
  for (int number = 0; number < state_.team; ++number) ready(state_.threads[number]);
  return true;
}

/// A lock's line comes from its last holder, and no one else can have it meanwhile.
void Team::acquire(Thread& thread, const SignalCode& signal) {
  Lock& lock = locks_[signal.node->detail];
  const ThreadCurve& curve =
      state_.skeleton.locks[signal.node->detail].atomic ? runtime_.atomic : runtime_.lock;
  const double waiting_s =
      state_.team > 1 ? std::max(lock.free_s - clocks_.now(thread.number), 0.0) : 0;
  const bool moves = lock.last_holder >= 0 && lock.last_holder != thread.number;
  clocks_.spend(thread.number, waiting_s + curve.at(moves ? state_.team : 1), signal.site,
                cost::Locks, ThreadState::Synchronizing);
  lock.held = true;
  lock.last_holder = thread.number;
  members_[thread.number].waits_at = nullptr;
  ready(thread);
}

void Team::lock(Thread& thread, const SignalCode& signal) {
  Lock& wanted = locks_[signal.node->detail];
  if (!wanted.held) return acquire(thread, signal);
  wanted.queue.push_back(thread.number);
  members_[thread.number].waits_at = &signal;
}

void Team::unlock(Thread& thread, const SignalCode& signal) {
  effects_.flush(thread);
  Lock& lock = locks_[signal.node->detail];
  lock.held = false;
  lock.free_s = clocks_.now(thread.number);
  if (lock.queue.empty()) return;
  const int first = lock.queue.front();
  lock.queue.pop_front();
  acquire(state_.threads[first], *members_[first].waits_at);
}

void Team::reduce(Thread& thread, const SignalCode& signal) {
  clocks_.spend(thread.number, signal.node->detail * runtime_.reduction.at(state_.team),
                signal.site, cost::Barrier, ThreadState::Synchronizing);
}

void Team::single(Thread& thread, const SignalCode& signal) {
  const bool first = ++members_[thread.number].singles > singles_;
  singles_ += first ? 1 : 0;
  thread.registers[signal.a] = first ? 1 : 0;
  clocks_.spend(thread.number, runtime_.atomic.at(state_.team), signal.site, cost::Scheduling,
                ThreadState::ForkJoin);
}

}  // namespace loopcast::exec
