// What fresh memory costs, and when glibc's allocator gives blocks back to the system.
#pragma once

#include <algorithm>
#include <cstdint>

#include "platforms/machine.hpp"

namespace loopcast::cost {

/// From this size a block has pages of its own, until such a block is freed. The threshold then
/// rises to that block's size, as far as `highest_mapped_from`.
inline constexpr std::uint64_t first_mapped_from = 128 << 10, highest_mapped_from = 32 << 20;
/// The free end of the heap is given back once it is twice the threshold, but for so much.
inline constexpr std::uint64_t top_pad = 128 << 10;

inline bool has_page_faults(const Memory& memory) {
  return memory.page_fault_s > 0 || (memory.huge_page_bytes > 0 && memory.huge_page_fault_s > 0);
}

/// Huge pages cover all of a block but its ends, which come to one huge page on average.
inline double huge_share(const Memory& memory, std::uint64_t block_bytes) {
  if (memory.huge_page_bytes == 0 || block_bytes <= memory.huge_page_bytes) return 0;
  return 1 - static_cast<double>(memory.huge_page_bytes) / static_cast<double>(block_bytes);
}

/// For the first touch of each byte of a block.
inline double fault_byte_s(const Memory& memory, std::uint64_t block_bytes) {
  const double huge = huge_share(memory, block_bytes);
  return (1 - huge) * memory.page_fault_s / static_cast<double>(memory.page_bytes) +
         huge * memory.huge_page_fault_s / static_cast<double>(memory.large_page_bytes());
}

}  // namespace loopcast::cost
