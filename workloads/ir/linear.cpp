#include "workloads/ir/linear.hpp"

#include <algorithm>

namespace loopcast::ir {
namespace {

Linear term_in(const Linear& linear, int variable) {
  return terms_where(linear, [&](const ExprPtr& atom) { return atom->is_variable(variable); });
}

}  // namespace

Linear linear_of(const ExprPtr& expr) {
  if (expr->kind == Expr::Kind::Integer) return expr->integer;
  const auto& operands = expr->operands;
  if (expr->kind == Expr::Kind::Cast && operands[0]->type->is_integer() && expr->type->bytes >= 4)
    return linear_of(operands[0]);
  if (expr->kind == Expr::Kind::Unary && expr->op == Operator::Negate)
    return -linear_of(operands[0]);
  // A literal as large as the -1u in i + -1u is meant to wrap around.
  const auto is_plain = [&](const ExprPtr& side) {
    return side->type->is_integer() && (side->type->bytes > 4 || integer_value(side) <= INT32_MAX);
  };
  if (expr->kind == Expr::Kind::Binary && std::ranges::all_of(operands, is_plain)) {
    const Linear a = linear_of(operands[0]);
    const Linear b = linear_of(operands[1]);
    if (expr->op == Operator::Add) return a + b;
    if (expr->op == Operator::Subtract) return a - b;
    if (expr->op == Operator::Multiply && (a.constant() || b.constant())) return a * b;
  }
  return Linear::of_symbol({expr});
}

Long value_of(const Linear& linear) {
  Long sum = 0;
  for (const auto& [atom, factor] : terms_of(linear)) sum = sum + atom * factor;
  return sum + linear.constant_term();
}

std::vector<Term> terms_of(const Linear& linear) {
  std::vector<Term> terms;
  for (const auto& [atoms, factor] : linear.terms()) {
    if (!atoms.empty()) terms.push_back({atoms[0].expr, factor});
  }
  return terms;
}

Linear terms_where(const Linear& linear, const std::function<bool(const ExprPtr&)>& test) {
  Linear sum;
  for (const auto& [atom, factor] : terms_of(linear)) {
    if (test(atom)) sum = sum + Linear::of_term({{atom}}, factor);
  }
  return sum;
}

std::int64_t factor_of(const Linear& linear, int variable) {
  const std::vector<Term> own = terms_of(term_in(linear, variable));
  return own.empty() ? 0 : own[0].factor;
}

Linear without(const Linear& linear, int variable) { return linear - term_in(linear, variable); }

bool mentions(const Linear& linear, const Variables& variables) {
  return std::ranges::any_of(terms_of(linear),
                             [&](const Term& term) { return mentions(term.atom, variables); });
}

}  // namespace loopcast::ir
