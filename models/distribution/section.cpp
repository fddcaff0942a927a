#include "models/distribution/section.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace loopcast::distribution {
namespace {

/// The local indices that one owner of one dimension has to supply.
using Shares = std::map<Index, IndexSet>;

Shares shares_of(const Axis& axis, const IndexSet& indices) {
  Shares shares;
  for (const Piece& piece : indices.pieces()) {
    for (Index first = piece.first; first < piece.end;) {
      const Index end = std::min(piece.end, axis.block_end(first));
      const Index local = axis.local(first);
      shares[axis.owner(first)].append({local, local + end - first});
      first = end;
    }
  }
  return shares;
}

/// Appends the offsets of a box in C order, with those of its first dimensions fixed at `start`.
void flatten(const Layout& layout, const std::vector<std::vector<Piece>>& box,
             std::size_t dimension, Index start, IndexSet& offsets) {
  start *= layout.axes[dimension].local_extent();
  for (const Piece& piece : box[dimension]) {
    if (dimension + 1 == box.size()) {
      offsets.append({start + piece.first, start + piece.end});
      continue;
    }
    for (Index index = piece.first; index < piece.end; ++index) {
      flatten(layout, box, dimension + 1, start + index, offsets);
    }
  }
}

}  // namespace

Index Iterations::count() const {
  Index product = none ? 0 : 1;
  for (const IndexSet& set : sets) product *= set.size();
  return product;
}

Iterations operator&(const Iterations& a, const Iterations& b) {
  Iterations both{a.sets, a.none || b.none};
  for (std::size_t at = 0; at < a.sets.size(); ++at) both.sets[at] = a.sets[at] & b.sets[at];
  return both;
}

BoundSection::BoundSection(const Communication& communication, const Section& section,
                           std::span<const Index> arguments, int rank)
    : layout_(communication.arrays[section.array].layout),
      section_(section),
      arguments_(arguments),
      rank_(rank) {
  for (const Triplet& range : section.ranges) {
    const Index span = (value(range.last) - value(range.first)) * (range.step < 0 ? -1 : 1);
    iterations_.sets.emplace_back().append({0, floor_divide(span, std::abs(range.step)) + 1});
  }
  for (const Tie& tie : section.ties) {
    keep_owned(iterations_, line_of(tie.subscript),
               communication.arrays[tie.array].layout.axes[tie.dimension]);
  }
  for (std::size_t at = 0; at < layout_.axes.size(); ++at) {
    const Line line = line_of(section.subscripts[at]);
    if (line.modulus == 0) keep(iterations_, line, IndexSet::of({{0, layout_.axes[at].extent}}));
  }
  for (const IndexSet& set : iterations_.sets) iterations_.none = iterations_.none || set.empty();
}

Index BoundSection::value(const Term& term) const {
  return term.constant + (term.argument < 0 ? 0 : arguments_[term.argument]);
}

BoundSection::Line BoundSection::line_of(const Subscript& subscript) const {
  if (subscript.variable < 0) return {-1, 0, value(subscript.offset), subscript.modulus};
  const Triplet& range = section_.ranges[subscript.variable];
  return {subscript.variable, subscript.scale * range.step,
          subscript.scale * value(range.first) + value(subscript.offset), subscript.modulus};
}

void BoundSection::keep(Iterations& iterations, const Line& line, const IndexSet& allowed) {
  if (line.variable < 0) {
    iterations.none = iterations.none || !allowed.contains(line.start);
    return;
  }
  std::vector<Piece> steps = allowed.pieces();
  const Index slope = std::abs(line.slope);
  for (Piece& piece : steps) {
    piece = line.slope > 0 ? Piece{piece.first - line.start, piece.end - line.start}
                           : Piece{line.start - piece.end + 1, line.start - piece.first + 1};
    piece = {ceil_divide(piece.first, slope), ceil_divide(piece.end, slope)};
  }
  IndexSet& set = iterations.sets[line.variable];
  set = set & IndexSet::of(std::move(steps));
}

void BoundSection::keep_owned(Iterations& iterations, const Line& line, const Axis& axis) const {
  const Piece within =
      line.variable < 0 ? Piece{line.start, line.start + 1} : Piece{0, axis.extent};
  keep(iterations, line, axis.owned(axis.coordinate(rank_), within));
}

Iterations BoundSection::local_iterations() const {
  Iterations local = iterations_;
  for (std::size_t at = 0; at < layout_.axes.size(); ++at) {
    if (layout_.axes[at].owners == 1) continue;
    keep_owned(local, line_of(section_.subscripts[at]), layout_.axes[at]);
  }
  return local;
}

IndexSet BoundSection::image(const Line& line, Index extent) const {
  const IndexSet whole = IndexSet::of({{0, extent}});
  std::vector<Piece> pieces;
  const auto add = [&](Index first, Index count) {
    if (line.modulus > 0) {
      first -= floor_divide(first, line.modulus) * line.modulus;
      const Index beyond = std::min(first + count - line.modulus, line.modulus);
      if (beyond > 0) pieces.push_back({0, beyond});
      count = std::min(count, line.modulus - first);
    }
    pieces.push_back({first, first + count});
  };
  if (line.variable < 0) {
    add(line.start, 1);
  } else {
    for (const Piece& steps : iterations_.sets[line.variable].pieces()) {
      if (std::abs(line.slope) == 1) {
        add(line.slope > 0 ? line.start + steps.first : line.start - steps.end + 1, steps.size());
        continue;
      }
      const Index count = line.modulus > 0 ? std::min(steps.size(), line.modulus) : steps.size();
      for (Index at = 0; at < count; ++at) add(line.start + line.slope * (steps.first + at), 1);
    }
  }
  return IndexSet::of(std::move(pieces)) & whole;
}

std::vector<std::pair<int, IndexSet>> BoundSection::offsets(Form form, bool with_own) const {
  std::vector<std::pair<int, IndexSet>> found;
  if (iterations_.none) return found;
  const std::size_t dimensions = layout_.axes.size();
  std::vector<Shares> shares;
  for (std::size_t at = 0; at < dimensions; ++at) {
    const Axis& axis = layout_.axes[at];
    shares.push_back(shares_of(axis, image(line_of(section_.subscripts[at]), axis.extent)));
  }
  std::vector<std::vector<Piece>> box(dimensions);
  const auto choose = [&](const auto& self, std::size_t at, Index owner) -> void {
    if (at == dimensions) {
      if (owner == rank_ && !with_own) return;
      flatten(layout_, box, 0, 0, found.emplace_back(owner, IndexSet(form)).second);
      return;
    }
    for (const auto& [coordinate, indices] : shares[at]) {
      box[at] = indices.pieces();
      self(self, at + 1, owner + coordinate * layout_.axes[at].rank_stride);
    }
  };
  choose(choose, 0, 0);
  return found;
}

}  // namespace loopcast::distribution
