// The NUMA domain of each page, in as few bits as the domains near it need, whatever the order in
// which pages are touched. A block of pages that all have one domain takes a single entry.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace loopcast::cost {

class PageTable {
 public:
  /// The page's domain, which becomes `toucher` if it has none yet.
  int touch(std::uint64_t page, int toucher) {
    ++effort_;
    Recent& recent = recent_[page * 0x9e3779b97f4a7c15 >> (64 - recent_bits)];
    if (recent.page != page) recent = {page, look_up(page, toucher)};
    return recent.domain;
  }
  /// Touches all pages from `first` to `last`.
  void touch(std::uint64_t first, std::uint64_t last, int toucher);

  std::uint64_t placed() const { return placed_; }
  /// Grows by 1 for each look-up.
  std::uint64_t effort() const { return effort_; }

 private:
  static constexpr std::uint64_t pages = 4096;
  static constexpr std::uint64_t word_bits = 64;
  static constexpr int recent_bits = 8;

  struct Recent {
    std::uint64_t page = ~std::uint64_t{0};
    int domain = 0;
  };

  /// Domains are stored plus 1, so that 0 is none.
  struct Block {
    /// For each 64 pages, `bits` words: the first has the lowest bit of each page's domain.
    std::vector<std::uint64_t> words;
    int bits = 0;
    int home = 0;  ///< Of all its pages, if there are no `bits`.
    std::uint64_t placed = 0;

    int home_of(std::uint64_t page) const {
      int found = home;
      for (int bit = 0; bit < bits; ++bit)
        found |= static_cast<int>(words[page / word_bits * bits + bit] >> page % word_bits & 1)
                 << bit;
      return found;
    }
    void widen(int wanted);
    void place(std::uint64_t first, std::uint64_t end, int new_home);
  };

  int look_up(std::uint64_t page, int toucher);

  std::vector<Block> blocks_;
  std::array<Recent, 1 << recent_bits> recent_;
  std::uint64_t placed_ = 0, effort_ = 0;
};

}  // namespace loopcast::cost
