// C's arithmetic conversions, and the folding of expressions whose parts have become constant.
#pragma once

#include <map>

#include "workloads/ir/expr.hpp"

namespace loopcast::ir {

/// 64 TiB, which keeps every offset and sum of sizes far from overflow.
inline constexpr std::int64_t largest_array_bytes = std::int64_t{1} << 46;

/// The type in which C computes with operands of these two arithmetic types.
TypePtr common_type(const TypePtr& a, const TypePtr& b);

/// `make_binary`, after the conversions that C applies to arithmetic operands.
ExprPtr make_converted(Operator op, ExprPtr left, ExprPtr right);

/// Only the chosen branch, if `condition` is a literal.
ExprPtr make_conditional(ExprPtr condition, ExprPtr then, ExprPtr otherwise);

/// A literal for the top of `expr` if its operands are literals, or else `expr`. With `rewrite`
/// it folds a whole expression.
ExprPtr fold(const ExprPtr& expr);

/// Replaces variables, in the extents of types too, and folds what becomes constant. `root` may be
/// null.
ExprPtr substituted(const ExprPtr& root, const std::map<int, ExprPtr>& values);
TypePtr substituted(const TypePtr& type, const std::map<int, ExprPtr>& values);

bool is_literal(const ExprPtr& expr);
ExprPtr with_position(const ExprPtr& expr, const Position& position);
ExprPtr make_builtin(Builtin builtin, std::string name, TypePtr type,
                     std::vector<ExprPtr> operands = {});
ExprPtr make_skipped(std::string name, TypePtr type, const Position& position = {});
bool is_builtin(const Expr& expr, Builtin builtin);

/// The variable that an lvalue or a pointer starts from: `a` in `&a[i].x` or `a + 1`. Else -1.
int root_variable(const ExprPtr& expr);

}  // namespace loopcast::ir
