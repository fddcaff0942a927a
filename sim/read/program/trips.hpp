// How often a counted loop goes round.
#pragma once

#include <cstdint>

#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::reading {

inline constexpr std::int64_t fewest_walked_trips = 3;
/// A longer loop is walked in pieces, so that progress can be shown.
inline constexpr std::int64_t most_walked_trips = 1 << 24;

bool goes_on(const skeleton::Loop& loop, std::int64_t counter, std::int64_t limit);
/// -1 if it does not end, or not in any time that matters.
std::int64_t trips_of(const skeleton::Loop& loop, std::int64_t first, std::int64_t limit,
                      std::int64_t step);

}  // namespace loopcast::reading
