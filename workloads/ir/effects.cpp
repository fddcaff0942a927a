#include "workloads/ir/effects.hpp"

#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::ir {
namespace {

void add_effects(const Program& program, const Expr& expr, bool in_callee, Effects& effects,
                 std::set<int>& visited) {
  const auto is_visible = [&](int id) {
    return !in_callee || program.variables[id].storage == Variable::Storage::Static;
  };
  if (expr.kind == Expr::Kind::Variable && is_visible(expr.id)) effects.mentioned.insert(expr.id);
  if (expr.kind == Expr::Kind::Builtin) {
    effects.is_pure &= !has_side_effects(make_builtin(expr.builtin, "", expr.type));
    effects.exits |= expr.builtin == Builtin::Exit;
  }
  if (expr.kind == Expr::Kind::Call && visited.insert(expr.id).second) {
    for_each_expr(program.functions[expr.id].body,
                  [&](const Expr& part) { add_effects(program, part, true, effects, visited); });
  }
  if (expr.kind != Expr::Kind::Assign && expr.kind != Expr::Kind::AddressOf) return;
  const Expr* target = expr.operands[0].get();
  while (target->kind == Expr::Kind::Member) target = target->operands[0].get();
  const bool assigns = expr.kind == Expr::Kind::Assign;
  if (target->kind == Expr::Kind::Variable) {
    if (!is_visible(target->id)) return;
    (assigns ? effects.assigned : effects.exposed).insert(target->id);
  }
  effects.is_pure &= !assigns;
  effects.stores_through_pointer |=
      assigns && target->kind == Expr::Kind::Dereference && expr.type->is_integer();
}

template <class Code>
Effects gather(const Program& program, const Code& code) {
  Effects effects;
  std::set<int> visited;
  for_each_expr(code,
                [&](const Expr& part) { add_effects(program, part, false, effects, visited); });
  return effects;
}

}  // namespace

Effects effects_of(const Program& program, const ExprPtr& expr) { return gather(program, expr); }
Effects effects_of(const Program& program, const Stmt& stmt) { return gather(program, stmt); }

Effects effects_of(const Program& program, const std::vector<int>& functions) {
  Effects effects;
  std::set<int> visited(functions.begin(), functions.end());
  const auto add = [&](const Expr& part) { add_effects(program, part, false, effects, visited); };
  for (const int function : functions) for_each_expr(program.functions[function].body, add);
  for (const Variable& variable : program.variables) {
    if (!visited.contains(variable.function)) continue;
    for (TypePtr type = variable.declared_type; type; type = type->element)
      for_each_expr(type->extent, add);
  }
  return effects;
}

std::set<int> changed_in(const Program& program, const Stmt& stmt) {
  std::set<int> changed = effects_of(program, stmt).assigned;
  changed.merge(declared_in(stmt));
  return changed;
}

bool is_invariant(const Program& program, const ExprPtr& expr, const Stmt& stmt) {
  return !has_side_effects(expr) && !mentions(expr, changed_in(program, stmt));
}

bool has_invariant_bounds(const Program& program, const Stmt& loop, const Stmt& nest) {
  const CountedLoop& header = *loop.loop.counted;
  const Variables changed = changed_in(program, nest);
  return !mentions(header.first, changed) && !mentions(header.limit, changed) &&
         !mentions(header.step, changed);
}

}  // namespace loopcast::ir
