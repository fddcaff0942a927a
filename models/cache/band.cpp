#include "models/cache/band.hpp"

#include <algorithm>

#include "models/cache/stage.hpp"

namespace loopcast::cost {

void Band::reset(int ways, Lines all) {
  live_ = top_ = 0;
  where_.fill(0);
  vacant_.fill(0);
  std::fill_n(vacant_.begin(), ways, all);
}

/// Once the list is long, an item joins an older one of its block if none between shares a place.
bool Band::compact() {
  const bool joins = count_of(live_) > capacity / 2;
  where_.fill(0);
  top_ = 0;
  for (std::uint64_t left = live_; left != 0; left &= left - 1) {
    const Item item = items_[std::countr_zero(left)];
    std::uint64_t& where = where_[item.block >> hash_shift_ & (capacity - 1)];
    if (joins && where != 0) {
      const unsigned kin = std::bit_width(where) - 1;
      Lines between = 0;
      for (unsigned at = kin + 1; at < top_; ++at) between |= items_[at].lines;
      if (items_[kin].block == item.block && (between & item.lines) == 0) {
        items_[kin].lines |= item.lines;
        items_[kin].dirty |= item.dirty;
        continue;
      }
    }
    where |= std::uint64_t{1} << top_;
    items_[top_++] = item;
  }
  live_ = top_ == capacity ? ~std::uint64_t{0} : (std::uint64_t{1} << top_) - 1;
  return top_ <= most_live;
}

Lines Band::occupy(Lines places) {
  const Lines full = places & ~vacant_[0];
  for (int count = 0; (vacant_[count] & places) != 0; ++count)
    vacant_[count] &= vacant_[count + 1] | ~places;
  return full;
}

void Band::vacate(Lines places) {
  for (int count = 0; places != 0; ++count) {
    const Lines already = vacant_[count] & places;
    vacant_[count] |= places;
    places = already;
  }
}

void Band::list(std::vector<Item>& out) const {
  for (std::uint64_t left = live_; left != 0; left &= left - 1)
    out.push_back(items_[std::countr_zero(left)]);
}

/// The next item is the oldest line of the fullest set, with that block's lines in all other sets
/// where they are the oldest.
template <class Entry>
bool Band::gather(const Entry* sets, int pitch, int ways, int place_bits) {
  constexpr unsigned most_gathered = most_live - 8;
  const int places = 1 << place_bits;
  reset(0, 0);
  std::array<int, 64> left{};
  for (int place = 0; place < places; ++place) {
    const Entry* const set = sets + static_cast<std::ptrdiff_t>(place) * pitch;
    left[place] = static_cast<int>(std::find(set, set + ways, empty_entry<Entry>) - set);
    for (int count = 0; count < ways - left[place]; ++count) vacant_[count] |= Lines{1} << place;
  }
  const auto oldest = [&](std::ptrdiff_t place) { return sets[place * pitch + left[place] - 1]; };
  while (top_ < most_gathered) {
    const auto fullest = std::max_element(left.begin(), left.begin() + places) - left.begin();
    if (left[fullest] == 0) return true;
    Item item{std::uint64_t{oldest(fullest)} >> 1, 0, 0};
    for (int place = 0; place < places; ++place) {
      if (left[place] == 0 || oldest(place) >> 1 != item.block) continue;
      item.lines |= Lines{1} << place;
      item.dirty |= Lines{oldest(place) & 1} << place;
      --left[place];
    }
    push(item);
  }
  return false;
}

template <class Entry>
void scatter(std::span<const Band::Item> items, Entry* sets, int pitch, int place_bits) {
  std::fill_n(sets, pitch << place_bits, empty_entry<Entry>);
  std::array<int, 64> used{};
  for (std::size_t at = items.size(); at-- > 0;) {
    const Band::Item& item = items[at];
    for (Lines left = item.lines; left != 0; left &= left - 1) {
      const int place = std::countr_zero(left);
      sets[place * pitch + used[place]++] =
          static_cast<Entry>(item.block << 1 | (item.dirty >> place & 1));
    }
  }
}

template bool Band::gather(const std::uint32_t*, int, int, int);
template bool Band::gather(const std::uint64_t*, int, int, int);
template void scatter(std::span<const Band::Item>, std::uint32_t*, int, int);
template void scatter(std::span<const Band::Item>, std::uint64_t*, int, int);

}  // namespace loopcast::cost
