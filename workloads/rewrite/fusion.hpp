// Joins neighbouring loops over the same range in the user's text.
#pragma once

#include "workloads/dependence/analysis.hpp"
#include "workloads/rewrite/editor.hpp"

namespace loopcast::rewrite {

struct Fusion {
  std::vector<int> loops;  ///< Two or more, in order.
  Edits edits;
};

/// Every longest run of loops that the text and the dependences allow to be one, among those that
/// `is_wanted` picks by id.
std::vector<Fusion> find_fusions(dependence::Analysis& analysis,
                                 const std::function<bool(int)>& is_wanted);

}  // namespace loopcast::rewrite
