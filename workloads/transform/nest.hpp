// The shape of a loop nest in the IR: its loops, what lies between them, and how far they range.
#pragma once

#include <optional>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::transform {

struct Level {
  const ir::Stmt* head = nullptr;  ///< The loop, or the outermost directive that belongs to it.
  const ir::Stmt* loop = nullptr;
  std::vector<const ir::Stmt*> before, after;  ///< Around the next level, in the loop's body.

  /// The `omp for` on the loop, or null.
  const ir::Directive* sharing() const;
};

/// The loop that `head` is, or that its `for` and `simd` directives apply to; else null.
const ir::Stmt* loop_below(const ir::Stmt& head);

/// From `head` inwards along the deepest loops, up to an OpenMP loop. Only the first may be
/// uncounted.
std::vector<Level> levels_from(const ir::Stmt& head);

/// The outermost statement in `body` whose `loop_below` has this id; or null.
const ir::Stmt* find_head(const ir::Stmt& body, int loop);

/// The values of a loop's counter, in its own order, as longs.
struct Range {
  ir::ExprPtr first, last;
  std::int64_t step = 1;

  /// How many steps lead from `first` to the long `value`.
  ir::ExprPtr steps_to(const ir::ExprPtr& value) const;
  /// At most 1 for a range that is empty.
  ir::ExprPtr trips() const;
};

/// The loop's own bounds. It must be counted, with a literal step.
Range own_range(const ir::Stmt& loop);

/// For each level, bounds that hold in every iteration of the nest and that can be evaluated
/// before it. They end at the first level that has none.
std::vector<Range> enclosing_ranges(const ir::Program& program, const std::vector<Level>& levels);

}  // namespace loopcast::transform
