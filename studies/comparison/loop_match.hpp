// Finds which loop of an edited program is which loop of the original.
#pragma once

#include <vector>

#include "studies/comparison/saved_run.hpp"

namespace loopcast::comparison {

/// One of the two is null for a loop that was added or removed.
struct LoopPair {
  const SavedLoop* before = nullptr;
  const SavedLoop* after = nullptr;
};

/// Has each loop once: those of `after` in their order, and then those that were removed.
std::vector<LoopPair> match_loops(const std::vector<SavedLoop>& before,
                                  const std::vector<SavedLoop>& after);

}  // namespace loopcast::comparison
