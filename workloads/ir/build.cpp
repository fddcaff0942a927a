#include "workloads/ir/build.hpp"

#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "workloads/ir/arithmetic.hpp"
#include "workloads/ir/fold.hpp"

namespace loopcast::ir {
namespace {

TypePtr share(Type type) { return std::make_shared<const Type>(std::move(type)); }
ExprPtr share(Expr expr) { return std::make_shared<const Expr>(std::move(expr)); }

}  // namespace

TypePtr void_type() { return share(Type{}); }

TypePtr integer_type(std::int64_t bytes, bool is_signed) {
  return share(Type{.kind = Type::Kind::Integer, .bytes = bytes, .is_signed = is_signed});
}

TypePtr long_type() { return integer_type(8, true); }
TypePtr size_type() { return integer_type(8, false); }
TypePtr float_type(std::int64_t bytes) {
  return share(Type{.kind = Type::Kind::Float, .bytes = bytes});
}

TypePtr pointer_to(TypePtr element) {
  return share(Type{.kind = Type::Kind::Pointer, .bytes = 8, .element = std::move(element)});
}

TypePtr array_of(TypePtr element, ExprPtr extent) {
  const auto count = integer_value(extent);
  std::int64_t bytes = -1;
  if (count && element->bytes >= 0 && __builtin_mul_overflow(*count, element->bytes, &bytes))
    bytes = std::numeric_limits<std::int64_t>::max();
  return share(Type{.kind = Type::Kind::Array,
                    .bytes = bytes,
                    .element = std::move(element),
                    .extent = std::move(extent)});
}

TypePtr as_volatile(const Type& type) {
  if (type.is_array()) return array_of(as_volatile(*type.element), type.extent);
  Type qualified = type;
  qualified.is_volatile = true;
  return share(std::move(qualified));
}

TypePtr innermost_element(TypePtr type) {
  while (type->is_array()) type = type->element;
  return type;
}

bool same_type(const Type& a, const Type& b) {
  if (a.kind != b.kind || a.bytes != b.bytes || a.is_signed != b.is_signed) return false;
  return a.record == b.record && (!a.element || same_type(*a.element, *b.element));
}

std::int64_t wrap_to(const Type& type, std::int64_t value) {
  if (type.kind == Type::Kind::Bool) return value != 0;
  return wrap_to_bytes(value, type.bytes, type.is_signed);
}

ExprPtr make_expr(Expr::Kind kind, TypePtr type, std::vector<ExprPtr> operands, Operator op) {
  Expr expr{.kind = kind, .type = std::move(type), .op = op, .operands = std::move(operands)};
  if (!expr.operands.empty()) expr.position = expr.operands[0]->position;
  return share(std::move(expr));
}

ExprPtr make_integer(std::int64_t value, TypePtr type) {
  value = wrap_to(*type, value);
  return share(Expr{.kind = Expr::Kind::Integer, .type = std::move(type), .integer = value});
}

ExprPtr make_float(double value, TypePtr type) {
  if (type->bytes == 4) value = static_cast<float>(value);
  return share(Expr{.kind = Expr::Kind::Float, .type = std::move(type), .real = value});
}

ExprPtr make_variable(int id, TypePtr type) {
  return share(Expr{.kind = Expr::Kind::Variable, .type = std::move(type), .id = id});
}

ExprPtr make_variable(const Program& program, int id, const Position& position) {
  return with_position(make_variable(id, program.variables[id].type), position);
}

ExprPtr append_variable(Program& program, Variable variable) {
  variable.declared_type = variable.type;
  program.variables.push_back(variable);
  return make_variable(program, static_cast<int>(program.variables.size()) - 1, variable.position);
}

ExprPtr make_cast(TypePtr type, ExprPtr operand) {
  // Two pointers to rows of variable length may differ in that length.
  const bool variable_rows = type->is_pointer() && type->element->bytes < 0;
  if (!variable_rows && same_type(*type, *operand->type)) return operand;
  const bool to_float = type->kind == Type::Kind::Float;
  const Position& position = operand->position;
  if (operand->kind == Expr::Kind::Integer) {
    const std::int64_t value = operand->integer;
    if (type->is_integer()) return with_position(make_integer(value, type), position);
    if (to_float && (value >= 0 || operand->type->is_signed))
      return with_position(make_float(static_cast<double>(value), type), position);
  } else if (operand->kind == Expr::Kind::Float) {
    if (to_float) return with_position(make_float(operand->real, type), position);
    if (type->kind == Type::Kind::Integer && std::abs(operand->real) < 9e18)
      return with_position(make_integer(static_cast<std::int64_t>(operand->real), type), position);
  }
  return make_expr(Expr::Kind::Cast, std::move(type), {std::move(operand)});
}

ExprPtr make_unary(Operator op, ExprPtr operand) {
  TypePtr type = op == Operator::Not ? integer_type() : operand->type;
  if (operand->kind == Expr::Kind::Integer) {
    const auto bits = static_cast<std::uint64_t>(operand->integer);
    const auto value = op == Operator::Not ? bits == 0 : op == Operator::Negate ? -bits : ~bits;
    return with_position(make_integer(static_cast<std::int64_t>(value), type), operand->position);
  }
  if (operand->kind == Expr::Kind::Float && op == Operator::Negate)
    return with_position(make_float(-operand->real, type), operand->position);
  return make_expr(Expr::Kind::Unary, std::move(type), {std::move(operand)}, op);
}

ExprPtr make_binary(Operator op, ExprPtr left, ExprPtr right) {
  const bool truth = is_comparison(op) || op == Operator::And || op == Operator::Or;
  TypePtr type = truth ? integer_type() : op == Operator::Comma ? right->type : left->type;
  if (left->kind == Expr::Kind::Integer && right->kind == Expr::Kind::Integer &&
      op != Operator::Comma) {
    Trouble trouble = Trouble::None;
    const std::int64_t value = compute(op, left->type->bytes, left->type->is_signed, left->integer,
                                       right->integer, trouble);
    // A fault is not folded, so that the run can name it if its value matters.
    if (trouble <= Trouble::Wrapped)
      return with_position(make_integer(value, type), left->position);
  }
  return make_expr(Expr::Kind::Binary, std::move(type), {std::move(left), std::move(right)}, op);
}

ExprPtr make_assign(const ExprPtr& target, ExprPtr value, Operator op) {
  return make_expr(Expr::Kind::Assign, target->type, {target, std::move(value)}, op);
}

ExprPtr decay(const ExprPtr& expr) {
  if (!expr->type->is_array()) return expr;
  return make_expr(Expr::Kind::Cast, pointer_to(expr->type->element), {expr});
}

ExprPtr make_index(const ExprPtr& array_or_pointer, ExprPtr index) {
  const ExprPtr pointer = decay(array_or_pointer);
  return make_expr(Expr::Kind::Index, pointer->type->element, {pointer, std::move(index)});
}

ExprPtr size_of(const TypePtr& type) {
  if (type->bytes >= 0) return make_integer(type->bytes, size_type());
  const ExprPtr element = size_of(type->element);
  if (!element || !type->extent) return nullptr;
  return make_binary(Operator::Multiply, make_cast(size_type(), type->extent), element);
}

bool is_comparison(Operator op) { return op >= Operator::Less && op <= Operator::NotEqual; }

std::optional<std::int64_t> integer_value(const ExprPtr& expr) {
  if (!expr || expr->kind != Expr::Kind::Integer) return std::nullopt;
  return expr->integer;
}

const ExprPtr& without_casts(const ExprPtr& expr) {
  const ExprPtr* inner = &expr;
  while ((*inner)->kind == Expr::Kind::Cast) inner = (*inner)->operands.data();
  return *inner;
}

Stmt make_block(std::vector<Stmt> body, Position position) {
  return {.kind = Stmt::Kind::Block, .position = position, .body = std::move(body)};
}

Stmt make_statement(ExprPtr expr) {
  return {.kind = Stmt::Kind::Expression, .position = expr->position, .expr = std::move(expr)};
}

Stmt make_declare(int variable, ExprPtr value, Position position) {
  return {.kind = Stmt::Kind::Declare,
          .position = position,
          .expr = std::move(value),
          .variable = variable};
}

Stmt make_if(ExprPtr condition, Stmt then, Stmt otherwise) {
  Stmt stmt{.kind = Stmt::Kind::If, .position = condition->position, .expr = std::move(condition)};
  stmt.body.push_back(std::move(then));
  stmt.body.push_back(std::move(otherwise));
  return stmt;
}

}  // namespace loopcast::ir
