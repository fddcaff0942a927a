#include "workloads/ir/fold.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "workloads/ir/build.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::ir {
namespace {

TypePtr promoted(const TypePtr& type) {
  return type->is_integer() && type->bytes < 4 ? integer_type() : type;
}

/// The size of the real part; 0 for an integer.
std::int64_t precision(const Type& type) {
  if (type.kind == Type::Kind::Complex) return type.bytes / 2;
  return type.is_floating() ? type.bytes : 0;
}

std::optional<double> fold_floats(Operator op, double a, double b) {
  if (op == Operator::Add) return a + b;
  if (op == Operator::Subtract) return a - b;
  if (op == Operator::Multiply) return a * b;
  if (op == Operator::Divide) return a / b;
  return std::nullopt;
}

ExprPtr fold_binary(const ExprPtr& expr) {
  const ExprPtr& left = expr->operands[0];
  const ExprPtr& right = expr->operands[1];
  if (left->kind == Expr::Kind::Integer) return make_binary(expr->op, left, right);
  const auto value = fold_floats(expr->op, left->real, right->real);
  // A literal holds no more than a double's digits.
  return value && std::isfinite(*value) && expr->type->bytes <= 8
             ? with_position(make_float(*value, expr->type), expr->position)
             : expr;
}

bool has_variable_extent(const Type& type) {
  return (type.extent && !integer_value(type.extent)) ||
         (type.element && has_variable_extent(*type.element));
}

}  // namespace

TypePtr common_type(const TypePtr& a, const TypePtr& b) {
  if (const std::int64_t bytes = std::max(precision(*a), precision(*b)); bytes > 0) {
    if (a->kind != Type::Kind::Complex && b->kind != Type::Kind::Complex) return float_type(bytes);
    return std::make_shared<const Type>(Type{.kind = Type::Kind::Complex, .bytes = 2 * bytes});
  }
  const TypePtr left = promoted(a);
  const TypePtr right = promoted(b);
  const Type& wider = left->bytes > right->bytes ? *left : *right;
  return integer_type(wider.bytes, left->bytes == right->bytes ? left->is_signed && right->is_signed
                                                               : wider.is_signed);
}

ExprPtr make_converted(Operator op, ExprPtr left, ExprPtr right) {
  if (op == Operator::ShiftLeft || op == Operator::ShiftRight) {
    left = make_cast(promoted(left->type), left);
  } else if (op != Operator::And && op != Operator::Or && !left->type->is_pointer()) {
    const TypePtr type = common_type(left->type, right->type);
    left = make_cast(type, left);
    right = make_cast(type, right);
  }
  return fold(make_binary(op, std::move(left), std::move(right)));
}

ExprPtr make_conditional(ExprPtr condition, ExprPtr then, ExprPtr otherwise) {
  if (const auto holds = integer_value(condition)) return *holds != 0 ? then : otherwise;
  TypePtr type = then->type;
  return make_expr(Expr::Kind::Conditional, std::move(type),
                   {std::move(condition), std::move(then), std::move(otherwise)});
}

ExprPtr fold(const ExprPtr& expr) {
  const auto& operands = expr->operands;
  if (operands.empty() || !is_literal(operands[0])) return expr;
  switch (expr->kind) {
    case Expr::Kind::Cast:
      return make_cast(expr->type, operands[0]);
    case Expr::Kind::Unary:
      return make_unary(expr->op, operands[0]);
    case Expr::Kind::Conditional:
      return make_conditional(operands[0], operands[1], operands[2]);
    case Expr::Kind::Binary:
      return operands[0]->kind == operands[1]->kind ? fold_binary(expr) : expr;
    default:
      return expr;
  }
}

ExprPtr substituted(const ExprPtr& root, const std::map<int, ExprPtr>& values) {
  return rewrite(root, [&](const ExprPtr& expr) -> ExprPtr {
    if (expr->kind == Expr::Kind::Variable && values.contains(expr->id))
      return with_position(values.at(expr->id), expr->position);
    if (!has_variable_extent(*expr->type)) return fold(expr);
    return copy_with(expr, &Expr::type, substituted(expr->type, values));
  });
}

TypePtr substituted(const TypePtr& type, const std::map<int, ExprPtr>& values) {
  if (!type || !has_variable_extent(*type)) return type;
  const TypePtr element = substituted(type->element, values);
  return type->is_pointer() ? pointer_to(element)
                            : array_of(element, substituted(type->extent, values));
}

bool is_literal(const ExprPtr& expr) {
  return expr && (expr->kind == Expr::Kind::Integer || expr->kind == Expr::Kind::Float);
}

ExprPtr with_position(const ExprPtr& expr, const Position& position) {
  return copy_with(expr, &Expr::position, position);
}

ExprPtr make_builtin(Builtin builtin, std::string name, TypePtr type,
                     std::vector<ExprPtr> operands) {
  auto call =
      std::make_shared<Expr>(*make_expr(Expr::Kind::Builtin, std::move(type), std::move(operands)));
  call->builtin = builtin;
  call->name = std::move(name);
  return call;
}

ExprPtr make_skipped(std::string name, TypePtr type, const Position& position) {
  return with_position(make_builtin(Builtin::Skipped, std::move(name), std::move(type)), position);
}

bool is_builtin(const Expr& expr, Builtin builtin) {
  return expr.kind == Expr::Kind::Builtin && expr.builtin == builtin;
}

int root_variable(const ExprPtr& expr) {
  switch (expr->kind) {
    case Expr::Kind::Variable:
      return expr->id;
    case Expr::Kind::Binary:
      return expr->type->is_pointer() ? root_variable(expr->operands[0]) : -1;
    case Expr::Kind::Assign:
    case Expr::Kind::Cast:
    case Expr::Kind::Index:
    case Expr::Kind::Member:
    case Expr::Kind::Dereference:
    case Expr::Kind::AddressOf:
      return root_variable(expr->operands[0]);
    default:
      return -1;
  }
}

}  // namespace loopcast::ir
