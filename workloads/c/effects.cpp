#include "workloads/c/effects.hpp"

#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::c {
namespace {

using ir::Expr;

void add_effects(const ir::Program& program, const Expr& expr, bool in_callee, Effects& effects,
                 std::set<int>& visited) {
  const auto is_visible = [&](int id) {
    return !in_callee || program.variables[id].storage == ir::Variable::Storage::Static;
  };
  if (expr.kind == Expr::Kind::Variable && is_visible(expr.id)) effects.mentioned.insert(expr.id);
  if (expr.kind == Expr::Kind::Builtin) {
    effects.is_pure &= !ir::has_side_effects(ir::make_builtin(expr.builtin, "", expr.type));
    effects.exits |= expr.builtin == ir::Builtin::Exit;
  }
  if (expr.kind == Expr::Kind::Call && visited.insert(expr.id).second) {
    ir::for_each_expr(program.functions[expr.id].body, [&](const Expr& part) {
      add_effects(program, part, true, effects, visited);
    });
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
Effects gather(const ir::Program& program, const Code& code) {
  Effects effects;
  std::set<int> visited;
  ir::for_each_expr(code,
                    [&](const Expr& part) { add_effects(program, part, false, effects, visited); });
  return effects;
}

}  // namespace

Effects effects_of(const ir::Program& program, const ir::ExprPtr& expr) {
  return gather(program, expr);
}
Effects effects_of(const ir::Program& program, const ir::Stmt& stmt) {
  return gather(program, stmt);
}

Effects effects_of(const ir::Program& program, const std::vector<int>& functions) {
  Effects effects;
  std::set<int> visited(functions.begin(), functions.end());
  const auto add = [&](const Expr& part) { add_effects(program, part, false, effects, visited); };
  for (const int function : functions) ir::for_each_expr(program.functions[function].body, add);
  for (const ir::Variable& variable : program.variables) {
    if (!visited.contains(variable.function)) continue;
    for (ir::TypePtr type = variable.declared_type; type; type = type->element)
      ir::for_each_expr(type->extent, add);
  }
  return effects;
}

std::set<int> changed_in(const ir::Program& program, const ir::Stmt& stmt) {
  std::set<int> changed = effects_of(program, stmt).assigned;
  ir::for_each_stmt(stmt, [&](const ir::Stmt& part) { changed.insert(part.variable); });
  return changed;
}

}  // namespace loopcast::c
