// The user's point with some remedies made.
#pragma once

#include "studies/advice/remedy.hpp"
#include "studies/experiment/experiment.hpp"

namespace loopcast::advice {

struct Variant {
  PointSpec spec;  ///< Its settings name loops by their lines in the present text.
  rewrite::Revision revision;
  std::vector<std::function<void(Point&)>> edits;

  Variant with(const Remedy& remedy) const;
  /// Those that `spec` cannot hold.
  void make_edits(Point& point) const;
  /// The words with each "line 12" and each label of a loop as the user's own file has them.
  std::string in_original_lines(const std::string& words) const;
};

}  // namespace loopcast::advice
