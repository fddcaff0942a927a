// The allocator of an executed program. It spaces blocks as glibc does, and gives each thread small
// blocks from memory of its own, so that the caches see the neighbours that a real run would have.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <vector>

#include "models/memory/paging.hpp"
#include "sim/execute/process/arena.hpp"

namespace loopcast::executing {

class Heap {
 public:
  explicit Heap(Arena& arena) : arena_(arena) {}

  /// 0 if there is no room. `alignment` is a power of two.
  std::uint64_t allocate(int thread, std::uint64_t bytes, std::uint64_t alignment, bool zeroed);
  /// What the block can hold; 0 if there is no live block at this address.
  std::uint64_t capacity(std::uint64_t address) const;
  /// The block must be live.
  void release(int thread, std::uint64_t address);

 private:
  static constexpr std::uint64_t largest_small = 1040;
  static constexpr std::size_t small_sizes = largest_small / 16 + 1;

  struct Pool {
    std::uint64_t next = 0, end = 0;  ///< What it has not yet given out.
    std::uint64_t reached = 0;        ///< The highest `next` since it was last trimmed.
    std::array<std::vector<std::uint64_t>, small_sizes> small;  ///< Free blocks, by size.
  };

  /// Free ranges, which merge with their neighbours.
  class Ranges {
   public:
    void add(std::uint64_t start, std::uint64_t bytes);
    /// From the smallest that is large enough; 0 if there is none.
    std::uint64_t take(std::uint64_t bytes);
    /// The one that ends at this address, if any. Gives where it starts.
    std::uint64_t take_before(std::uint64_t end);

   private:
    std::map<std::uint64_t, std::uint64_t> by_start_;
    std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_;
  };

  Pool& pool_of(int thread);
  std::uint64_t carve(Pool& pool, std::uint64_t bytes);
  void trim(Pool& pool);
  std::uint64_t map(std::uint64_t bytes, std::uint64_t alignment);

  Arena& arena_;
  std::deque<Pool> pools_;
  Ranges free_, unmapped_;
  /// From this size, a block has pages of its own. As in glibc, it rises as such blocks are freed.
  std::uint64_t mapped_from_ = cost::first_mapped_from;
  std::uint64_t trimmed_from_ = mapped_from_;  ///< It rises too, to twice that.
  std::map<std::uint64_t, std::pair<std::uint64_t, std::uint64_t>> mapped_;  ///< Pages, by block.
};

}  // namespace loopcast::executing
