#include "models/cache/overflow.hpp"

#include <algorithm>
#include <map>

namespace loopcast::cost {

void Overflow::add_writer(std::uint64_t block, int core) {
  regions_.resize(std::size_t{1} << index_bits);
  regions_[index_of(block)].writers |= std::uint64_t{1} << core % 64;
}

void Overflow::find_holders(const std::vector<std::vector<Cache*>>& paths, const Blocks& units) {
  regions_.resize(std::size_t{1} << index_bits);
  for (Region& region : regions_) region.holders = 0;
  std::map<const Cache*, std::uint64_t> users;
  for (std::size_t core = 0; core < paths.size(); ++core) {
    for (const Cache* cache : paths[core]) users[cache] |= std::uint64_t{1} << core % 64;
  }
  std::vector<std::uint64_t> held;
  for (const auto& [cache, cores] : users) {
    held.clear();
    cache->list_blocks(units, held);
    for (const std::uint64_t block : held) regions_[index_of(block)].holders |= cores;
  }
  for (Region& region : regions_) region.writers &= region.holders;
}

Lines Overflow::written(std::uint64_t block) const {
  const auto stretch = std::ranges::upper_bound(written_, block, {}, &Stretch::end);
  return stretch != written_.end() && stretch->first <= block ? stretch->lines : 0;
}

void Overflow::add_written(std::vector<Stretch> blocks) {
  std::ranges::sort(blocks, {}, &Stretch::first);
  std::vector<Stretch> merged;
  const auto append = [&](const Stretch& next) {
    if (next.first == next.end) return;
    if (!merged.empty() && merged.back().end == next.first && merged.back().lines == next.lines) {
      merged.back().end = next.end;
    } else {
      merged.push_back(next);
    }
  };
  auto old = written_.begin();
  for (Stretch block : blocks) {
    for (; old != written_.end() && old->end <= block.first; ++old) append(*old);
    if (old != written_.end() && old->first <= block.first) {
      append({old->first, block.first, old->lines});
      block.lines |= old->lines;
      old->first = block.end;
    }
    append(block);
  }
  std::for_each(old, written_.end(), append);
  written_ = std::move(merged);
}

}  // namespace loopcast::cost
