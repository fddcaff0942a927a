#include "sim/execute/process/heap.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace loopcast::executing {
namespace {

constexpr std::uint64_t heap_alignment = 16;
constexpr std::uint64_t pool_bytes = 1 << 20;
/// Blocks of one size that a thread keeps for itself, whoever allocated them.
constexpr std::size_t cached_blocks = 7;
/// New pages get new addresses, and so new NUMA homes, until the caches' tags would grow.
constexpr std::uint64_t fresh_addresses = std::uint64_t{64} << 30;

/// It lies in the word before the block. A chunk is the block with that word.
struct Header {
  std::uint64_t chunk_bytes : 32;
  std::uint64_t owner : 16;
  std::uint64_t check : 16;
};

Header& header_of(std::uint64_t address) { return *pointer_to<Header>(address - sizeof(Header)); }
std::uint16_t check_of(std::uint64_t address) { return (address * 0x9e3779b97f4a7c15 >> 48) | 1; }

}  // namespace

void Heap::Ranges::add(std::uint64_t start, std::uint64_t bytes) {
  if (bytes == 0) return;
  auto next = by_start_.lower_bound(start);
  const auto absorb = [&](auto range) {
    start = std::min(start, range->first);
    bytes += range->second;
    by_size_.erase({range->second, range->first});
    return by_start_.erase(range);
  };
  if (next != by_start_.end() && next->first == start + bytes) next = absorb(next);
  if (next != by_start_.begin() && std::prev(next)->first + std::prev(next)->second == start)
    absorb(std::prev(next));
  by_start_.emplace(start, bytes);
  by_size_.emplace(bytes, start);
}

std::uint64_t Heap::Ranges::take(std::uint64_t bytes) {
  const auto fit = by_size_.lower_bound({bytes, 0});
  if (fit == by_size_.end()) return 0;
  const auto [size, start] = *fit;
  by_size_.erase(fit);
  by_start_.erase(start);
  add(start + bytes, size - bytes);
  return start;
}

std::uint64_t Heap::Ranges::take_before(std::uint64_t end) {
  auto range = by_start_.lower_bound(end);
  if (range == by_start_.begin()) return end;
  --range;
  if (range->first + range->second != end) return end;
  const auto [start, bytes] = *range;
  by_size_.erase({bytes, start});
  by_start_.erase(range);
  return start;
}

/// As glibc does, it gives a large free end of the pool back to the system.
void Heap::trim(Pool& pool) {
  pool.reached = std::max(pool.reached, pool.next);
  pool.next = free_.take_before(pool.next);
  const std::uint64_t kept = round_up(pool.next + cost::top_pad, Arena::page_size);
  const std::uint64_t end = std::min(round_up(pool.reached, Arena::page_size), pool.end);
  if (pool.reached - pool.next < trimmed_from_ || end <= kept) return;
  arena_.renew(kept, end - kept);
  pool.reached = kept;
}

Heap::Pool& Heap::pool_of(int thread) {
  if (thread >= std::ssize(pools_)) pools_.resize(thread + 1);
  return pools_[thread];
}

/// Chunks are named by the addresses of their blocks.
std::uint64_t Heap::carve(Pool& pool, std::uint64_t bytes) {
  if (const std::uint64_t reused = bytes > largest_small ? free_.take(bytes) : 0) return reused;
  if (pool.end - pool.next < bytes) {
    const std::uint64_t size = round_up(bytes + heap_alignment, pool_bytes);
    const std::uint64_t start = arena_.take(size, true);
    if (start == 0) return 0;
    if (start != pool.end) {
      free_.add(pool.next, pool.end - pool.next);
      pool.reached = pool.next = start + heap_alignment;
    }
    pool.end = start + size;
  }
  return std::exchange(pool.next, pool.next + bytes);
}

std::uint64_t Heap::map(std::uint64_t bytes, std::uint64_t alignment) {
  const std::uint64_t size = round_up(bytes + alignment + sizeof(Header), Arena::page_size);
  std::uint64_t start = arena_.size() > fresh_addresses ? unmapped_.take(size) : 0;
  if (start != 0) arena_.watch(start, size);
  if (start == 0) start = arena_.take(size, true);
  if (start == 0) return 0;
  const std::uint64_t address = round_up(start + heap_alignment, alignment);
  mapped_[address] = {start, size};
  return address;
}

std::uint64_t Heap::allocate(int thread, std::uint64_t bytes, std::uint64_t alignment,
                             bool zeroed) {
  if (std::max(bytes, alignment) >> 47 != 0) return 0;
  alignment = std::max(alignment, heap_alignment);
  const std::uint64_t size =
      std::max(round_up(bytes + sizeof(Header), heap_alignment), 2 * heap_alignment);
  if (size + alignment >= mapped_from_) return map(bytes, alignment);
  Pool& pool = pool_of(thread);
  std::uint64_t address = 0;
  if (size <= largest_small) {
    std::vector<std::uint64_t>& spare = pool.small[size / heap_alignment];
    if (!spare.empty() && spare.back() % alignment == 0) {
      address = spare.back();
      spare.pop_back();
    }
  }
  if (address == 0) {
    const std::uint64_t slack = alignment - heap_alignment;
    const std::uint64_t start = carve(pool, size + slack);
    if (start == 0) return 0;
    address = round_up(start, alignment);
    free_.add(start, address - start);
    free_.add(address + size, start + slack - address);
  }
  header_of(address) = {static_cast<std::uint32_t>(size), static_cast<std::uint16_t>(thread),
                        check_of(address)};
  if (zeroed) std::memset(pointer_to(address), 0, bytes);
  return address;
}

std::uint64_t Heap::capacity(std::uint64_t address) const {
  if (const auto own = mapped_.find(address); own != mapped_.end())
    return own->second.first + own->second.second - address;
  if (address % heap_alignment != 0 || address - Arena::base - heap_alignment >= arena_.size())
    return 0;
  const Header& header = header_of(address);
  return header.check == check_of(address) ? header.chunk_bytes - sizeof(Header) : 0;
}

void Heap::release(int thread, std::uint64_t address) {
  if (const auto own = mapped_.extract(address)) {
    const auto [start, size] = own.mapped();
    arena_.release(start, size);
    unmapped_.add(start, size);
    if (size <= cost::highest_mapped_from && size + 2 * heap_alignment > mapped_from_) {
      mapped_from_ = size + 2 * heap_alignment;
      trimmed_from_ = 2 * mapped_from_;
    }
    return;
  }
  Header& header = header_of(address);
  header.check = 0;
  if (header.chunk_bytes > largest_small) {
    free_.add(address, header.chunk_bytes);
    return trim(pool_of(static_cast<int>(header.owner)));
  }
  const std::size_t index = header.chunk_bytes / heap_alignment;
  const bool has_room = pool_of(thread).small[index].size() < cached_blocks;
  pool_of(has_room ? thread : static_cast<int>(header.owner)).small[index].push_back(address);
}

}  // namespace loopcast::executing
