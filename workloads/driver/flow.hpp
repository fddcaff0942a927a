// Where a program's values come from and go to, regardless of the order of its statements.
#pragma once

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

std::size_t place_among_parameters(const ir::Program& program, int parameter);
/// What the first call of its function passes for it; null if there is no call.
ir::ExprPtr first_argument(const ir::Program& program, int parameter);

/// `expr` as a literal, following variables that are set once and arguments up the calls. Null if
/// it is not constant.
ir::ExprPtr constant_value(const ir::Program& program, const ir::ExprPtr& expr);

/// Whether it may point past the start of an array: `a + 1`, `&a[i]`, a row, or a variable set so.
bool points_inside(const ir::Program& program, const ir::ExprPtr& pointer);

/// The variables that `functions` assign, in whole or in part, or hand on by address.
std::set<int> changed_variables(const ir::Program& program, const std::vector<int>& functions);

std::vector<int> all_functions(const ir::Program& program);

}  // namespace loopcast::driver
