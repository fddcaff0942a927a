// What a loop's counter steers, which tells whether a few iterations can stand for all.
#pragma once

#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::skeleton {

/// Whether the counter steers nothing but addresses and both ends of inner loops, through sums,
/// products, minima and maxima. Its iterations are then alike, or change smoothly.
bool moves_tiles(const Node& loop);

/// So many iterations, such as the red and the black, can be taken for one.
inline constexpr int longest_short_period = 8;

/// A loop is irregular if its counter decides a branch, or reaches a bound or an address through
/// data or a choice. Any one iteration may then do far more than its neighbours. It is piecewise if
/// all such choices compare values that are linear in the counter.
enum class Regularity { Regular, Piecewise, Irregular };

/// For a loop that hands out chunks, their bounds stand for the counter.
Regularity regularity_of(const Skeleton& skeleton, const Node& loop);

/// See `Loop::plain`.
bool is_plain(const Node& loop);

}  // namespace loopcast::skeleton
