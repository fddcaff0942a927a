#include "sim/spmd/linear.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace loopcast::spmd {
namespace {

std::string key_of(int variable) { return fingerprint(ir::make_variable(variable, nullptr)); }

}  // namespace

std::string fingerprint(const ExprPtr& expr) {
  std::string text =
      fmt::format("{} {} {} {} {} {}(", static_cast<int>(expr->kind), static_cast<int>(expr->op),
                  expr->id, expr->integer, expr->real, expr->name);
  for (const ExprPtr& operand : expr->operands) text += fingerprint(operand);
  return text + ')';
}

std::optional<Index> Linear::as_constant() const {
  return terms.empty() ? std::optional(constant) : std::nullopt;
}

Index Linear::factor_of(int variable) const {
  const auto found = terms.find(key_of(variable));
  return found == terms.end() ? 0 : found->second.factor;
}

Linear Linear::without(int variable) const {
  Linear rest = *this;
  rest.terms.erase(key_of(variable));
  return rest;
}

Linear Linear::varying(const Variables& variables) const {
  Linear part{terms};
  std::erase_if(part.terms,
                [&](const auto& term) { return !mentions(term.second.atom, variables); });
  return part;
}

Long Linear::value() const {
  Long sum = Index{0};
  for (const auto& [key, term] : terms) sum = sum + Long(term.atom) * term.factor;
  return sum + constant;
}

Linear operator+(Linear a, const Linear& b) {
  a.constant += b.constant;
  for (const auto& [key, term] : b.terms) {
    Linear::Term& sum = a.terms.try_emplace(key, Linear::Term{term.atom}).first->second;
    sum.factor += term.factor;
    if (sum.factor == 0) a.terms.erase(key);
  }
  return a;
}

Linear operator*(Linear a, Index factor) {
  if (factor == 0) return {};
  a.constant *= factor;
  for (auto& [key, term] : a.terms) term.factor *= factor;
  return a;
}

Linear linear_of(const ExprPtr& expr) {
  if (expr->kind == Expr::Kind::Integer) return {.constant = expr->integer};
  const auto& operands = expr->operands;
  if (expr->kind == Expr::Kind::Cast && operands[0]->type->is_integer() && expr->type->bytes >= 4) {
    return linear_of(operands[0]);
  }
  if (expr->kind == Expr::Kind::Unary && expr->op == Operator::Negate) {
    return linear_of(operands[0]) * -1;
  }
  if (expr->kind == Expr::Kind::Binary && operands[0]->type->is_integer()) {
    const Linear a = linear_of(operands[0]);
    const Linear b = linear_of(operands[1]);
    if (expr->op == Operator::Add) return a + b;
    if (expr->op == Operator::Subtract) return a - b;
    if (expr->op == Operator::Multiply && a.terms.empty()) return b * a.constant;
    if (expr->op == Operator::Multiply && b.terms.empty()) return a * b.constant;
  }
  return {{{fingerprint(expr), {expr, 1}}}};
}

std::optional<Bounds> bounds_of(const Stmt& loop) {
  const auto& counted = loop.loop.counted;
  const Index step = counted ? ir::integer_value(counted->step).value_or(0) : 0;
  if (step == 0) return {};
  const Operator test = counted->compare;
  const bool rises = test == Operator::Less || test == Operator::LessEqual;
  if (test == Operator::NotEqual ? std::abs(step) != 1 : rises != (step > 0)) return {};
  Bounds bounds{counted->counter, linear_of(counted->first), linear_of(counted->limit), step};
  if (test != Operator::LessEqual && test != Operator::GreaterEqual) {
    bounds.last.constant -= step > 0 ? 1 : -1;
  }
  return bounds;
}

}  // namespace loopcast::spmd
