// The shape of a loop nest: its loops and what lies between them, through the braces around them.
#pragma once

#include <vector>

#include "workloads/ir/stmt.hpp"

namespace loopcast::ir {

/// What is inside any blocks of one statement. `Statement` is `Stmt`, const or not.
template <class Statement>
Statement& sole_statement(Statement& stmt) {
  Statement* inner = &stmt;
  while (inner->kind == Stmt::Kind::Block && inner->body.size() == 1) inner = inner->body.data();
  return *inner;
}

/// The loops that a For or Simd directive applies to, outermost first.
inline std::vector<const Stmt*> collapsed_loops(const Stmt& directive) {
  std::vector<const Stmt*> loops{&sole_statement(directive.body[0])};
  while (std::ssize(loops) < directive.directive.collapse)
    loops.push_back(&sole_statement(loops.back()->body[1]));
  return loops;
}

struct Level {
  const Stmt* head = nullptr;  ///< The loop, or the outermost directive that belongs to it.
  const Stmt* loop = nullptr;
  std::vector<const Stmt*> before, after;  ///< Around the next level, in the loop's body.

  /// The `omp for` on the loop, or null.
  const Directive* sharing() const;
};

/// The loop that `head` is, or that its `for` and `simd` directives apply to; else null.
const Stmt* loop_below(const Stmt& head);

/// From `head` inwards along the deepest loops, up to an OpenMP loop. Only the first may be
/// uncounted.
std::vector<Level> levels_from(const Stmt& head);

/// The outermost statement in `body` whose `loop_below` has this id; or null.
const Stmt* find_head(const Stmt& body, int loop);

}  // namespace loopcast::ir
