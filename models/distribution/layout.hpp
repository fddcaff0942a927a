// Which rank owns each element of an array.
#pragma once

#include <memory>
#include <vector>

#include "models/distribution/index_set.hpp"

namespace loopcast::distribution {

/// Owners that are listed one by one.
struct OwnerTable {
  std::vector<Index> owner;    ///< By index.
  std::vector<Index> members;  ///< The indices, by owner and then rising.
  std::vector<Index> place;    ///< By index: where it stands in `members`.
  std::vector<Index> starts;   ///< By owner, and one more: where its members start.
};

/// How one dimension is dealt to one side of the grid of ranks. An owner is a coordinate there.
struct Axis {
  enum class Kind { Whole, Block, Cyclic, Table };

  Kind kind = Kind::Whole;
  Index extent = 1;
  Index block = 1;
  Index owners = 1;
  Index rank_stride = 1;  ///< From one owner's ranks to the next one's.
  std::shared_ptr<const OwnerTable> table;

  /// Blocks dealt in turn. One round of them is a Block axis, and one owner a Whole one.
  static Axis dealt(Index extent, Index block, Index owners, Index rank_stride);
  static Axis listed(std::vector<Index> owner, Index owners);

  Index coordinate(int rank) const { return rank / rank_stride % owners; }
  Index owner(Index index) const;
  /// Counts from 0 among its owner's indices.
  Index local(Index index) const;
  Index global(Index owner, Index local) const;
  /// The most indices that an owner has room for.
  Index local_extent() const;
  /// How many of the owner's indices lie below `index`, which may be any number.
  Index count_below(Index owner, Index index) const;
  /// The end of the contiguous indices, from this one on, that have one owner.
  Index block_end(Index index) const;
  IndexSet owned(Index owner, Piece within) const;

  /// Whether an index that is in both has the same owner and local index in both.
  bool aligned_with(const Axis& other) const;
};

/// An element, as its owner's rank and its offset in that rank's part, in C order.
struct Address {
  int rank = 0;
  Index offset = 0;
};

struct Layout {
  std::vector<Axis> axes;

  Index elements() const;
  /// `element` counts through the whole array in C order.
  Address locate(Index element) const;
  Index element_at(Address address) const;
  /// The rank's elements, counted through the whole array.
  IndexSet owned(int rank) const;
  Index owned_count(int rank) const;
};

/// Sides that multiply to `ranks` and are as equal as they can be, the longest first.
std::vector<Index> choose_grid(Index ranks, int sides);

/// An owner for each element of an array that is cut into blocks. They are numbered with the
/// dimensions in `order`, the slowest first, and dealt either in turn or in equal shares.
std::vector<Index> deal_blocks(const std::vector<Index>& extents, const std::vector<Index>& block,
                               const std::vector<int>& order, bool cyclically, Index ranks);

}  // namespace loopcast::distribution
