#include "workloads/ir/updates.hpp"

#include <algorithm>

#include "workloads/ir/nest.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::ir {
namespace {

bool same(const ExprPtr& a, const ExprPtr& b) { return order(a, b) == 0; }

/// Below the casts that keep the order of values: widening, and rounding between floats. With
/// `low_bytes`, also below those that keep so many bytes of an integer.
ExprPtr bare(ExprPtr expr, std::int64_t low_bytes = INT64_MAX) {
  while (expr->kind == Expr::Kind::Cast) {
    const Type& to = *expr->type;
    const Type& from = *expr->operands[0]->type;
    const bool widens = to.bytes > from.bytes && (to.is_signed || !from.is_signed);
    const bool keeps_integer =
        to.kind == Type::Kind::Integer && from.is_integer() && (widens || to.bytes >= low_bytes);
    if (!keeps_integer && !(to.is_floating() && from.is_floating())) break;
    expr = expr->operands[0];
  }
  return expr;
}

/// Min or Max if `condition ? chosen : other` is that of the two, else None.
Operator extremum(const ExprPtr& condition, const ExprPtr& chosen, const ExprPtr& other) {
  const Operator op = condition->op;
  if (condition->kind != Expr::Kind::Binary || op < Operator::Less || op > Operator::GreaterEqual)
    return Operator::None;
  const bool less = op == Operator::Less || op == Operator::LessEqual;
  for (const int side : {0, 1}) {
    if (same(bare(condition->operands[side]), bare(chosen)) &&
        same(bare(condition->operands[1 - side]), bare(other))) {
      return less == (side == 0) ? Operator::Min : Operator::Max;
    }
  }
  return Operator::None;
}

Operator family(Operator op) {
  if (op == Operator::Add || op == Operator::Subtract) return Operator::Add;
  const bool commutes = op == Operator::Multiply || op == Operator::BitAnd ||
                        op == Operator::BitOr || op == Operator::BitXor || op == Operator::Min ||
                        op == Operator::Max;
  return commutes ? op : Operator::None;
}

/// The operator with which `expr` combines its operands.
Operator family_of(const Program& program, const ExprPtr& expr) {
  const auto& operands = expr->operands;
  if (expr->kind == Expr::Kind::Binary) return family(expr->op);
  if (expr->kind == Expr::Kind::Conditional && !has_side_effects(expr))
    return extremum(operands[0], operands[1], operands[2]);
  if (expr->kind == Expr::Kind::Builtin && operands.size() == 2) {
    if (expr->name.starts_with("fmin")) return Operator::Min;
    if (expr->name.starts_with("fmax")) return Operator::Max;
  }
  if (expr->kind != Expr::Kind::Call || operands.size() != 2) return Operator::None;
  // The user's own min or max.
  const Stmt* body = &sole_statement(program.functions[expr->id].body);
  if (body->kind != Stmt::Kind::Return || !body->expr ||
      body->expr->kind != Expr::Kind::Conditional)
    return Operator::None;
  const auto& parameters = program.functions[expr->id].parameters;
  const auto is = [&](int arm, int parameter) {
    return body->expr->operands[arm]->is_variable(parameters[parameter]);
  };
  return (is(1, 0) && is(2, 1)) || (is(1, 1) && is(2, 0)) ? family_of(program, body->expr)
                                                          : Operator::None;
}

/// Notes where the target is one term of `tree`, a tree of the update's operator. False if it is
/// none.
bool find_reads(const Program& program, const ExprPtr& tree, Update& update) {
  // The low bytes of a sum, a product or a bitwise result hang only on those of its terms.
  const bool compares = update.op == Operator::Min || update.op == Operator::Max;
  const ExprPtr expr = compares ? bare(tree) : bare(tree, update.target->type->bytes);
  if (same(expr, update.target)) {
    update.reads.push_back(expr);
    return true;
  }
  if (family_of(program, expr) != update.op) return false;
  const auto is_in = [&](const ExprPtr& part) { return find_reads(program, part, update); };
  const auto& operands = expr->operands;
  if (expr->kind == Expr::Kind::Conditional)
    return std::ranges::any_of(operands[0]->operands, is_in) &&
           (is_in(operands[1]) || is_in(operands[2]));
  return is_in(operands[0]) || (expr->op != Operator::Subtract && is_in(operands[1]));
}

}  // namespace

std::optional<Update> update_of(const Program& program, const Stmt& stmt) {
  const bool tests = stmt.kind == Stmt::Kind::If && !has_side_effects(stmt.expr) &&
                     stmt.body[1].kind == Stmt::Kind::Block && stmt.body[1].body.empty();
  const Stmt& store = tests ? sole_statement(stmt.body[0]) : stmt;
  if (store.kind != Stmt::Kind::Expression || store.expr->kind != Expr::Kind::Assign) return {};
  const ExprPtr& target = store.expr->operands[0];
  const ExprPtr& value = store.expr->operands[1];
  if (target->type->kind != Type::Kind::Integer && !target->type->is_floating()) return {};
  Update update{target, family(store.expr->op)};
  if (store.expr->op != Operator::None) {
    // An integer that is cut off after every step depends on the order of the steps.
    if (tests || (target->type->is_integer() && !value->type->is_integer())) return {};
  } else if (has_side_effects(target)) {
    return {};
  } else if (tests) {
    update.op = extremum(stmt.expr, value, target);
    if (update.op == Operator::None) return {};
    const auto& compared = stmt.expr->operands;
    update.reads = {bare(compared[same(bare(compared[0]), target) ? 0 : 1])};
  } else {
    update.op = family_of(program, bare(value, target->type->bytes));
    if (update.op == Operator::None || !find_reads(program, value, update)) return {};
  }
  return update.op == Operator::None ? std::nullopt : std::optional(update);
}

}  // namespace loopcast::ir
