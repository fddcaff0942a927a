#include "models/cache/directory.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

namespace loopcast::cost {
namespace {

std::uint64_t bit_of(int core) { return std::uint64_t{1} << (core % 64); }

}  // namespace

/// Eight neighbours stay together.
inline std::size_t Directory::first_place(std::uint64_t number) const {
  return (number + ((number >> 3) * 0x9e3779b97f4a7c15 >> 32)) & (blocks_.size() - 1);
}

/// Where the block is, or else would go.
inline std::size_t Directory::place_of(std::uint64_t number) const {
  const std::size_t mask = blocks_.size() - 1;
  std::size_t at = first_place(number);
  while (blocks_[at].key != number + 1 && blocks_[at].key != 0) at = (at + 9) & mask;
  return at;
}

inline Directory::Block& Directory::find(std::uint64_t number) {
  if (2 * used_ >= blocks_.size()) [[unlikely]]
    grow();
  Block& block = blocks_[place_of(number)];
  if (block.key == 0) {
    block.key = number + 1;
    ++used_;
    if (overflow_.in_use()) {
      block.sharers = overflow_.region_of(number).holders;
      block.shared = block.sharers != 0 ? units_.all() : 0;
    }
  }
  return block;
}

void Directory::grow() {
  const std::vector<Block> old = std::exchange(blocks_, std::vector<Block>(2 * blocks_.size()));
  for (const Block& block : old) {
    if (block.key != 0) blocks_[place_of(block.key - 1)] = block;
  }
}

void Directory::forget_absent() {
  constexpr std::uint64_t lines_for_each_block =
      4;  // Bounds what the search costs for each new one.
  std::set<const Cache*> caches;
  for (const auto& path : paths_) caches.insert(path.begin(), path.end());
  const std::vector<Block> old = std::exchange(blocks_, std::vector<Block>(blocks_.size()));
  const std::vector<Claim> claims = std::exchange(claims_, std::vector<Claim>(1));
  used_ = 0;
  std::uint64_t lines = 0;
  std::vector<std::uint64_t> held;
  for (const Cache* cache : caches) {
    held.clear();
    cache->list_blocks(units_, held);
    for (const std::uint64_t number : held) find(number);
    lines += cache->lines();
  }
  for (Block block : old) {
    if (block.key == 0) continue;
    const bool is_held = blocks_[place_of(block.key - 1)].key != 0;
    if (!is_held && (block.phase != phase_ || block.written == 0)) continue;
    for (std::uint32_t next = std::exchange(block.first.next, 0); is_held && next != 0;
         next = claims[next].next) {
      claims_.push_back(claims[next]);
      claims_.back().next =
          std::exchange(block.first.next, static_cast<std::uint32_t>(claims_.size() - 1));
    }
    find(block.key - 1) = block;
  }
  tidy_at_ = std::min<std::size_t>(2 * used_ + lines / lines_for_each_block, most_blocks);
}

void Directory::spill() {
  std::vector<Overflow::Stretch> written;
  for (Block& entry : blocks_) {
    if (entry.key == 0) continue;
    const Block block = std::exchange(entry, {});
    if (block.phase == phase_) written.push_back({block.key - 1, block.key, block.written});
    if (block.lodged != 0) overflow_.add_writer(block.key - 1, block.lodger);
    for (const Claim* claim = &block.first;; claim = &claims_[claim->next]) {
      if (claim->dirty != 0) overflow_.add_writer(block.key - 1, claim->core);
      if (claim->next == 0) break;
    }
  }
  overflow_.add_written(std::move(written));
  overflow_.find_holders(paths_, units_);
  claims_.resize(1);
  used_ = 0;
  tidy_at_ = most_blocks;
}

Lines Directory::snoop(std::uint64_t number, Lines lines, int other, int core, bool remove) {
  Lines acted = 0;
  const auto& theirs = paths_[other];
  for (std::size_t level = 0; level < theirs.size() && theirs[level] != paths_[core][level];
       ++level)
    acted |= theirs[level]->snoop(units_, number, lines, remove);
  return acted;
}

template <class Visit>
Directory::Claim& Directory::visit_claims(Block& block, Lines lines, int core, Visit&& visit) {
  Claim& first = block.first;
  if (first.core == core && (first.next == 0 || (lines & ~first.alone) == 0)) return first;
  Claim* own = nullptr;
  Claim* spent = nullptr;
  for (Claim* claim = &block.first;; claim = &claims_[claim->next]) {
    if (claim->core == core) {
      own = claim;
    } else {
      visit(*claim);
      if (spent == nullptr && (claim->alone | claim->dirty) == 0) spent = claim;
    }
    if (claim->next == 0) break;
  }
  if (own == nullptr) own = spent;
  if (own == nullptr) {
    own = &claims_.emplace_back(Claim{.next = first.next});
    first.next = static_cast<std::uint32_t>(claims_.size() - 1);
  }
  own->core = core;
  std::swap(own->next, first.next);  // The two change places, but their links stay.
  std::swap(*own, first);
  return first;
}

/// A cache that the two have in common may keep the lines dirty, for a third core to find.
inline void Directory::note_cleaned(Block& block, Claim& other, Lines lines, int core) {
  const auto& theirs = paths_[other.core];
  if (theirs.back() == paths_[core].back()) {
    const std::size_t levels = theirs.size();
    if (levels < 2 || theirs[levels - 2] == paths_[core][levels - 2] ||
        (block.lodged != 0 && paths_[block.lodger].back() != theirs.back()))
      return;
    block.lodger = other.core;
    block.lodged |= other.dirty & lines;
  }
  other.dirty &= ~lines;
}

Lines Directory::fetch(std::uint64_t number, Lines lines, int core, bool to_own) {
  Block& block = find(number);
  Lines served = 0;
  if ((block.lodged & lines) != 0 && paths_[block.lodger].back() != paths_[core].back()) {
    served = paths_[block.lodger].back()->snoop(units_, number, block.lodged & lines, false);
    block.lodged &= ~lines;
  }
  if ((lines & block.claimed) == 0) {
    if (to_own) return served;
    // Where many read and none writes, another claim would only make the list longer.
    if ((lines & ~block.shared) == 0 || (block.first.next != 0 && block.phase != phase_)) {
      block.shared |= lines;
      block.sharers |= bit_of(core);
      return served;
    }
  }
  const Lines read = to_own ? 0 : lines;
  Lines still_dirty = 0;
  Claim& own = visit_claims(block, lines, core, [&](Claim& other) {
    if ((other.alone & read) != 0) block.sharers |= bit_of(other.core);
    block.shared |= other.alone & read;
    other.alone &= ~read;
    if ((other.dirty & lines) == 0) return;
    served |= snoop(number, other.dirty & lines, other.core, core, false);
    note_cleaned(block, other, lines, core);
    still_dirty |= other.dirty;
  });
  if ((block.shared & read) != 0) block.sharers |= bit_of(core);
  own.alone |= read & ~block.shared;
  block.claimed = (block.claimed & ~read) | own.alone | own.dirty | still_dirty;
  return served;
}

inline Lines Directory::fetch_anywhere(std::uint64_t number, Lines lines, int core, bool to_own) {
  Lines served = fetch(number, lines, core, to_own);
  if (!overflow_.in_use()) return served;
  for (std::uint64_t mask = overflow_.region_of(number).writers; mask != 0; mask &= mask - 1) {
    for (int other = std::countr_zero(mask); other < std::ssize(paths_); other += 64)
      served |= snoop(number, lines, other, core, false);
  }
  return served;
}

inline Lines Directory::remove_shared(const Block& block, Lines lines, int core) {
  Lines held = 0;
  const auto& own = paths_[core];
  Cache* const* searched = own.data();  // Neighbours have their last caches in common.
  for (std::uint64_t mask = block.sharers; mask != 0; mask &= mask - 1) {
    for (int other = std::countr_zero(mask); other < std::ssize(paths_); other += 64) {
      const auto& theirs = paths_[other];
      for (std::size_t level = 0;
           level < theirs.size() && theirs[level] != own[level] && theirs[level] != searched[level];
           ++level)
        held |= theirs[level]->snoop(units_, block.key - 1, lines, true);
      if (!theirs.empty()) searched = theirs.data();
    }
  }
  return held;
}

void Directory::own(std::uint64_t number, Lines lines, int core, std::uint64_t* counters) {
  Block& block = find(number);
  Lines invalidated = 0;
  Claim& own = visit_claims(block, lines, core, [&](Claim& other) {
    if ((other.alone & lines) != 0)
      invalidated |= snoop(number, other.alone & lines, other.core, core, true);
    other.alone &= ~lines;
    other.dirty &= ~lines;
  });
  own.alone |= lines;
  own.dirty |= lines;
  block.claimed |= lines;
  block.lodged &= ~lines;
  if (const Lines shared = block.shared & lines; shared != 0) {
    invalidated |= remove_shared(block, shared, core);
    block.shared ^= shared;
    if (block.shared == 0) block.sharers = 0;
  }
  if (block.phase != phase_) block.written = 0;
  if (invalidated != 0) {
    requests_ += count_of(invalidated);
    counters[Invalidations] += count_of(invalidated);
    counters[FalseSharing] += count_of(invalidated & (block.written | overflow_.written(number)));
  }
  block.written |= lines;
  block.phase = phase_;
}

std::span<Request> Directory::take(std::span<Request> requests, int core, const Tally& tally) {
  constexpr std::size_t lookahead = 8;
  const bool is_large = std::span(blocks_).size_bytes() > host_cache_bytes;
  const auto claims = [](Request request) { return (request & kind_mask) == own_kind; };
  auto claim = std::ranges::find_if(requests, claims);
  std::size_t kept = 0;
  for (auto next = requests.begin(); next != requests.end(); ++next) {
    Request request = *next;
    if (is_large && static_cast<std::size_t>(requests.end() - next) > lookahead) {
      const Block& block = blocks_[first_place(units_.number_of(next[lookahead]))];
      __builtin_prefetch(&block.key);
      __builtin_prefetch(&block.lodged);
    }
    if (claim == next) claim = std::find_if(next + 1, requests.end(), claims);
    const Request kind = request & kind_mask;
    const std::uint64_t number = units_.number_of(request);
    const Lines line = units_.run_of(request).lines;
    const bool to_own =
        claim != requests.end() && (*claim ^ request) >> (address_shift + units_.line_shift) == 0;
    if (kind == read_kind && fetch_anywhere(number, line, core, to_own) != 0) {
      ++requests_;
      ++tally.of(request)[Transfers];
      request |= transfer_kind;
    }
    if (kind == write_kind || kind == own_kind) own(number, line, core, tally.of(request));
    if (kind != own_kind) requests[kept++] = request;
  }
  return requests.first(kept);
}

void Directory::take(std::span<const Run> runs, RunList& out, int core, const Tally& tally) {
  const auto claims = [](const Run& run) { return (run.request & kind_mask) == own_kind; };
  auto claim = std::ranges::find_if(runs, claims);
  for (auto next = runs.begin(); next != runs.end(); ++next) {
    Run run = *next;
    const Request kind = run.request & kind_mask;
    const std::uint64_t number = units_.number_of(run.request);
    if (kind == own_kind) {
      own(number, run.lines, core, tally.of(run.request));
      claim = std::find_if(next + 1, runs.end(), claims);
      continue;
    }
    const bool to_own = claim != runs.end() && units_.number_of(claim->request) == number &&
                        (run.lines & ~claim->lines) == 0;
    if (const Lines served =
            kind == read_kind ? fetch_anywhere(number, run.lines, core, to_own) : 0;
        served != 0) {
      requests_ += count_of(served);
      tally.of(run.request)[Transfers] += count_of(served);
      out.push({run.request | transfer_kind, served});
      run.lines ^= served;
    }
    if (run.lines != 0) out.push(run);
  }
}

}  // namespace loopcast::cost
