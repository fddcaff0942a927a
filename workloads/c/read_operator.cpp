// Reads the expressions that C writes with an operator.
#include <utility>

#include "workloads/c/nesting.hpp"
#include "workloads/c/reader.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::c {
namespace {

/// That of `a + b` or of `a += b`; None for a plain assignment.
Operator operator_of(CXCursor cursor) {
  std::string symbol =
      take(clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(cursor)));
  if (assigns(cursor)) symbol.pop_back();
  return ir::binary_operator(symbol);
}

}  // namespace

ExprPtr Reader::dereference(const ExprPtr& pointer) {
  if (is_skipped(pointer)) return copy_with(pointer, &Expr::type, pointer->type->element);
  if (pointer->kind == Expr::Kind::AddressOf) return pointer->operands[0];
  return ir::make_expr(Expr::Kind::Dereference, pointer->type->element, {pointer});
}

ExprPtr Reader::unary(CXCursor cursor) {
  ExprPtr operand = expression(children(cursor)[0]);
  const CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
  const auto step = [&](Operator op) {
    return assignment(cursor, operand, ir::make_integer(1), op);
  };
  switch (kind) {
    case CXUnaryOperator_PreInc:
      return step(Operator::Add);
    case CXUnaryOperator_PreDec:
      return step(Operator::Subtract);
    case CXUnaryOperator_PostInc:
      return copy_with(step(Operator::Add), &Expr::yields_old, true);
    case CXUnaryOperator_PostDec:
      return copy_with(step(Operator::Subtract), &Expr::yields_old, true);
    case CXUnaryOperator_AddrOf:
      if (is_skipped(operand))
        return copy_with(operand, &Expr::type, ir::pointer_to(operand->type));
      return ir::make_expr(Expr::Kind::AddressOf, ir::pointer_to(operand->type), {operand});
    case CXUnaryOperator_Deref:
      return dereference(operand);
    case CXUnaryOperator_Minus:
      return ir::make_unary(Operator::Negate, operand);
    case CXUnaryOperator_Not:
      return ir::make_unary(Operator::BitNot, operand);
    case CXUnaryOperator_LNot:
      return ir::make_unary(Operator::Not, operand);
    case CXUnaryOperator_Real:
    case CXUnaryOperator_Imag:
      return ir::make_builtin(ir::Builtin::Math, kind == CXUnaryOperator_Real ? "creal" : "cimag",
                              type_of(cursor), {operand});
    default:
      return operand;
  }
}

ExprPtr Reader::binary(CXCursor cursor) {
  const std::vector<CXCursor> parts = children(cursor);
  const Operator op = operator_of(cursor);
  ExprPtr left = expression(parts[0]);
  const bool is_logical = op == Operator::And || op == Operator::Or;
  const auto known = ir::integer_value(left);
  if (is_logical && known && (*known != 0) == (op == Operator::Or))
    return ir::make_integer(*known != 0 ? 1 : 0);
  if (is_logical || op == Operator::Comma) {
    const Nesting later(conditional_depth_);
    return ir::make_binary(op, left, expression(parts[1]));
  }
  ExprPtr right = expression(parts[1]);
  if (assigns(cursor)) return assignment(cursor, left, right, op);
  if (op == Operator::Add && right->type->is_pointer()) std::swap(left, right);
  const ExprPtr result = ir::make_binary(op, left, right);
  // The difference of two pointers, or a real times a complex number.
  const bool has_own_type =
      right->type->is_pointer() || right->type->kind == ir::Type::Kind::Complex;
  return has_own_type ? copy_with(result, &Expr::type, type_of(cursor)) : ir::fold(result);
}

ExprPtr Reader::assignment(CXCursor cursor, const ExprPtr& target, ExprPtr value, Operator op) {
  if (is_skipped(target)) return value;  // errno = 0
  if (target->kind == Expr::Kind::Builtin) {
    throw error(cursor, "assigning to a part of a complex number cannot be modelled",
                "assign the whole number");
  }
  if (target->kind == Expr::Kind::Variable && function_ >= 0 && !source_.any_input &&
      program_.functions[function_].name == "main" &&
      program_.variables[target->id].storage == ir::Variable::Storage::Parameter) {
    throw error(cursor, "main changes its command line, which cannot be modelled",
                "choose the function that does the work with --entry");
  }
  if (op == Operator::None) {
    value = ir::make_cast(target->type, value);
  } else if (!target->type->is_pointer() && op != Operator::ShiftLeft &&
             op != Operator::ShiftRight) {
    value = ir::make_cast(ir::common_type(target->type, value->type), value);
  }
  return ir::make_assign(target, std::move(value), op);
}

ExprPtr Reader::conditional(CXCursor cursor) {
  const std::vector<CXCursor> parts = children(cursor);
  const ExprPtr condition = expression(parts[0]);
  if (const auto holds = ir::integer_value(condition))
    return expression(parts[*holds != 0 ? 1 : 2]);
  const Nesting maybe(conditional_depth_);
  const ExprPtr then = expression(parts[1]);
  return ir::make_conditional(condition, then, expression(parts[2]));
}

}  // namespace loopcast::c
