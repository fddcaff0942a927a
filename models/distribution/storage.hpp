// Where a rank keeps its part of an array, and its copies of other ranks' elements.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "models/distribution/layout.hpp"

namespace loopcast::distribution {

/// The indices of one dimension that a rank has room for, around its own.
struct Window {
  Index below = 0, above = 0;
  bool full = false;
};

/// The same on every rank: a box with one side for each window, then `scratch` single elements,
/// then the elements outside the box that an inspector has met.
struct ArrayShape {
  Layout layout;
  std::vector<Window> windows;
  Index element_bytes = 8;
  Index scratch = 0;
  bool in_place = false;  ///< Each element stays where the whole array has it.
  bool from_host = false, to_host = false;

  /// A cyclic side holds the whole parts of so many owners, one after another.
  Index sections(std::size_t dimension) const;
  /// Those of them that come before the rank's own.
  Index sections_below(std::size_t dimension) const;
  /// From one section to the next. It is odd, so that they do not meet in the sets of a cache.
  Index section_pitch(std::size_t dimension) const {
    return layout.axes[dimension].local_extent() | 1;
  }
  Index side(std::size_t dimension) const;
  Index box_elements() const;
};

/// One rank's places for one array.
class LocalArray {
 public:
  /// `shape` must outlive this.
  LocalArray(const ArrayShape& shape, int rank) : shape_(shape), rank_(rank) {}

  /// An element that has no place in the box gets the next one after it, and keeps that.
  Index place(Address address);
  /// For the elements that rank `owner` has at `offsets`, in their order.
  std::vector<Piece> places(int owner, const IndexSet& offsets);

 private:
  std::optional<Index> place_in_box(Address address) const;

  const ArrayShape& shape_;
  int rank_;
  std::unordered_map<Index, Index> outside_;  ///< By element.
};

}  // namespace loopcast::distribution
