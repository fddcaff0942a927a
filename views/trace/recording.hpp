// A run's timeline, kept on disk in whole nanoseconds and played back in a format's order.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/timeline.hpp"
#include "views/trace/spool.hpp"

namespace loopcast::trace {

struct Message {
  int from = 0, to = 0;
  std::int64_t sent_ns = 0, received_ns = 0;
  std::int64_t bytes = 0;
  std::int64_t number = 0;  ///< Unique in the run.
};

/// One thread's states have length and do not overlap, and each scope that is entered is left.
struct Event {
  Record::Kind kind = Record::Kind::State;
  int thread = 0;
  std::int64_t time_ns = 0;
  std::int64_t end_ns = 0;                ///< State.
  ThreadState state = ThreadState::Idle;  ///< State.
  int scope = 0;                          ///< Enter, Leave.
  std::span<const std::uint64_t> misses;  ///< Misses: of the state that ends at `time_ns`.
  std::string_view text;                  ///< Decision.
  Message message;                        ///< Send, Receive.
};

/// Stores a run's timeline until a trace can be written. `open_trace` makes one, and a backend
/// fills it as it would any `Timeline`. `end` closes the scopes that are still open. The format's
/// writer then calls `play` once, and gets the events sorted in the order that it asked for.
///
/// Formats need the run's length, or one thread after another, so none can be written before the
/// run ends. That is why `advance` does nothing.
class Recording : public Timeline {
 public:
  Recording(const std::string& trace_path, Order order, SpoolLimits limits);

  void begin(const TimelineHeader& header) override;
  void state(int thread, double begin_s, double end_s, ThreadState state,
             std::span<const std::uint64_t> misses) override;
  void enter(int thread, double time_s, int scope) override;
  void leave(int thread, double time_s, int scope) override;
  void decision(int thread, double time_s, const std::string& text) override;
  void message(int from, int to, double sent_s, double received_s, std::uint64_t bytes) override;
  void advance(double /*time_s*/) override {}
  void end(double time_s) override;

  const TimelineHeader& header() const { return header_; }
  std::int64_t duration_ns() const { return duration_ns_; }
  /// The spans and texts of an event are valid only during the call of `take`.
  void play(const std::function<void(const Event&)>& take);

 private:
  struct Thread {
    std::int64_t state_end_ns = 0;
    std::int64_t scope_time_ns = 0;
    std::vector<int> open_scopes;
  };

  std::int64_t nanoseconds(double time_s);

  std::string trace_path_;
  TimelineHeader header_;
  Spool spool_;
  ScratchFile texts_;
  std::vector<Thread> threads_;
  std::int64_t duration_ns_ = 0;
  std::int64_t messages_ = 0;
  bool has_ended_ = false;
};

}  // namespace loopcast::trace
