// What some code, with the functions that it calls, does to variables.
#pragma once

#include <set>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::ir {

struct Effects {
  std::set<int> mentioned, assigned, exposed;  ///< `exposed`: its address is taken.
  bool stores_through_pointer = false;         ///< *p = an integer
  bool is_pure = true;
  bool exits = false;  ///< It may end the program.

  bool may_change(int variable) const {
    return assigned.contains(variable) || exposed.contains(variable);
  }
};

Effects effects_of(const Program& program, const ExprPtr& expr);
Effects effects_of(const Program& program, const Stmt& stmt);
/// Of whole functions. Their own parameters, locals and extents count too.
Effects effects_of(const Program& program, const std::vector<int>& functions);
/// The variables that it assigns or declares.
std::set<int> changed_in(const Program& program, const Stmt& stmt);

/// Whether `expr` may be evaluated before `stmt`, and names no variable that changes there.
bool is_invariant(const Program& program, const ExprPtr& expr, const Stmt& stmt);
/// Whether the first value, the limit and the step of the counted `loop` are invariant in `nest`.
bool has_invariant_bounds(const Program& program, const Stmt& loop, const Stmt& nest);

}  // namespace loopcast::ir
