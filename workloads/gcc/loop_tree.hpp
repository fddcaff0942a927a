// The tree of a skeleton's loops, each without the loops inside it. As in GCC, its root stands for
// the code outside all loops.
#pragma once

#include <vector>

#include "models/compiler/flags.hpp"
#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::gcc {

using cost::Compiler;

/// Steps that all run equally often.
struct Part {
  int counter = 0;
  std::vector<const skeleton::Step*> steps;
  int branches = 0;
  /// For each branch that hangs on unknown data, its first arm's counter.
  std::vector<int> uncertain_arms;
};

struct Loop {
  const skeleton::Node* node = nullptr;  ///< Null for the code outside all loops.
  int parent = -1;
  int entries = 0;          ///< The counter of its executions.
  std::vector<Part> parts;  ///< The first runs once an iteration.
  std::vector<int> slots;
  bool innermost = true;
  int mispredictions = -1;  ///< The counter for its branches on computed data, if it has any.

  /// Whether it runs a known number of trips without a branch, as a vectorizer needs.
  bool is_straight() const {
    return node->loop.is_fixed() && !node->loop.exits && parts.size() < 2;
  }
};

}  // namespace loopcast::gcc
