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

/// One object serves one loop, through all its executions. Calls must not overlap.
class Schedule {
 public:
  virtual ~Schedule() = default;

  virtual void begin(std::int64_t iterations, int threads) = 0;
  /// `previous_s` is what the thread's last chunk of this execution took, 0 before its first. A
  /// thread asks until it gets an empty chunk.
  virtual Chunk next(int thread, double previous_s) = 0;
  /// Every thread has had its empty chunk.
  virtual void end(double /*elapsed_s*/) {}

  /// Chunks come from state that the threads share, so each costs a hand-out.
  virtual bool shared() const { return true; }
  /// It reads the times, so each chunk costs a clock reading and executions differ.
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
