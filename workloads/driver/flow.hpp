// Where a program's values come from and go to, regardless of the order of its statements.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::driver {

struct CallSite {
  int caller = -1;
  ir::ExprPtr call;  ///< Null if there is none.
};

/// The first call of `function` that main reaches, or else the first in the file.
CallSite first_call(const ir::Program& program, int function);

/// `expr` as a literal, following variables that are set once and arguments up the calls. Null if
/// it is not constant.
ir::ExprPtr constant_value(const ir::Program& program, const ir::ExprPtr& expr);

/// Calls `visit` with the variable that each assignment or declaration in `functions` sets, in
/// whole or in part, and with the value.
void for_each_setting(const ir::Program& program, const std::vector<int>& functions,
                      const std::function<void(int, const ir::ExprPtr&)>& visit);

/// The integers and pointers whose values, or whose elements' values, reach a subscript, a loop's
/// condition or the size of an allocation in `functions`.
std::set<int> steering_variables(const ir::Program& program, const std::vector<int>& functions);

/// Those of them that steer by what they hold or point at, and not by an address alone.
std::set<int> steering_contents(const ir::Program& program, const std::vector<int>& functions);

/// Whether it may point past the start of an array: `a + 1`, `&a[i]`, a row, or a variable set so.
bool points_inside(const ir::Program& program, const ir::ExprPtr& pointer);

/// The variables that `functions` assign, in whole or in part, or hand on by address.
std::set<int> changed_variables(const ir::Program& program, const std::vector<int>& functions);

std::vector<int> all_functions(const ir::Program& program);

/// The call in `expr` that stands for input read at run time, or null.
const ir::Expr* find_input(const ir::ExprPtr& expr);

}  // namespace loopcast::driver
