// What the directory keeps of the blocks that it has no room for: which cores may have lines in
// each large region, and which lines were written in this phase.
#pragma once

#include <cstdint>
#include <vector>

#include "models/cache/cache.hpp"

namespace loopcast::cost {

class Overflow {
 public:
  /// A bit for each core, modulo 64. Regions that are far apart may share an entry.
  struct Region {
    std::uint64_t holders = 0;
    std::uint64_t writers = 0;  ///< Those whose lines may be dirty.
  };

  /// The same lines of the blocks from `first` up to `end`.
  struct Stretch {
    std::uint64_t first = 0, end = 0;
    Lines lines = 0;
  };

  bool in_use() const { return !regions_.empty(); }
  const Region& region_of(std::uint64_t block) const { return regions_[index_of(block)]; }
  void add_writer(std::uint64_t block, int core);
  /// Looks through each core's caches. A core that holds nothing of a region is no writer either.
  void find_holders(const std::vector<std::vector<Cache*>>& paths, const Blocks& units);

  Lines written(std::uint64_t block) const;
  /// Each stretch is one block.
  void add_written(std::vector<Stretch> blocks);
  void new_phase() { written_.clear(); }

 private:
  static constexpr int block_bits = 10;
  static constexpr int index_bits = 18;

  static std::size_t index_of(std::uint64_t block) {
    const std::uint64_t region = block >> block_bits;
    return (region ^ region >> index_bits) & ((std::size_t{1} << index_bits) - 1);
  }

  std::vector<Region> regions_;
  std::vector<Stretch> written_;  ///< In order, and apart.
};

}  // namespace loopcast::cost
