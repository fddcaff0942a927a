// How addresses fall into the sets of a cache or a TLB.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "models/cache/request.hpp"

namespace loopcast::cost {

/// For a positive number. Unlike `std::has_single_bit`, it never calls the runtime library.
constexpr bool is_power_of_two(std::int64_t number) { return (number & (number - 1)) == 0; }

class Geometry {
 public:
  Geometry(std::int64_t line_bytes, std::int64_t set_count, int way_count)
      : line(line_bytes), sets(set_count), way_bytes(line_bytes * set_count), ways(way_count) {}

  /// Where in a way a distance of `bytes`, of either sign, leads.
  std::int64_t wrap(std::int64_t bytes) const {
    if (is_power_of_two(way_bytes)) return bytes & (way_bytes - 1);
    return (bytes % way_bytes + way_bytes) % way_bytes;
  }

  /// For how many iterations from `address`, that one included, a moving stream stays in its line.
  std::int64_t stay(std::uint64_t address, std::int64_t stride) const {
    const auto offset = static_cast<std::int64_t>(address & (line - 1));
    const auto room = static_cast<std::uint64_t>(stride > 0 ? line - 1 - offset : offset);
    const auto size = static_cast<std::uint64_t>(std::abs(stride));
    return static_cast<std::int64_t>(
               is_power_of_two(std::abs(stride)) ? room >> std::countr_zero(size) : room / size) +
           1;
  }

  /// Accesses of a moving stream that are fewer iterations apart never take two lines of one set.
  std::int64_t gap(std::int64_t stride) {
    const std::int64_t size = std::abs(stride);
    auto& [known, found] = gaps_[static_cast<std::uint64_t>(size) % gaps_.size()];
    if (known == size) return found;
    known = size;
    for (found = (way_bytes - line) / size + 1; found < longest_gap; ++found) {
      const std::int64_t offset = wrap(found * size);
      if (offset < line || offset > way_bytes - line) break;
    }
    return found;
  }

  const std::int64_t line, sets, way_bytes;
  const int ways;

 private:
  static constexpr std::int64_t longest_gap = 256;

  std::array<std::array<std::int64_t, 2>, 31> gaps_{};
};

/// Whether an earlier stream touches the same addresses as `streams[index]`.
inline bool is_duplicate(std::span<const Stream> streams, std::size_t index) {
  for (std::size_t other = 0; other < index; ++other) {
    if (streams[other].address == streams[index].address &&
        streams[other].stride == streams[index].stride)
      return true;
  }
  return false;
}

}  // namespace loopcast::cost
