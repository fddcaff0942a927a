// Recognizes the statements that a reduction is made of, in their usual spellings.
#pragma once

#include <map>

#include "workloads/ir/program.hpp"

namespace loopcast::dependence {

/// The references to `x` in `x += e`, `x = e * x`, `x = fmax(x, e)`, `if (e < x) x = e` and the
/// like, each with the operator that combines partial results.
using Updates = std::map<const ir::Expr*, ir::Operator>;

Updates find_updates(const ir::Program& program);

}  // namespace loopcast::dependence
