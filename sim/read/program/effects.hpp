// The steps that are neither arithmetic nor accesses: allocation, random numbers, OpenMP's queries.
#pragma once

#include <array>
#include <cstdlib>

#include "sim/read/program/process.hpp"

namespace loopcast::reading {

/// 1 in the `share` of cases, evenly spread, and starting with the likelier outcome.
inline std::int64_t take_chance(std::int64_t share, std::int64_t& count) {
  count += share;
  const std::int64_t holds =
      count >= (2 * share < skeleton::certain ? skeleton::certain : 1) ? 1 : 0;
  count -= holds * skeleton::certain;
  return holds;
}

/// What an effect gives for operand `a`, if it would change nothing.
std::optional<std::int64_t> foretell(const skeleton::Step& step, std::int64_t a,
                                     const Process& process, const Thread& thread);

class Effects {
 public:
  explicit Effects(Process& process);
  Effects(const Effects&) = delete;
  Effects& operator=(const Effects&) = delete;

  void perform(const Instruction& instruction, Thread& thread);
  /// Lets the rest of the team see what the thread wrote to shared scalars.
  void flush(Thread& thread);

 private:
  std::int64_t create(const skeleton::Step& step, std::int64_t bytes);
  std::int64_t random(skeleton::RandomKind kind);

  Process& process_;
  // The C library's own generators, so that a native run sees the same numbers.
  std::array<std::int32_t, 32> table_{};
  random_data rand_{};
  drand48_data rand48_{};
};

}  // namespace loopcast::reading
