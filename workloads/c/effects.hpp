// What some code, with the functions that it calls, does to variables.
#pragma once

#include <set>

#include "workloads/ir/program.hpp"

namespace loopcast::c {

struct Effects {
  std::set<int> mentioned, assigned, exposed;  ///< `exposed`: its address is taken.
  bool stores_through_pointer = false;         ///< *p = an integer
  bool is_pure = true;
};

Effects effects_of(const ir::Program& program, const ir::ExprPtr& expr);
Effects effects_of(const ir::Program& program, const ir::Stmt& stmt);
/// The variables that it assigns or declares.
std::set<int> changed_in(const ir::Program& program, const ir::Stmt& stmt);

}  // namespace loopcast::c
