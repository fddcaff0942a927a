// Runs an executed program's threads in turns, and has each turn timed.
#pragma once

#include <atomic>
#include <deque>
#include <set>

#include "sim/execute/process/subnormals.hpp"
#include "sim/execute/runtime/followers.hpp"
#include "sim/execute/runtime/page_faults.hpp"
#include "sim/execute/runtime/run_ahead.hpp"
#include "sim/execute/runtime/thread.hpp"
#include "sim/execute/trace/call_tree.hpp"
#include "sim/execute/trace/tracer.hpp"
#include "sim/node/cache_sampler.hpp"
#include "sim/node/listeners.hpp"

namespace loopcast::executing {

inline probes::Control& control() { return *pointer_to<probes::Control>(probes::control_address); }

/// Decides which thread of an executed program runs, and owns the simulated node that times it. A
/// *turn* is what the manual calls a time slice. The `Execution` owns the scheduler, and `run` is
/// called once. It returns when something calls `stop`.
///
/// There is no loop here that runs the threads. Each is a fiber, which calls the scheduler when its
/// budget of work runs out or it needs the runtime, and which switches straight to the next thread.
///
/// The current thread is either in a turn or *paused*. `resume` starts a turn, and the program's
/// own code runs only then. `pause` ends the turn and has it timed. The thread's clock is up to
/// date only while it is paused, and only then may another thread run.
class Scheduler {
  const Point& point_;
  const Listeners& listeners_;
  Arena& arena_;
  void (*body_)();

 public:
  /// Each thread's fiber starts with `body`.
  Scheduler(const Point& point, std::span<const Point> following, const Listeners& listeners,
            Arena& arena, void (*body)());

  node::Roster roster;
  node::MemoryPort port;
  node::Extrapolation extrapolation;  ///< Executed work is never skipped.
  std::deque<Thread> threads;
  CallTree tree;
  node::Node node;
  node::CacheSampler sampler;
  Followers followers;
  std::function<void(const Thread&, const node::Segment&)>
      on_turn;  ///< Is told of each, once timed.
  /// Variables of the program's libraries that each thread has for itself.
  std::vector<std::span<char>> library_locals;
  std::set<int> subnormal_sites;  ///< Those that took longest in a turn that met such numbers.
  /// Once a signal handler sets this, the run ends with the turn, at that place.
  std::atomic<bool> must_stop = false;
  Location stopped_at;

  /// On the host's own stack: runs the program until it calls `stop`.
  void run();
  [[noreturn]] void stop();

  Thread& current() { return *current_; }
  /// The current thread's time since the program began, as of its last pause.
  double now() const { return node.stats.clock_s + node.clocks.now(current_->number); }

  /// Does something of the current thread's on every machine, as `act(node, thread)`.
  template <class Act>
  void on_each_node(Act&& act) {
    act(node, static_cast<node::Thread&>(*current_));
    followers.mirror(*current_, act);
  }
  /// Addresses may now go up to the arena's new end.
  void extend();

  /// The probes call this, as `__loopcast_tick`, when the turn's budget is spent or the buffer of
  /// records is full.
  void tick();
  /// Simulates the accesses that have been recorded so far. This must come before an array is added
  /// or removed.
  void drain();
  /// Looks for first touches now, before pages go back to the system.
  void note_pages() { early_faults_s_ += place_pages(long_turn); }
  void pause();
  /// Begins a turn if it is paused. Either way, the thread may now count in this frame.
  void resume(Frame& frame);
  bool paused() const { return paused_; }
  /// Pauses until every thread with an earlier clock has caught up, as before taking a lock.
  /// Followers can go on only if it `hardly_matters` which thread comes first.
  void await_order(bool hardly_matters = false);
  /// Returns the usual cost of a runtime call at this site, if the thread may skip `await_order`
  /// and just be charged that. Now and then this still lets the other threads catch up.
  std::optional<double> run_ahead(int site);
  /// Runs a call that has to be made in order, and learns from it.
  template <class Body>
  void in_order(int site, bool hardly_matters, Body&& body) {
    const auto work = static_cast<std::uint64_t>(paused_ ? 0 : first_budget_ - control().budget);
    const bool tells = !sampler.peeks();
    await_order(hardly_matters);
    const double before_s = node.clocks.now(current_->number);
    body();
    if (tells)
      run_ahead_.observe(kind_of_call(site), before_s, work,
                         node.clocks.now(current_->number) - before_s);
  }
  /// Switches to the next thread. The current one must be paused, or alone, and ready or waiting.
  void block();
  /// Waits until something that the thread watches has changed.
  void spin(const node::Call& call);

 private:
  static constexpr std::uint64_t long_turn = 1 << 20;

  struct Updates {
    int site = 0;
    std::uint64_t address = 0, count = 0;
  };

  int kind_of_call(int site) const;
  node::Thread& add_thread();
  void yield(Frame& frame);
  void walk_in_turns(PendingLoop& loop);
  /// Gives the time for the pages that were touched for the first time.
  double place_pages(std::uint64_t work);
  void charge(node::Node& on, node::Thread& thread, const node::Segment& turn, double faults_s,
              std::optional<double> subnormals);
  void wake_spinners();
  void report(std::uint64_t work);

  Tracer tracer_;
  RunAhead run_ahead_;
  Subnormals subnormals_;
  PageFaults page_faults_{point_.machine.memory};
  Fiber host_;
  Thread* current_;

  std::vector<std::uint64_t> records_;
  bool paused_ = true, traced_ = false, is_in_window_ = false;
  cost::MemorySystem* memory_ = nullptr;  ///< Where the accesses of this turn go, if it is traced.
  std::uint64_t taken_effort_ = 0;
  std::int64_t first_budget_ = 0;
  double early_faults_s_ = 0;
  std::vector<Updates> updates_;
  std::vector<Thread*> spinners_;
  std::uint64_t all_work_ = 0, next_report_ = 0;
  std::uint64_t searched_size_ = 0, vain_searches_ = 0, unsearched_turns_ = 0;
};

}  // namespace loopcast::executing
