// Finds the stretches of records that repeat with their addresses moved on in even steps. Whatever
// makes them so, be it an outer loop, a guard that stays as it is, or an array's descriptor that is
// loaded again and again, such a stretch can go to the caches as one nest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace loopcast::executing {

/// What is remembered of one probe in one frame. Places count all words so far, and wrap round.
struct Recurrence {
  std::uint32_t last = 0, period = 0;
  std::uint16_t rest = 0, next_rest = 0;  ///< Chances to pass up.

  /// Its record has come at this place. Returns the words of a period that is worth a look, or 0.
  std::uint32_t note(std::uint32_t place) {
    const std::uint32_t distance = place - std::exchange(last, place);
    if (std::exchange(period, distance) != distance) return 0;
    if (rest == 0) return distance;
    --rest;
    return 0;
  }

  void judge(bool has_paid) {
    constexpr int longest_rest = 1023;
    rest = next_rest = has_paid ? next_rest / 4 : std::min(2 * next_rest + 1, longest_rest);
    if (has_paid) rest = 0;
  }
};

/// How many whole periods from `words` on, before `end`, go on as the two before them do.
inline std::int64_t count_periods(const std::uint64_t* words, const std::uint64_t* end,
                                  std::int64_t period) {
  constexpr int lanes = 8;
  const auto bend = [period](const std::uint64_t* at) {
    return at[0] - 2 * at[-period] + at[-2 * period];
  };
  const std::uint64_t* next = words;
  for (; end - next >= lanes; next += lanes) {
    std::uint64_t any = 0;
    for (int lane = 0; lane < lanes; ++lane) any |= bend(next + lane);
    if (any != 0) break;
  }
  while (next != end && bend(next) == 0) ++next;
  return (next - words) / period;
}

}  // namespace loopcast::executing
