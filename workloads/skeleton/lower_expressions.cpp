// Lowering: expressions. Reads happen from left to right, and an assignment writes last.
#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/skeleton/arithmetic.hpp"
#include "workloads/skeleton/lowering.hpp"

namespace loopcast::skeleton {
namespace {

using ir::Expr;
using ir::Operator;

/// Whether the pointer comes from a parameter that the compiler can say nothing about.
bool is_opaque(const ir::Program& program, const ir::ExprPtr& pointer) {
  const int root = ir::root_variable(pointer);
  if (root < 0) return false;
  const ir::Variable& variable = program.variables[root];
  return variable.storage == ir::Variable::Storage::Parameter && !variable.type->is_restrict &&
         variable.function >= 0 && program.functions[variable.function].never_inlined;
}

bool gives_truth(const Expr& expr) {
  return expr.op == Operator::Not ||
         (expr.kind == Expr::Kind::Binary && expr.op >= Operator::Less && expr.op <= Operator::Or);
}

/// Whether evaluating it when the source would not is harmless and cheap.
bool can_speculate(const ir::ExprPtr& root) {
  return !ir::any_expr(root, [](const Expr& expr) {
    switch (expr.kind) {
      case Expr::Kind::Integer:
      case Expr::Kind::Float:
      case Expr::Kind::Variable:
      case Expr::Kind::Unary:
      case Expr::Kind::Cast:
      case Expr::Kind::Conditional:
        return expr.type->is_record() || expr.type->kind == ir::Type::Kind::Void;
      case Expr::Kind::Binary:
        if (expr.op == Operator::ShiftLeft) {
          const std::int64_t count = ir::integer_value(expr.operands[1]).value_or(-1);
          return expr.type->is_signed && (count < 0 || count >= 8 * expr.type->bytes);
        }
        return expr.op == Operator::Divide || expr.op == Operator::Remainder ||
               expr.op == Operator::Multiply;
      default:
        return true;
    }
  });
}

}  // namespace

Lowering::Place Lowering::place(const Expr& expr, bool is_accessed) {
  switch (expr.kind) {
    case Expr::Kind::Variable:
      if (places_[expr.id].address == no_register && places_[expr.id].registers.empty()) {
        places_[expr.id] = create(expr.id);  // Its declaration was jumped over.
      }
      return places_[expr.id];
    case Expr::Kind::Index: {
      const Register base = scalar(expr.operands[0]);
      const Register index = scalar(expr.operands[1]);
      if (is_accessed) check_row(expr, index);
      out_.position = expr.position;
      return {.address = advance(base, expr.type, index),
              .anonymous = is_opaque(program_, expr.operands[0])};
    }
    case Expr::Kind::Dereference:
      return {.address = scalar(expr.operands[0]),
              .anonymous = is_opaque(program_, expr.operands[0])};
    case Expr::Kind::Member:
      return member(place(*expr.operands[0]), expr.operands[0]->type->record, expr.id);
    default:
      return {value(expr)};
  }
}

Register Lowering::scalar(const ir::ExprPtr& expr) {
  const Value parts = value(*expr);
  return parts.empty() ? out_.constant(0) : parts.front();
}

Register Lowering::hidden(const ir::ExprPtr& expr) {
  const bool before = std::exchange(out_.costless, true);
  const Register result = scalar(expr);
  out_.costless = before;
  return result;
}

Register Lowering::truth(const ir::ExprPtr& expr) {
  const Register result = scalar(expr);
  if (gives_truth(*expr)) return result;
  return out_.compute(Op::NotEqual, scalar_of(*expr->type), result, out_.constant(0));
}

Register Lowering::cast(Register source, const ir::Type& from, const ir::Type& to) {
  if (to.kind == ir::Type::Kind::Bool && from.kind != to.kind) {
    return out_.compute(Op::NotEqual, scalar_of(from), source, out_.constant(0));
  }
  return out_.convert(source, scalar_of(from), scalar_of(to));
}

Register Lowering::advance(Register pointer, const ir::TypePtr& element, Register count,
                           bool backwards) {
  const bool before = std::exchange(out_.costless, true);  // Addressing modes scale and add.
  const Register bytes = out_.compute_long(Op::Multiply, count, size_of(element));
  const Register address =
      out_.compute(backwards ? Op::Subtract : Op::Add, pointer_scalar, pointer, bytes);
  out_.costless = before;
  return address;
}

Register Lowering::apply(Operator op, const ir::TypePtr& type, Register a, Register b) {
  if (op == Operator::Greater) return apply(Operator::Less, type, b, a);
  if (op == Operator::GreaterEqual) return apply(Operator::LessEqual, type, b, a);
  if (type->is_pointer() && (op == Operator::Add || op == Operator::Subtract)) {
    return advance(a, type->element, b, op == Operator::Subtract);
  }
  const auto* const row = std::ranges::find(operators, op);
  assert(row != operators.end() && "&&, || and the comma are no steps");
  return out_.compute(static_cast<Op>(row - operators.begin()), scalar_of(*type), a, b);
}

Lowering::Value Lowering::unary(const Expr& expr) {
  const Register operand = scalar(expr.operands[0]);
  const Scalar type = scalar_of(*expr.operands[0]->type);
  out_.position = expr.position;
  switch (expr.op) {
    case Operator::Not:
      return {out_.compute(Op::Equal, type, operand, out_.constant(0))};
    case Operator::BitNot:
      return {out_.compute(Op::BitXor, type, operand, out_.constant(-1))};
    case Operator::Negate:
      return {out_.compute(Op::Negate, type, operand)};
    default:
      return {operand};
  }
}

Lowering::Value Lowering::binary(const Expr& expr) {
  const ir::ExprPtr& left = expr.operands[0];
  const ir::ExprPtr& right = expr.operands[1];
  if (expr.op == Operator::Comma) {
    value(*left);
    return value(*right);
  }
  if (expr.op == Operator::And || expr.op == Operator::Or) {
    const Register first = truth(left);
    if (const auto known = out_.value_of(first)) {
      return {(*known != 0) == (expr.op == Operator::And) ? truth(right) : first};
    }
    const Register result = out_.variable();
    const auto decided = [&] { out_.assign(result, first, int_scalar); };
    const auto go_on = [&] { out_.assign(result, truth(right), int_scalar); };
    if (expr.op == Operator::And) {
      out_.branch(first, go_on, decided);
    } else {
      out_.branch(first, decided, go_on);
    }
    return {result};
  }
  Register a = scalar(left);
  if (ir::has_side_effects(right)) a = out_.freeze(a);
  const Register b = scalar(right);
  check_divisor(expr, b);
  out_.position = expr.position;
  if (expr.op == Operator::Subtract && left->type->is_pointer() && right->type->is_pointer()) {
    const Register bytes = out_.compute_long(Op::Subtract, a, b);
    return {out_.compute_long(Op::Divide, bytes, size_of(left->type->element))};
  }
  const bool mixed = expr.type->kind == ir::Type::Kind::Complex;
  return {apply(expr.op, mixed ? expr.type : left->type, a, b)};
}

Lowering::Value Lowering::value_for(int variable, const Expr& expr) {
  const int outer = std::exchange(assigned_number_, expr.type->is_pointer() ? -1 : variable);
  Value result = value(expr);
  assigned_number_ = outer;
  return result;
}

Lowering::Value Lowering::assignment(const Expr& expr) {
  const Expr& target = *expr.operands[0];
  const ir::ExprPtr& source = expr.operands[1];
  if (expr.op == Operator::None) {
    assigned_name_ = ir::name_of_target(program_, target);
    Value result = value_for(target.kind == Expr::Kind::Variable ? target.id : -1, *source);
    if (result.size() > 1 || ir::has_side_effects(expr.operands[0])) {
      for (Register& part : result) part = out_.freeze(part);
    }
    const Place where = place(target);
    out_.position = expr.position;
    write(where, result, target.type);
    return result;
  }
  const Place where = place(target);
  const bool calls = ir::has_side_effects(source);  // A call may write the target: it runs first.
  Register operand = calls ? scalar(source) : no_register;
  out_.position = expr.position;
  Register old = read(where, target.type).front();
  if (expr.yields_old) old = out_.freeze(old);
  if (!calls) operand = scalar(source);
  check_divisor(expr, operand);
  out_.position = expr.position;
  const bool own_type = target.type->is_pointer() || target.type->kind == ir::Type::Kind::Complex ||
                        expr.op == Operator::ShiftLeft || expr.op == Operator::ShiftRight;
  const ir::TypePtr& type = own_type ? target.type : source->type;
  const Register changed = apply(expr.op, type, cast(old, *target.type, *type), operand);
  const Register result = cast(changed, *type, *target.type);
  write(where, {result}, target.type);
  return {expr.yields_old ? old : result};
}

Lowering::Value Lowering::conditional(const Expr& expr) {
  const Register condition = truth(expr.operands[0]);
  if (const auto known = out_.value_of(condition))
    return value(*expr.operands[*known != 0 ? 1 : 2]);
  if (can_speculate(expr.operands[1]) && can_speculate(expr.operands[2])) {
    const bool before = std::exchange(out_.may_wrap, true);
    const Register then = scalar(expr.operands[1]);
    const Register otherwise = scalar(expr.operands[2]);
    out_.may_wrap = before;
    return {out_.compute(Op::Select, scalar_of(*expr.type), condition, then, otherwise)};
  }
  const Place result = in_registers(expr.type);
  out_.position = expr.position;
  out_.branch(
      condition, [&] { write(result, value(*expr.operands[1]), expr.type); },
      [&] { write(result, value(*expr.operands[2]), expr.type); });
  return result.registers;
}

Lowering::Value Lowering::value(const Expr& expr) {
  if (expr.position.line > 0) out_.position = expr.position;
  switch (expr.kind) {
    case Expr::Kind::Integer:
      return {out_.constant(expr.integer)};
    case Expr::Kind::Float:
      // No reals are computed, so a constant is the only sign of subnormal ones.
      if ((expr.type->bytes == sizeof(float) ? std::fpclassify(static_cast<float>(expr.real))
                                             : std::fpclassify(expr.real)) == FP_SUBNORMAL) {
        skeleton_.add_guess(
            to_string(program_.locate(out_.position)) +
                ": arithmetic on this subnormal number is taken to be as fast as any other",
            "try --set method=execute");
      }
      return {out_.constant(expr.real, scalar_of(*expr.type))};
    case Expr::Kind::Unary:
      return unary(expr);
    case Expr::Kind::Binary:
      return binary(expr);
    case Expr::Kind::Assign:
      return assignment(expr);
    case Expr::Kind::Conditional:
      return conditional(expr);
    case Expr::Kind::Call:
      return call(expr.id, expr.operands);
    case Expr::Kind::Builtin:
      return builtin(expr);
    case Expr::Kind::AddressOf: {
      const Register address = place(*expr.operands[0], false).address;
      if (address == no_register)
        fail("the address of a temporary value is taken", "store the value in a variable first");
      return {address};
    }
    case Expr::Kind::Cast: {
      const Expr& source = *expr.operands[0];
      Value parts = value(source);
      if (expr.type->kind == ir::Type::Kind::Void) return {};
      if (expr.type->is_record() || parts.empty()) return parts;
      return {cast(parts.front(), *source.type, *expr.type)};
    }
    case Expr::Kind::List: {
      if (holds_array(*expr.type))
        fail("an array is written as a literal inside an expression",
             "declare it as a variable first");
      const Place made = in_registers(expr.type);
      initialize(made, expr.type, std::make_shared<Expr>(expr));
      return made.registers;
    }
    default:
      return read(place(expr), expr.type);
  }
}

}  // namespace loopcast::skeleton
