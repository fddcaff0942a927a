// How accesses move through memory, and which of them a prefetcher follows.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace loopcast::cost {

/// How a reference goes from one line to the next, which decides what its misses cost.
enum class Pattern {
  Sequential,
  Strided,  ///< It leaps, so when one of its accesses misses, its neighbours do too.
  Piled,    ///< It leaps by whole ways of the first cache, and so stays in one set.
  Scattered,
  Chained,      ///< Each address waits for the last miss.
  Nontemporal,  ///< Its stores pass by the caches.
};

/// Counts what one site does to one array in one pattern.
struct Slot {
  int site = 0;
  int array = 0;
  Pattern pattern = Pattern::Sequential;
  bool writes_in_place = false;  ///< The site keeps reading and writing one element.
  /// Of a `Piled` slot, if it serves several machines: the largest power of two that divides its
  /// stride.
  std::int64_t pile_bytes = 0;
  double update_cycles =
      0;  ///< From one update of an element that data pick to the next of the same.
  /// The source keeps writing one element, but the compiler stores it only when the loop ends.
  bool is_held_in_register = false;
};

inline bool has_long_stride(Pattern pattern) {
  return pattern == Pattern::Strided || pattern == Pattern::Piled;
}

/// It goes by distances, which it rounds to lines, so that a loop counts alike wherever it lies.
struct Prefetcher {
  /// It follows steps of up to `reach` lines, once they have crossed `training` lines.
  Prefetcher(std::int64_t reach, std::int64_t training, std::int64_t line_bytes)
      : near_bytes(reach * line_bytes + line_bytes / 2),
        training_bytes(training * line_bytes - line_bytes / 2) {}

  bool is_near(std::int64_t leap) const { return std::abs(leap) <= near_bytes; }
  bool is_trained(std::int64_t distance) const { return std::abs(distance) >= training_bytes; }
  /// Whether it follows a loop's stream, which starts a `leap` from where its reference last was.
  bool follows(std::int64_t stride, std::int64_t trips, std::int64_t leap) const {
    return is_near(stride) && (is_trained(stride * (trips - 1)) || is_near(leap));
  }

  std::int64_t near_bytes, training_bytes;
};

/// Whether a stride keeps to one set of a cache whose ways have so many bytes; 0 for a single set.
inline bool is_piled(std::int64_t stride, std::int64_t way_bytes) {
  return way_bytes > 0 && std::abs(stride) >= way_bytes && stride % way_bytes == 0;
}

}  // namespace loopcast::cost
