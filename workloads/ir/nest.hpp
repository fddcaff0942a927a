// Finds statements and loops through the braces around them.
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

}  // namespace loopcast::ir
