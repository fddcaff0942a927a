// OpenMP's clause `linear` on a shared loop, as a lastprivate variable that each iteration sets.
#pragma once

#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::c {

struct Linear {
  ir::ExprPtr variable;
  ir::ExprPtr start;  ///< A variable that takes its value before the loop.
  ir::ExprPtr step;
};

/// Makes each iteration begin with `variable = start`. Returns what must come before the construct.
ir::Stmt begin_linear(ir::Stmt& shared_loop, const Linear& linear);

/// Once the loops are counted, adds to each such start a step for every earlier iteration.
void finish_linears(ir::Program& program, const std::vector<Linear>& linears);

}  // namespace loopcast::c
