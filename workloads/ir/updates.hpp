// Recognizes the statements that a reduction is made of, in their usual spellings.
#pragma once

#include <optional>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::ir {

/// `x += e`, `x = e * x`, `x = fmax(x, e)`, `if (e < x) x = e` and the like. Whether `e` also
/// depends on `x` is for the caller to find out.
struct Update {
  ExprPtr target;
  Operator op = Operator::None;  ///< It combines partial results, so a subtraction has Add.
  std::vector<ExprPtr> reads;    ///< The other references to `x` that make up the form.
};

/// None unless the whole statement is one update of an integer or a floating-point number.
std::optional<Update> update_of(const Program& program, const Stmt& stmt);

}  // namespace loopcast::ir
