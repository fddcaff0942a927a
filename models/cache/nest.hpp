// Loops within loops, whose addresses all move in even steps, as one description.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "models/cache/request.hpp"

namespace loopcast::cost {

inline constexpr int most_nest_levels = 8;
/// One number for each level of loops, from the outermost.
using ByLevel = std::array<std::int64_t, most_nest_levels>;

struct NestItem;
/// Accesses and loops in the order in which they run. Each loop is followed by its body.
using Nest = std::span<const NestItem>;

struct NestItem {
  // Of a loop.
  std::int64_t trips = 0;
  int size = 0;   ///< The items of its body.
  int level = 0;  ///< It is above those of the loops around it.

  // Of an access.
  std::uint64_t address = 0;  ///< In the first iteration of every loop.
  Request tag = 0;
  ByLevel strides{};

  bool is_loop() const { return trips > 0; }
  Nest body() const { return {this + 1, static_cast<std::size_t>(size)}; }
  /// Loops from the level `depth` on are in their first iterations.
  std::uint64_t address_at(const ByLevel& iterations, int depth = most_nest_levels) const {
    std::uint64_t moved = address;
    for (int at = 0; at < depth; ++at)
      moved += static_cast<std::uint64_t>(strides[at]) * iterations[at];
    return moved;
  }
};

/// Calls `visit` with each item that is in none of the nest's own loops.
template <class Visit>
void for_each_outermost(Nest nest, Visit&& visit) {
  for (std::size_t at = 0; at < nest.size(); at += 1 + nest[at].size) visit(nest[at]);
}

/// Calls `visit` with each access, and with the trips of the nest's loops around it; 1 at other
/// levels.
template <class Visit>
void for_each_access(Nest nest, Visit&& visit, ByLevel trips = {1, 1, 1, 1, 1, 1, 1, 1}) {
  for_each_outermost(nest, [&](const NestItem& item) {
    if (!item.is_loop()) return visit(item, trips);
    ByLevel inside = trips;
    inside[item.level] = item.trips;
    for_each_access(item.body(), visit, inside);
  });
}

}  // namespace loopcast::cost
