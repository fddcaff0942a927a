// Critical sections, locks and contended atomic updates, which are granted in order of time.
#pragma once

#include <cstdint>
#include <list>
#include <unordered_map>

#include "sim/node/team.hpp"

namespace loopcast::node {

/// A source names each lock by any number that it likes, and the lock comes into being when it is
/// first named. Before a timed call the source lets all threads with earlier clocks catch up, so
/// that the lock goes to whichever would have come first.
class Locks {
 public:
  Locks(const Runtime& runtime, const Roster& roster, Clocks& clocks, Team& team)
      : runtime_(runtime), roster_(roster), clocks_(clocks), team_(team) {}

  /// Makes the thread ready, at once or when it has waited. An `atomic` lock stands for an update.
  void lock(Thread& thread, std::uint64_t name, bool atomic, const Call& call);
  /// Never waits, and leaves the thread running.
  bool try_lock(Thread& thread, std::uint64_t name, const Call& call);
  /// These take no time, and fail if the lock is held, or if any thread waits for it.
  bool take_untimed(std::uint64_t name) { return !std::exchange(find(name).held, true); }
  bool release_untimed(std::uint64_t name);
  void unlock(const Thread& thread, std::uint64_t name);
  /// In its last turn, of `turn_s`, the thread made so many atomic updates of one variable. It
  /// waits for as long as the variable cannot have kept up with all the threads.
  void queue_updates(const Thread& thread, std::uint64_t name, double updates, double turn_s,
                     int site);
  /// No lock stays busy beyond this time.
  void free_by(double now_s);

 private:
  struct Lock {
    bool held = false, atomic = false;
    std::uint64_t phase = 0;  ///< That of the rest.
    int last_holder = -1;
    double free_s = 0;
    std::list<Thread*> queue;
  };

  Lock& find(std::uint64_t name);
  void acquire(const Thread& thread, Lock& lock, int site);

  const Runtime& runtime_;
  const Roster& roster_;
  Clocks& clocks_;
  Team& team_;
  std::unordered_map<std::uint64_t, Lock> locks_;
};

}  // namespace loopcast::node
