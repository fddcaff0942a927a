// How a loop's iterations are dealt to threads.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "models/policy/policy.hpp"

namespace loopcast::policy {

/// Iterations `begin` up to `end`, counted from 0.
struct Chunk {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  bool empty() const { return begin == end; }
};

/// Divides the iterations of one parallel loop among threads. `make_schedule` or a `Controller`
/// makes it. It lives through all executions of its loop, so that an adaptive schedule can learn.
///
/// Each execution starts with `begin`. Every thread then calls `next` until it gets an empty chunk,
/// and `end` follows when all have had theirs. Calls must not overlap. Simulated threads take turns
/// anyway, and real ones go through a `Dealer`.
class Schedule {
 public:
  virtual ~Schedule() = default;

  virtual void begin(std::int64_t iterations, int threads) = 0;
  /// `previous_s` is the time that the thread's last chunk of this execution took, or 0 before its
  /// first.
  virtual Chunk next(int thread, double previous_s) = 0;
  /// Every thread has had its empty chunk.
  virtual void end(double /*elapsed_s*/) {}

  /// Whether chunks come from state that the threads share, so that handing one out costs time.
  virtual bool shared() const { return true; }
  /// Whether the schedule uses the times. If so, each chunk costs a reading of the clock, and
  /// executions may differ.
  virtual bool adaptive() const { return false; }
  /// For a schedule that selects among the others: the row of `schedule_kinds` now in use.
  virtual std::optional<Choice> selected() const { return std::nullopt; }
};

struct ScheduleKind {
  std::string_view name;
  std::string_view help;
  /// `chunk` is the user's chunk size, or 0.
  std::unique_ptr<Schedule> (*make)(std::int64_t chunk);
};

std::span<const ScheduleKind> schedule_kinds();

/// Null for an unknown name.
std::unique_ptr<Schedule> make_schedule(std::string_view name, std::int64_t chunk);

}  // namespace loopcast::policy
