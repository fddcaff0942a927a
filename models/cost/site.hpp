// A loop of the skeleton without the loops inside it: the unit that is counted and then timed.
#pragma once

#include <string>
#include <vector>

#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::cost {

/// How a reference goes from one line to the next, which decides what its misses cost.
enum class Pattern {
  Sequential,
  Strided,  ///< It leaps, so when one of its accesses misses, its neighbours do too.
  Piled,    ///< It leaps by whole ways of the first cache, and so stays in one set.
  Scattered,
  Chained,  ///< Each address waits for the last miss.
};

/// Counts what one site does to one array in one pattern.
struct Slot {
  int site = 0;
  int array = 0;
  Pattern pattern = Pattern::Sequential;
  bool writes_in_place = false;  ///< The site keeps writing one element.
};

/// Steps that all run equally often.
struct Part {
  int counter = 0;
  std::vector<const skeleton::Step*> steps;
  int branches = 0;
  std::vector<int> gambles;  ///< For each branch that hangs on data, its first arm's counter.
};

struct Site {
  const skeleton::Node* node = nullptr;  ///< Null for the code outside all loops.
  int parent = -1;
  int entries = 0;          ///< The counter of its executions.
  std::vector<Part> parts;  ///< The first runs once an iteration.
  std::vector<int> slots;
  bool innermost = true;
};

}  // namespace loopcast::cost
