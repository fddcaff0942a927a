#include "workloads/ir/instrument.hpp"

#include <utility>

#include "workloads/ir/walk.hpp"

namespace loopcast::ir {

ExprPtr Instrumenter::instrumented(const ExprPtr& expr) {
  if (is_watched(*expr, false)) {
    const auto [call, place] = reported(expr, nullptr);
    return sequence(call, place);
  }
  if (expr->kind != Expr::Kind::Assign || !is_watched(*expr->operands[0], true))
    return with_instrumented_operands(expr);
  // C does not say which side of an assignment comes first, and the reports must.
  const ExprPtr right = temporary(expr->operands[1]->type);
  const ExprPtr first = make_assign(right, instrumented(expr->operands[1]));
  const auto [call, place] = reported(expr->operands[0], expr.get());
  return sequence(first, sequence(call, with_operands(expr, {place, right})));
}

ExprPtr Instrumenter::with_instrumented_operands(const ExprPtr& expr) {
  const bool only_locates = expr->kind == Expr::Kind::Member || expr->kind == Expr::Kind::AddressOf;
  std::vector<ExprPtr> operands = expr->operands;
  for (ExprPtr& operand : operands)
    operand = only_locates ? with_instrumented_operands(operand) : instrumented(operand);
  return with_operands(expr, std::move(operands));
}

Instrumenter::Reported Instrumenter::reported(const ExprPtr& reference, const Expr* assignment) {
  if (reference->kind == Expr::Kind::Variable) return report(reference, assignment, {}, {});
  const ExprPtr pointer = temporary(pointer_to(reference->type));
  const ExprPtr address =
      make_expr(Expr::Kind::AddressOf, pointer->type, {with_instrumented_operands(reference)});
  return report(reference, assignment, pointer, make_assign(pointer, address));
}

ExprPtr Instrumenter::temporary(const TypePtr& type) {
  ExprPtr variable = code_.variable("watched", type);
  temporaries_.push_back(make_declare(variable->id, nullptr));
  return variable;
}

Stmt Instrumenter::with_temporaries(Stmt code) {
  temporaries_.push_back(std::move(code));
  return make_block(std::exchange(temporaries_, {}));
}

}  // namespace loopcast::ir
