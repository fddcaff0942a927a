// The NUMA domain of each page. A block of pages that all have one domain takes a single entry.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "models/cost/cache/sparse_table.hpp"

namespace loopcast::cost {

class PageTable {
 public:
  /// The page's domain, which becomes `toucher` if it has none yet.
  int touch(std::uint64_t page, int toucher) {
    Block& block = blocks_[page / kPages];
    ++effort_;
    const int home = block.mixed ? (*block.mixed)[page % kPages] : block.home;
    return home != 0 ? home - 1 : place(block, page % kPages, toucher);
  }
  /// Likewise, for all from `first` to `last`.
  void touch(std::uint64_t first, std::uint64_t last, int toucher);

  std::uint64_t placed() const { return placed_; }
  /// Grows by 1 for a look-up, and by 1 for each byte of a block that has pages of several kinds.
  std::uint64_t effort() const { return effort_; }

 private:
  static constexpr std::uint64_t kPages = 128;
  using Mixed = std::array<std::uint16_t, kPages>;

  /// Domains are stored plus 1, so that 0 is none.
  struct Block {
    std::unique_ptr<Mixed> mixed;
    std::uint16_t home = 0;  ///< Of all its pages, unless it is `mixed`.
    std::uint16_t placed = 0;
  };

  int place(Block& block, std::uint64_t index, int toucher);

  SparseTable<Block> blocks_;
  std::uint64_t placed_ = 0, effort_ = 0;
};

}  // namespace loopcast::cost
