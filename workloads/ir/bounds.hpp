// The values that loops' counters take, and from them bounds on expressions inside the loops.
#pragma once

#include <optional>
#include <vector>

#include "workloads/ir/linear.hpp"
#include "workloads/ir/range.hpp"

namespace loopcast::ir {

/// How many iterations the loop has, whatever its step.
Long trips_of(const CountedLoop& header);

/// A counted loop with a constant step. `last` is the furthest value that the test lets through.
struct Bounds {
  int counter = -1;
  Linear first, last;
  std::int64_t step = 1;

  /// How many steps lead from `first` to `value`.
  Long steps_to(const Linear& value) const { return value_of(value - first) / step; }
  /// At most 0 for a loop that is empty.
  Long trips() const { return steps_to(last + step); }
};

std::optional<Bounds> bounds_of(const Stmt& loop);

/// Loops, each inside the one before.
using LoopChain = std::vector<const Stmt*>;

/// Calls `enters` on `stmt` and the loops around it, and if that gives true, on each child alike.
template <class Enters>
void descend(const Stmt& stmt, const Enters& enters, LoopChain loops = {}) {
  if (!enters(stmt, loops)) return;
  if (stmt.kind == Stmt::Kind::Loop) loops.push_back(&stmt);
  for (const Stmt& child : stmt.body) descend(child, enters, loops);
}

/// Where a counter is replaced: in sums, or also inside minima, maxima and quotients.
enum class Through { Sums, Monotonic };

/// The least or the greatest that `value` can be in the loops. Any counter that cannot be replaced
/// by one of its bounds is left in the result.
Linear extreme(Linear value, const LoopChain& loops, bool greatest,
               Through through = Through::Sums);

/// Constant bounds on `value`, as far as they follow from those of the loops.
Range range_in(const Linear& value, const LoopChain& loops);

}  // namespace loopcast::ir
