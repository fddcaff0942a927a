#include "workloads/dependence/updates.hpp"

#include <algorithm>

#include "workloads/ir/build.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;

bool same(const ExprPtr& a, const ExprPtr& b) {
  return a->kind == b->kind && a->op == b->op && a->id == b->id && a->integer == b->integer &&
         a->real == b->real && a->name == b->name && ir::same_type(*a->type, *b->type) &&
         std::equal(a->operands.begin(), a->operands.end(), b->operands.begin(), b->operands.end(),
                    same);
}

/// Below the casts that keep the order of values: widening, and rounding between floats.
ExprPtr bare(ExprPtr expr) {
  while (expr->kind == Expr::Kind::Cast) {
    const ir::Type& to = *expr->type;
    const ir::Type& from = *expr->operands[0]->type;
    const bool widens = to.is_integer() && from.is_integer() && to.bytes > from.bytes &&
                        (to.is_signed || !from.is_signed);
    if (!widens && !(to.is_floating() && from.is_floating())) break;
    expr = expr->operands[0];
  }
  return expr;
}

/// The one statement that `stmt` comes to, or null.
const Stmt* only_statement(const Stmt& stmt) {
  if (stmt.kind != Stmt::Kind::Block) return &stmt;
  return stmt.body.size() == 1 ? only_statement(stmt.body[0]) : nullptr;
}

/// Min or Max if `condition ? chosen : other` is that of the two, else None.
Operator extremum(const ExprPtr& condition, const ExprPtr& chosen, const ExprPtr& other) {
  const Operator op = condition->op;
  if (condition->kind != Expr::Kind::Binary || op < Operator::Less || op > Operator::GreaterEqual) {
    return Operator::None;
  }
  const bool less = op == Operator::Less || op == Operator::LessEqual;
  for (const int side : {0, 1}) {
    if (same(bare(condition->operands[side]), bare(chosen)) &&
        same(bare(condition->operands[1 - side]), bare(other))) {
      return less == (side == 0) ? Operator::Min : Operator::Max;
    }
  }
  return Operator::None;
}

class UpdateFinder {
 public:
  UpdateFinder(const ir::Program& program, Updates& updates)
      : program_(program), updates_(updates) {}

  void statement(const Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::Expression) discarded(stmt.expr);
    if (stmt.kind == Stmt::Kind::Loop && stmt.loop.advance) discarded(stmt.loop.advance);
    if (stmt.kind != Stmt::Kind::If || ir::has_side_effects(stmt.expr)) return;
    const Stmt* then = only_statement(stmt.body[0]);
    const bool no_else = stmt.body[1].kind == Stmt::Kind::Block && stmt.body[1].body.empty();
    if (!no_else || then == nullptr || then->kind != Stmt::Kind::Expression) return;
    const Expr& assign = *then->expr;
    if (assign.kind != Expr::Kind::Assign || assign.op != Operator::None) return;
    const ExprPtr& target = assign.operands[0];
    const Operator op = extremum(stmt.expr, assign.operands[1], target);
    if (op == Operator::None || !can_reduce(target)) return;
    const int side = same(bare(stmt.expr->operands[0]), target) ? 0 : 1;
    updates_[target.get()] = updates_[bare(stmt.expr->operands[side]).get()] = op;
  }

 private:
  static bool can_reduce(const ExprPtr& target) {
    return (target->type->kind == ir::Type::Kind::Integer || target->type->is_floating()) &&
           !ir::has_side_effects(target);
  }

  /// An expression whose value is not used.
  void discarded(const ExprPtr& expr) {
    if (expr->op == Operator::Comma || expr->kind == Expr::Kind::Cast) {
      for (const ExprPtr& operand : expr->operands) discarded(operand);
    }
    if (expr->kind != Expr::Kind::Assign || !can_reduce(expr->operands[0])) return;
    const ExprPtr& target = expr->operands[0];
    const ExprPtr value = bare(expr->operands[1]);
    Operator op = family(expr->op);
    if (expr->op != Operator::None) {
      // An integer that is cut off after every step depends on the order of the steps.
      if (target->type->is_integer() && !expr->operands[1]->type->is_integer()) return;
    } else if (op = family_of(value); op == Operator::None || !mark(target, value, op)) {
      return;
    }
    if (op != Operator::None) updates_[target.get()] = op;
  }

  static Operator family(Operator op) {
    if (op == Operator::Add || op == Operator::Subtract) return Operator::Add;
    const bool commutes = op == Operator::Multiply || op == Operator::BitAnd ||
                          op == Operator::BitOr || op == Operator::BitXor || op == Operator::Min ||
                          op == Operator::Max;
    return commutes ? op : Operator::None;
  }

  /// The operator with which `expr` combines its operands.
  Operator family_of(const ExprPtr& expr) const {
    const auto& operands = expr->operands;
    if (expr->kind == Expr::Kind::Binary) return family(expr->op);
    if (expr->kind == Expr::Kind::Conditional && !ir::has_side_effects(expr)) {
      return extremum(operands[0], operands[1], operands[2]);
    }
    if (expr->kind == Expr::Kind::Builtin && operands.size() == 2) {
      if (expr->name.starts_with("fmin")) return Operator::Min;
      if (expr->name.starts_with("fmax")) return Operator::Max;
    }
    if (expr->kind != Expr::Kind::Call || operands.size() != 2) return Operator::None;
    // The user's own min or max.
    const Stmt* body = only_statement(program_.functions[expr->id].body);
    if (body == nullptr || body->kind != Stmt::Kind::Return || !body->expr ||
        body->expr->kind != Expr::Kind::Conditional) {
      return Operator::None;
    }
    const auto& parameters = program_.functions[expr->id].parameters;
    const auto is = [&](int arm, int parameter) {
      const Expr& chosen = *body->expr->operands[arm];
      return chosen.kind == Expr::Kind::Variable && chosen.id == parameters[parameter];
    };
    return (is(1, 0) && is(2, 1)) || (is(1, 1) && is(2, 0)) ? family_of(body->expr)
                                                            : Operator::None;
  }

  /// Marks `target` where it is one term of `expr`, a tree of `op`. False if it is not one.
  bool mark(const ExprPtr& target, const ExprPtr& cast, Operator op) {
    const ExprPtr expr = bare(cast);
    if (same(expr, target)) {
      updates_[expr.get()] = op;
      return true;
    }
    if (family_of(expr) != op) return false;
    const auto& operands = expr->operands;
    if (expr->kind == Expr::Kind::Conditional) {
      const auto& compared = operands[0]->operands;
      return (mark(target, compared[0], op) || mark(target, compared[1], op)) &&
             (mark(target, operands[1], op) || mark(target, operands[2], op));
    }
    return mark(target, operands[0], op) ||
           (expr->op != Operator::Subtract && mark(target, operands[1], op));
  }

  const ir::Program& program_;
  Updates& updates_;
};

}  // namespace

Updates find_updates(const ir::Program& program) {
  Updates updates;
  UpdateFinder finder(program, updates);
  for (const ir::Function& function : program.functions) {
    ir::for_each_stmt(function.body, [&](const Stmt& stmt) { finder.statement(stmt); });
  }
  return updates;
}

}  // namespace loopcast::dependence
