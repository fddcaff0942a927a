// What some code, with the functions that it calls, does to variables.
#pragma once

#include <set>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::c {

struct Effects {
  std::set<int> mentioned, assigned, exposed;  ///< `exposed`: its address is taken.
  bool stores_through_pointer = false;         ///< *p = an integer
  bool is_pure = true;
  bool exits = false;  ///< It may end the program.

  bool may_change(int variable) const {
    return assigned.contains(variable) || exposed.contains(variable);
  }
};

Effects effects_of(const ir::Program& program, const ir::ExprPtr& expr);
Effects effects_of(const ir::Program& program, const ir::Stmt& stmt);
/// Of whole functions. Their own parameters, locals and extents count too.
Effects effects_of(const ir::Program& program, const std::vector<int>& functions);
/// The variables that it assigns or declares.
std::set<int> changed_in(const ir::Program& program, const ir::Stmt& stmt);

}  // namespace loopcast::c
