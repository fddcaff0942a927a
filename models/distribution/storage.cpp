#include "models/distribution/storage.hpp"

#include <algorithm>

namespace loopcast::distribution {

Index ArrayShape::sections(std::size_t dimension) const {
  const Axis& axis = layout.axes[dimension];
  const Window& window = windows[dimension];
  if (window.full) return axis.owners;
  return std::min(axis.owners,
                  sections_below(dimension) + 1 + ceil_divide(window.above, axis.block));
}

Index ArrayShape::sections_below(std::size_t dimension) const {
  const Axis& axis = layout.axes[dimension];
  return std::min(axis.owners - 1, ceil_divide(windows[dimension].below, axis.block));
}

Index ArrayShape::side(std::size_t dimension) const {
  const Axis& axis = layout.axes[dimension];
  const Window& window = windows[dimension];
  if (axis.kind == Axis::Kind::Cyclic) return sections(dimension) * section_pitch(dimension);
  return window.full ? axis.extent : window.below + axis.block + window.above;
}

Index ArrayShape::box_elements() const {
  Index count = 1;
  for (std::size_t dimension = 0; dimension < windows.size(); ++dimension) count *= side(dimension);
  return count;
}

std::optional<Index> LocalArray::place_in_box(Address address) const {
  Index place = 0;
  Index pitch = 1;
  for (std::size_t dimension = shape_.windows.size(); dimension-- > 0;) {
    const Axis& axis = shape_.layout.axes[dimension];
    const Window& window = shape_.windows[dimension];
    const Index owner = axis.coordinate(address.rank);
    const Index own = axis.coordinate(rank_);
    Index position = address.offset % axis.local_extent();
    address.offset /= axis.local_extent();
    if (axis.kind == Axis::Kind::Cyclic) {
      const Index section = owner - own + shape_.sections_below(dimension) + axis.owners;
      position += section % axis.owners * shape_.section_pitch(dimension);
    } else {
      const auto start = [&](Index of) {
        return axis.table ? axis.table->starts[of] : of * axis.block;
      };
      position += start(owner) - (window.full ? 0 : start(own) - window.below);
    }
    const Index side = shape_.side(dimension);
    if (position < 0 || position >= side) return {};
    place += position * pitch;
    pitch *= side;
  }
  return place;
}

Index LocalArray::place(Address address) {
  if (shape_.in_place) return shape_.layout.element_at(address);
  if (const auto inside = place_in_box(address)) return *inside;
  const auto entry = outside_.try_emplace(shape_.layout.element_at(address), outside_.size()).first;
  return shape_.box_elements() + shape_.scratch + entry->second;
}

std::vector<Piece> LocalArray::places(int owner, const IndexSet& offsets) {
  std::vector<Piece> found;
  const auto add = [&](Index first, Index count) {
    if (found.empty() || found.back().end != first) found.push_back({first, first});
    found.back().end += count;
  };
  const Index row = shape_.layout.axes.back().local_extent();
  for (const Piece& piece : offsets.pieces()) {
    for (Index first = piece.first; first < piece.end;) {
      const Index end = std::min(piece.end, (first / row + 1) * row);
      const auto start = shape_.in_place ? std::nullopt : place_in_box({owner, first});
      if (start && place_in_box({owner, end - 1})) {
        add(*start, end - first);
        first = end;
      }
      for (; first < end; ++first) add(place({owner, first}), 1);
    }
  }
  return found;
}

}  // namespace loopcast::distribution
