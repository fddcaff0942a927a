// What a run tells its listeners as it goes. Trace writers implement this.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace loopcast {

enum class ThreadState {
  Idle,
  Running,
  Synchronizing,
  ForkJoin,
  Exchanging,  ///< A rank sends or receives.
  Awaiting,    ///< It waits for a message.
};

/// An instrumented routine or loop.
struct Scope {
  enum class Kind { Routine, SerialLoop, ParallelLoop };

  Kind kind = Kind::Routine;
  std::string name;
  std::string file;
  int line = 0;
};

struct TimelineHeader {
  int threads = 1;
  std::vector<Scope> scopes;
  std::vector<std::string> counters;  ///< Cache names; empty where misses are not known.
  bool ranks = false;                 ///< Each of the threads is a process of its own.
};

/// Receives what each thread of a run does over time. Whoever wants a trace or a report makes one,
/// and passes it to a backend in `Listeners`.
///
/// The backend calls `begin` first and `end` last, and reports events in between. Each thread's
/// events come in time order and its scopes nest, but the events of different threads may be mixed
/// in any way. A run that fails may never call `end`. Arguments are valid only during the call.
///
/// A thread is idle wherever it has no state. Workers enter the master's innermost routine for the
/// length of a parallel region.
class Timeline {
 public:
  virtual ~Timeline() = default;

  virtual void begin(const TimelineHeader& header) = 0;
  /// `misses` has the interval's misses for each of `TimelineHeader::counters`, or is empty.
  virtual void state(int thread, double begin_s, double end_s, ThreadState state,
                     std::span<const std::uint64_t> misses) = 0;
  virtual void enter(int thread, double time_s, int scope) = 0;
  virtual void leave(int thread, double time_s, int scope) = 0;
  /// An adaptive policy chose something.
  virtual void decision(int thread, double time_s, const std::string& text) = 0;
  /// Rank `from` sent a message at `sent_s`, and rank `to` had it at `received_s`.
  virtual void message(int /*from*/, int /*to*/, double /*sent_s*/, double /*received_s*/,
                       std::uint64_t /*bytes*/) {}
  /// Nothing that starts before `time_s` is still to come, on any thread.
  virtual void advance(double time_s) = 0;
  virtual void end(double time_s) = 0;
};

}  // namespace loopcast
