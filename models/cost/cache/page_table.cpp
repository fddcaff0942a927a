#include "models/cost/cache/page_table.hpp"

#include <algorithm>

namespace loopcast::cost {

int PageTable::place(Block& block, std::uint64_t index, int toucher) {
  if (!block.mixed) {
    block.mixed = std::make_unique<Mixed>();
    effort_ += sizeof(Mixed);
  }
  const auto home = static_cast<std::uint16_t>(toucher + 1);
  (*block.mixed)[index] = home;
  ++placed_;
  if (++block.placed == kPages && std::ranges::count(*block.mixed, home) == kPages) {
    block.mixed.reset();
    block.home = home;
  }
  return toucher;
}

void PageTable::touch(std::uint64_t first, std::uint64_t last, int toucher) {
  for (std::uint64_t page = first; page <= last;) {
    Block& block = blocks_[page / kPages];
    const std::uint64_t end = std::min(last + 1, (page / kPages + 1) * kPages);
    ++effort_;
    if (block.placed == 0 && end - page == kPages) {
      block = {.home = static_cast<std::uint16_t>(toucher + 1), .placed = kPages};
      placed_ += kPages;
    }
    for (; page < end && block.placed < kPages; ++page) {
      if (!block.mixed || (*block.mixed)[page % kPages] == 0) place(block, page % kPages, toucher);
    }
    page = end;
  }
}

}  // namespace loopcast::cost
