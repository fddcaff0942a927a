// The neighbouring sets that a block falls into, kept together: one list, in order of use, of
// blocks and the lines of each that are held. A set is what the list holds at one place. Streaming
// through a block then costs a few operations on bit masks, rather than a search for each line.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "models/cache/run.hpp"

namespace loopcast::cost {

class Band {
 public:
  static constexpr int most_ways = 24;

  struct Item {
    std::uint64_t block;
    Lines lines, dirty;  ///< Only lines that are held can be dirty.

    bool operator==(const Item&) const = default;
  };

  struct Found {
    Lines lines = 0, dirty = 0;
  };

  /// It starts empty.
  Band(int ways, Lines all) { reset(ways, all); }

  /// Whether there is room for another item. A list that is too scattered has none.
  bool make_room() { return top_ < capacity || compact(); }

  void prefetch_index(std::uint64_t hash) const {
    __builtin_prefetch(&live_);
    __builtin_prefetch(&where_[hash & (capacity - 1)]);
  }

  /// Those that an access to the block is likely to need.
  void prefetch_items(std::uint64_t block) const {
    const std::uint64_t last = std::uint64_t{1} << (capacity - 1);
    const std::uint64_t found = where_[block >> hash_shift_ & (capacity - 1)] & live_;
    __builtin_prefetch(&items_[std::countr_zero((found != 0 ? found : live_) | last)]);
    __builtin_prefetch(&items_[top_ & (capacity - 1)]);
  }

  /// Takes out those of the lines that are held. Their ways must be refilled or `vacate`d.
  Found pull(std::uint64_t block, Lines lines) {
    Found found;
    for_each_item(block, [&](Item& item, std::uint64_t bit) {
      found.lines |= item.lines & lines;
      found.dirty |= item.dirty & lines;
      item.lines &= ~lines;
      item.dirty &= ~lines;
      live_ ^= item.lines == 0 ? bit : 0;
    });
    return found;
  }

  /// Returns those that are held.
  Lines make_dirty(std::uint64_t block, Lines lines) {
    Lines held = 0;
    for_each_item(block, [&](Item& item, std::uint64_t /*bit*/) {
      held |= item.lines & lines;
      item.dirty |= item.lines & lines;
    });
    return held;
  }

  /// Returns those that were dirty.
  Lines make_clean(std::uint64_t block, Lines lines) {
    Lines dirty = 0;
    for_each_item(block, [&](Item& item, std::uint64_t /*bit*/) {
      dirty |= item.dirty & lines;
      item.dirty &= ~lines;
    });
    return dirty;
  }

  /// Gets a way at each of these places, and calls `evicted(item)` with what had to go.
  template <class Evicted>
  void evict(Lines places, Evicted&& evicted) {
    if ((places & vacant_[0]) != 0) places = occupy(places);
    for (std::uint64_t left = live_; places != 0; left &= left - 1) {
      Item& oldest = items_[std::countr_zero(left)];
      const Lines going = oldest.lines & places;
      evicted(Item{oldest.block, going, oldest.dirty & places});
      oldest.lines ^= going;
      oldest.dirty &= ~going;
      live_ ^= oldest.lines == 0 ? left & -left : 0;
      places ^= going;
    }
  }

  /// Makes these the most recently used lines. There must be room.
  void push(const Item& item) {
    if (top_ > 0 && items_[top_ - 1].block == item.block) {
      items_[top_ - 1].lines |= item.lines;
      items_[top_ - 1].dirty |= item.dirty;
    } else {
      where_[item.block >> hash_shift_ & (capacity - 1)] |= std::uint64_t{1} << top_;
      items_[top_++] = item;
    }
    live_ |= std::uint64_t{1} << (top_ - 1);
  }

  void vacate(Lines places);

  /// Appends the items, the oldest first.
  void list(std::vector<Item>& out) const;
  /// Takes over `places` sets in `Stage`'s form. Fails if they are too scattered.
  template <class Entry>
  bool gather(const Entry* sets, int pitch, int ways, int place_bits);
  /// Blocks of one band differ by multiples of the number of bands.
  void set_bands(std::uint64_t bands) { hash_shift_ = std::countr_zero(bands); }

 private:
  static constexpr unsigned capacity = 64;
  static constexpr unsigned most_live = 56;

  template <class Visit>
  void for_each_item(std::uint64_t block, Visit&& visit) {
    for (std::uint64_t left = where_[block >> hash_shift_ & (capacity - 1)] & live_; left != 0;
         left &= left - 1) {
      Item& item = items_[std::countr_zero(left)];
      if (item.block == block) visit(item, left & -left);
    }
  }

  void reset(int ways, Lines all);
  bool compact();
  /// Returns the places that have no vacant way.
  Lines occupy(Lines places);

  std::uint64_t live_ = 0;  ///< The items that hold lines.
  unsigned top_ = 0;
  int hash_shift_ = 0;
  std::array<Lines, most_ways + 1> vacant_{};    ///< The places with more than so many vacant ways.
  std::array<std::uint64_t, capacity> where_{};  ///< Items, by a hash of their block.
  std::array<Item, capacity> items_;
};

/// Writes `items`, the oldest first, as sets in `Stage`'s form.
template <class Entry>
void scatter(std::span<const Band::Item> items, Entry* sets, int pitch, int place_bits);

}  // namespace loopcast::cost
