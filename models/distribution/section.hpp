// What a regular reference reads on one rank, worked out one dimension at a time.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "models/distribution/communication.hpp"

namespace loopcast::distribution {

/// Every combination of one value from each set. A value counts its loop's steps from 0.
struct Iterations {
  std::vector<IndexSet> sets;
  bool none = false;

  Index count() const;
};

Iterations operator&(const Iterations& a, const Iterations& b);

class BoundSection {
 public:
  BoundSection(const Communication& communication, const Section& section,
               std::span<const Index> arguments, int rank);

  /// Those that the rank runs, and in which the subscripts are within bounds.
  const Iterations& iterations() const { return iterations_; }
  /// Those of them in which it owns the element.
  Iterations local_iterations() const;
  /// By owner: the offsets that are read in its part.
  std::vector<std::pair<int, IndexSet>> offsets(Form form, bool with_own) const;

 private:
  /// A subscript in terms of its loop's steps.
  struct Line {
    int variable = -1;
    Index slope = 0, start = 0, modulus = 0;
  };

  Index value(const Term& term) const;
  Line line_of(const Subscript& subscript) const;
  static void keep(Iterations& iterations, const Line& line, const IndexSet& allowed);
  void keep_owned(Iterations& iterations, const Line& line, const Axis& axis) const;
  IndexSet image(const Line& line, Index extent) const;

  const Layout& layout_;
  const Section& section_;
  std::span<const Index> arguments_;
  int rank_;
  Iterations iterations_;
};

}  // namespace loopcast::distribution
