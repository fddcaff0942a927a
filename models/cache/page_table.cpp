#include "models/cache/page_table.hpp"

#include <algorithm>
#include <bit>

#include "models/cache/run.hpp"

namespace loopcast::cost {

void PageTable::Block::widen(int wanted) {
  if (wanted <= bits) return;
  std::vector<std::uint64_t> wider(pages / word_bits * wanted);
  for (std::size_t at = 0; at < words.size(); ++at)
    wider[at / bits * wanted + at % bits] = words[at];
  words = std::move(wider);
  bits = wanted;
}

void PageTable::Block::place(std::uint64_t first, std::uint64_t end, int new_home) {
  constexpr std::uint64_t all_bits = ~std::uint64_t{0};
  const auto pattern = [&](std::size_t bit) { return (new_home >> bit & 1) != 0 ? all_bits : 0; };
  widen(static_cast<int>(std::bit_width(static_cast<unsigned>(new_home))));
  for (std::uint64_t page = first; page < end; page += word_bits - page % word_bits) {
    std::uint64_t* const own = &words[page / word_bits * bits];
    std::uint64_t homeless = all_bits >> (word_bits - std::min(end - page, word_bits))
                                             << page % word_bits;
    for (int bit = 0; bit < bits; ++bit) homeless &= ~own[bit];
    for (int bit = 0; bit < bits; ++bit) own[bit] |= homeless & pattern(bit);
    placed += count_of(homeless);
  }
  if (placed < pages) return;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] != pattern(at % bits)) return;
  }
  *this = {.home = new_home, .placed = pages};
}

int PageTable::look_up(std::uint64_t page, int toucher) {
  if (page / pages < blocks_.size()) {
    if (const int home = blocks_[page / pages].home_of(page % pages); home != 0) return home - 1;
  }
  touch(page, page, toucher);
  return toucher;
}

void PageTable::touch(std::uint64_t first, std::uint64_t last, int toucher) {
  if (last / pages >= blocks_.size()) blocks_.resize(last / pages + 1);
  for (std::uint64_t page = first; page <= last; page += pages - page % pages) {
    Block& block = blocks_[page / pages];
    const std::uint64_t end = std::min(page % pages + (last + 1 - page), pages);
    const std::uint64_t before = block.placed;
    ++effort_;
    if (before == 0 && end - page % pages == pages) {
      block = {.home = toucher + 1, .placed = pages};
    } else if (before < pages) {
      block.place(page % pages, end, toucher + 1);
    }
    placed_ += block.placed - before;
  }
}

}  // namespace loopcast::cost
