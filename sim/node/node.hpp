// One node of the machine, running whatever a source of work gives it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.hpp"
#include "sim/node/locks.hpp"
#include "sim/node/worksharing.hpp"

namespace loopcast::node {

/// A source makes one node for a run, and lends it a roster, a memory port and an `Extrapolation`,
/// which must outlive it. The node begins with the initial thread ready, and with caches that count
/// nothing. The source calls `start` where the timed part begins. For each turn it takes a thread
/// from `team`, calls `begin_turn`, lets the thread count and access memory, and calls `end_turn`.
/// Between turns it makes the thread's OpenMP calls on `team`, `worksharing` and `locks`. At the
/// end it calls `catch_up`, and then `result`.
class Node {
 public:
  /// Without `several_cores` there is no coherence, and one NUMA domain. Without `use_engine`,
  /// bandwidth is shared by formula, and SimGrid is left alone.
  Node(const Point& point, Source& source, Roster& roster, MemoryPort& port,
       Extrapolation& extrapolation, bool several_cores, bool use_engine);

  /// Makes room for the sites, counters, slots and scopes that the source has added.
  void grow();
  /// Forgets all time and counts so far. With `caches`, accesses go through cold ones from now on.
  void start(bool caches);
  /// Addresses below `end` may be used in the turn. Unless it is `traced`, it passes by the caches.
  void begin_turn(const Thread& thread, Activity& activity, std::uint64_t end, bool traced = true);
  /// Times the turn, in which the thread did so much work.
  const Segment& end_turn(Thread& thread, Activity& activity, std::uint64_t work);
  /// Puts the time so far into the statistics. The threads must all be at one time, as they are
  /// after a barrier, or else the first thread's time counts.
  void catch_up();

  /// See `cost::MemorySystem::effort`.
  std::uint64_t effort() const { return earlier_effort_ + (memory_ ? memory_->effort() : 0); }
  const Machine& machine() const { return point_.machine; }
  /// `name` is one of `cost::cause_names`, or one of at most eight others.
  int cause_named(std::string_view name);
  Result result();

 private:
  Statistics empty_stats() const;

  const Point& point_;
  Source& source_;
  Roster& roster_;
  MemoryPort& port_;
  Extrapolation& extrapolation_;
  bool several_cores_;
  bool in_turn_ = false;
  std::vector<std::string> causes_;
  Waivers waivers_;

 public:
  cost::Homes homes;
  Statistics stats;
  Meter meter;
  Clocks clocks;
  Turns turns;
  Team team;
  Worksharing worksharing;
  Locks locks;

 private:
  std::unique_ptr<cost::MemorySystem> untimed_, memory_;
  std::uint64_t earlier_effort_ = 0;  ///< Of the caches that `start` has replaced.
};

}  // namespace loopcast::node
