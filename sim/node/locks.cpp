#include "sim/node/locks.hpp"

#include <algorithm>

namespace loopcast::node {

Locks::Lock& Locks::find(std::uint64_t name) {
  Lock& lock = locks_[name];
  if (lock.phase != team_.phase()) lock = {.held = lock.held, .phase = team_.phase()};
  return lock;
}

/// A lock's line comes from its last holder, and no one else can have it meanwhile.
void Locks::acquire(const Thread& thread, Lock& lock, int site) {
  const ThreadCurve& curve = lock.atomic ? runtime_.atomic : runtime_.lock;
  const double waiting_s =
      roster_.active > 1 ? std::max(lock.free_s - clocks_.now(thread.number), 0.0) : 0;
  const bool moves = lock.last_holder >= 0 && lock.last_holder != thread.number;
  clocks_.spend(thread.number, waiting_s + curve.at(moves ? roster_.active : 1), site, cost::Locks,
                ThreadState::Synchronizing);
  lock.held = true;
  lock.last_holder = thread.number;
}

void Locks::lock(Thread& thread, std::uint64_t name, bool atomic, const Call& call) {
  Lock& wanted = find(name);
  wanted.atomic = atomic;
  if (wanted.held) {
    wanted.queue.push_back(&thread);
    return team_.wait(thread, call);
  }
  acquire(thread, wanted, call.site);
  team_.ready(thread);
}

bool Locks::try_lock(Thread& thread, std::uint64_t name, const Call& call) {
  Lock& wanted = find(name);
  if (wanted.held) {
    clocks_.spend(thread.number, runtime_.lock.at(roster_.active), call.site, cost::Locks,
                  ThreadState::Synchronizing);
    return false;
  }
  acquire(thread, wanted, call.site);
  return true;
}

bool Locks::release_untimed(std::uint64_t name) {
  Lock& lock = find(name);
  return !(lock.held = !lock.queue.empty());
}

void Locks::unlock(const Thread& thread, std::uint64_t name) {
  Lock& lock = find(name);
  lock.held = false;
  lock.free_s = clocks_.now(thread.number);
  if (lock.queue.empty()) return;
  Thread& first = *lock.queue.front();
  lock.queue.pop_front();
  acquire(first, lock, team_.stop_waiting(first).site);
  team_.ready(first);
}

void Locks::queue_updates(const Thread& thread, std::uint64_t name, double updates, double turn_s,
                          int site) {
  Lock& lock = find(name);
  const double now_s = clocks_.now(thread.number);
  const double began_s = now_s - turn_s;
  const bool contended =
      lock.last_holder >= 0 && lock.last_holder != thread.number && lock.free_s > began_s - turn_s;
  lock.last_holder = thread.number;
  lock.free_s =
      std::max(lock.free_s, began_s) + updates * runtime_.atomic.at(contended ? roster_.active : 1);
  clocks_.spend(thread.number, lock.free_s - now_s, site, cost::Locks, ThreadState::Synchronizing);
}

void Locks::free_by(double now_s) {
  for (auto& [name, lock] : locks_) lock.free_s = std::min(lock.free_s, now_s);
}

}  // namespace loopcast::node
