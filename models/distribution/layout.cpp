#include "models/distribution/layout.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace loopcast::distribution {

Axis Axis::dealt(Index extent, Index block, Index owners, Index rank_stride) {
  if (owners == 1) return {.extent = extent, .block = extent};
  return {block * owners >= extent ? Kind::Block : Kind::Cyclic, extent, block, owners,
          rank_stride};
}

Axis Axis::listed(std::vector<Index> owner, Index owners) {
  const Index extent = std::ssize(owner);
  if (owners == 1) return dealt(extent, extent, 1, 1);
  OwnerTable table{std::move(owner), std::vector<Index>(extent), std::vector<Index>(extent),
                   std::vector<Index>(owners + 1)};
  for (const Index each : table.owner) ++table.starts[each + 1];
  const Index largest = *std::max_element(table.starts.begin(), table.starts.end());
  std::partial_sum(table.starts.begin(), table.starts.end(), table.starts.begin());
  std::vector<Index> next = table.starts;
  for (Index index = 0; index < extent; ++index) {
    table.members[table.place[index] = next[table.owner[index]]++] = index;
  }
  return {Kind::Table, extent, largest, owners, 1, std::make_shared<OwnerTable>(std::move(table))};
}

Index Axis::owner(Index index) const {
  return table ? table->owner[index] : index / block % owners;
}

Index Axis::local(Index index) const {
  if (table) return table->place[index] - table->starts[table->owner[index]];
  return index / (block * owners) * block + index % block;
}

Index Axis::global(Index owner, Index local) const {
  if (table) return table->members[table->starts[owner] + local];
  return (local / block * owners + owner) * block + local % block;
}

Index Axis::local_extent() const {
  return kind == Kind::Cyclic ? ceil_divide(extent, block * owners) * block : block;
}

Index Axis::count_below(Index owner, Index index) const {
  index = std::clamp<Index>(index, 0, extent);
  if (table) {
    const auto first = table->members.begin() + table->starts[owner];
    return std::lower_bound(first, table->members.begin() + table->starts[owner + 1], index) -
           first;
  }
  const Index round = block * owners;
  return index / round * block + std::clamp<Index>(index % round - owner * block, 0, block);
}

Index Axis::block_end(Index index) const {
  return table ? index + 1 : std::min(extent, (index / block + 1) * block);
}

IndexSet Axis::owned(Index owner, Piece within) const {
  IndexSet set(Form::Cyclic);
  const Index end = count_below(owner, within.end);
  for (Index local = count_below(owner, within.first); local < end;) {
    const Index first = global(owner, local);
    const Index count = std::min(block_end(first) - first, end - local);
    set.append({first, first + count});
    local += count;
  }
  return set;
}

bool Axis::aligned_with(const Axis& other) const {
  return kind == other.kind && block == other.block && owners == other.owners &&
         rank_stride == other.rank_stride && table == other.table;
}

Index Layout::elements() const {
  Index count = 1;
  for (const Axis& axis : axes) count *= axis.extent;
  return count;
}

Address Layout::locate(Index element) const {
  Address address;
  Index pitch = 1;
  for (const auto& axis : std::views::reverse(axes)) {
    const Index index = element % axis.extent;
    element /= axis.extent;
    address.rank += static_cast<int>(axis.owner(index) * axis.rank_stride);
    address.offset += axis.local(index) * pitch;
    pitch *= axis.local_extent();
  }
  return address;
}

Index Layout::element_at(Address address) const {
  Index element = 0;
  Index pitch = 1;
  for (const auto& axis : std::views::reverse(axes)) {
    const Index local = address.offset % axis.local_extent();
    address.offset /= axis.local_extent();
    element += axis.global(axis.coordinate(address.rank), local) * pitch;
    pitch *= axis.extent;
  }
  return element;
}

IndexSet Layout::owned(int rank) const {
  IndexSet set = IndexSet::of({{0, 1}});
  for (const Axis& axis : axes) {
    const std::vector<Piece> own = axis.owned(axis.coordinate(rank), {0, axis.extent}).pieces();
    IndexSet longer;
    for (const Piece& rows : set.pieces()) {
      for (Index start = rows.first * axis.extent; start < rows.end * axis.extent;
           start += axis.extent) {
        for (const Piece& piece : own) longer.append({start + piece.first, start + piece.end});
      }
    }
    set = std::move(longer);
  }
  return set;
}

Index Layout::owned_count(int rank) const {
  Index count = 1;
  for (const Axis& axis : axes) count *= axis.count_below(axis.coordinate(rank), axis.extent);
  return count;
}

std::vector<Index> choose_grid(Index ranks, int sides) {
  if (sides <= 1) return std::vector<Index>(sides, ranks);
  std::vector<Index> best;
  for (Index side = 1; side * side <= ranks; ++side) {
    if (ranks % side != 0) continue;
    std::vector<Index> grid = choose_grid(ranks / side, sides - 1);
    grid.push_back(side);
    std::sort(grid.rbegin(), grid.rend());
    if (best.empty() || grid < best) best = std::move(grid);
  }
  return best;
}

std::vector<Index> deal_blocks(const std::vector<Index>& extents, const std::vector<Index>& block,
                               const std::vector<int>& order, bool cyclically, Index ranks) {
  std::vector<Index> weight(extents.size());
  Index blocks = 1;
  for (const auto& dimension : std::views::reverse(order)) {
    weight[dimension] = blocks;
    blocks *= ceil_divide(extents[dimension], block[dimension]);
  }
  std::vector<Index> numbers{0};
  for (std::size_t dimension = 0; dimension < extents.size(); ++dimension) {
    std::vector<Index> longer;
    for (const Index number : numbers) {
      for (Index index = 0; index < extents[dimension]; ++index) {
        longer.push_back(number + index / block[dimension] * weight[dimension]);
      }
    }
    numbers = std::move(longer);
  }
  const Index share = ceil_divide(blocks, ranks);
  for (Index& number : numbers) number = cyclically ? number % ranks : number / share;
  return numbers;
}

}  // namespace loopcast::distribution
