#include "workloads/dependence/survey.hpp"

#include "workloads/c/front_end.hpp"
#include "workloads/c/library.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/updates.hpp"
#include "workloads/ir/walk.hpp"

#include <algorithm>

namespace loopcast::dependence {
namespace {

using ir::Expr;

/// The variable that an assignment names, or -1.
int assigned_variable(const Expr& expr) {
  const bool named =
      expr.kind == Expr::Kind::Assign && expr.operands[0]->kind == Expr::Kind::Variable;
  return named ? expr.operands[0]->id : -1;
}

bool moves_along(const Expr& assign) {
  const Expr& value = *assign.operands[1];
  return assign.op != ir::Operator::None ||
         (value.kind == Expr::Kind::Binary && value.op != ir::Operator::Comma &&
          value.operands[0]->kind == Expr::Kind::Variable &&
          value.operands[0]->id == assign.operands[0]->id);
}

std::pair<int, std::int64_t> field_named(const ir::Program& program, const Expr& member) {
  const int record = member.operands[0]->type->record;
  return {record, program.records[record].fields[member.id].offset};
}

void add_changes(const ir::Program& program, const Expr& expr, Changes& changes) {
  if (const int variable = assigned_variable(expr); variable >= 0)
    changes.variables.try_emplace(variable, true).first->second &= moves_along(expr);
  if (expr.kind == Expr::Kind::Assign && expr.operands[0]->kind == Expr::Kind::Member)
    changes.fields.insert(field_named(program, *expr.operands[0]));
  changes.calls_unseen_code |= is_unseen_code(expr);
}

}  // namespace

bool is_unseen_code(const Expr& expr) {
  return ir::is_builtin(expr, ir::Builtin::Skipped) && !c::is_skipped_function(expr.name) &&
         !c::is_input(expr.name) && expr.name != "errno" && expr.name != ir::allows_nesting &&
         expr.name != "stdin" && expr.name != "stdout" && expr.name != "stderr";
}

Survey::Survey(const ir::Program& source) : program(source), assignments(source.variables.size()) {
  std::set<int> reassigned;
  const auto visit = [&](const Expr& expr) {
    find_exposed_fields(expr);
    if (expr.kind == Expr::Kind::AddressOf) {
      const Expr* base = expr.operands[0].get();
      while (base->kind == Expr::Kind::Member) base = base->operands[0].get();
      if (base->kind == Expr::Kind::Variable) address_taken_.insert(base->id);
    }
    const int variable = assigned_variable(expr);
    if (variable < 0) return;
    ++assignments[variable];
    const Expr& value = *ir::without_casts(expr.operands[1]);
    const bool fresh = ir::is_builtin(value, ir::Builtin::Allocate) ||
                       ir::is_builtin(value, ir::Builtin::AllocateZeroed);
    if (fresh) allocated.insert(variable);
    if (!fresh && (value.kind != Expr::Kind::Integer || expr.op != ir::Operator::None)) {
      reassigned.insert(variable);
    }
  };
  for (int id = 0; id < std::ssize(program.functions); ++id) {
    if (id == program.driver) continue;
    for (const int parameter : program.functions[id].parameters) ++assignments[parameter];
    ir::for_each_expr(program.functions[id].body, visit);
    ir::for_each_stmt(program.functions[id].body, [&](const ir::Stmt& stmt) {
      find_updates(stmt);
      if (stmt.expr) note_conversion(*stmt.expr);
      if (stmt.kind == ir::Stmt::Kind::Declare && stmt.expr) ++assignments[stmt.variable];
    });
  }
  for (int id = 0; id < std::ssize(program.variables); ++id) {
    const ir::Variable& variable = program.variables[id];
    ir::for_each_expr(variable.initializer, visit);
    if (variable.type->is_array() || variable.type->is_record()) address_taken_.insert(id);
    if (!variable.initializer) continue;
    note_conversion(*variable.initializer);
    ++assignments[id];
    if (ir::without_casts(variable.initializer)->kind != Expr::Kind::Integer) reassigned.insert(id);
  }
  for (const int variable : reassigned) allocated.erase(variable);
  find_contained();
}

// The value of a loop's advance is not used, nor are those under a statement's commas and casts.
void Survey::find_updates(const ir::Stmt& stmt) {
  if (stmt.loop.advance) find_updates(ir::make_statement(stmt.loop.advance));
  if (stmt.kind == ir::Stmt::Kind::Expression &&
      (stmt.expr->op == ir::Operator::Comma || stmt.expr->kind == Expr::Kind::Cast)) {
    for (const ir::ExprPtr& part : stmt.expr->operands) find_updates(ir::make_statement(part));
  }
  const std::optional<ir::Update> update = update_of(program, stmt);
  if (!update || ir::has_side_effects(update->target)) return;
  updates[update->target.get()] = update->op;
  for (const ir::ExprPtr& read : update->reads) updates[read.get()] = update->op;
}

void Survey::find_contained() {
  for (int id = 0; id < std::ssize(program.variables); ++id) {
    const ir::Variable& variable = program.variables[id];
    if (variable.storage == ir::Variable::Storage::Local && variable.type->is_array())
      contained_.insert(id);
  }
  const auto note = [&](const ir::ExprPtr& value) {
    if (value && value->type->is_pointer() &&
        (value->kind == Expr::Kind::Cast || value->kind == Expr::Kind::AddressOf))
      contained_.erase(ir::root_variable(value));
  };
  for (const ir::Function& function : program.functions) {
    acts_outside_main |= function.runs_unasked;
    ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) { note(stmt.expr); });
    ir::for_each_expr(function.body, [&](const Expr& expr) {
      reads_errno |= ir::is_builtin(expr, ir::Builtin::Skipped) && expr.name == "errno";
      acts_outside_main |=
          ir::is_builtin(expr, ir::Builtin::Skipped) && expr.name.ends_with("exit");
      for (const int id : is_unseen_code(expr) ? expr.mentions : std::vector<int>())
        contained_.erase(id);
      const bool subscripts =
          expr.kind == Expr::Kind::Index || expr.kind == Expr::Kind::Dereference;
      std::for_each(expr.operands.begin() + (subscripts ? 1 : 0), expr.operands.end(), note);
    });
  }
}

void Survey::expose(const ir::TypePtr& type) {
  const ir::TypePtr whole = ir::innermost_element(type);
  if (!whole->is_record()) return;
  for (const ir::Field& field : program.records[whole->record].fields) {
    exposed_fields.emplace(whole->record, field.offset);
    expose(field.type);
  }
}

void Survey::find_exposed_fields(const Expr& expr) {
  if (expr.kind == Expr::Kind::AddressOf && expr.operands[0]->kind == Expr::Kind::Member)
    exposed_fields.insert(field_named(program, *expr.operands[0]));
  // The walker sees through the conversions in the arguments of these.
  if (ir::is_builtin(expr, ir::Builtin::Free) || ir::is_builtin(expr, ir::Builtin::Fill) ||
      ir::is_builtin(expr, ir::Builtin::Copy)) {
    return;
  }
  for (const ir::ExprPtr& cast : expr.operands) note_conversion(*cast);
}

void Survey::note_conversion(const Expr& cast) {
  if (cast.kind != Expr::Kind::Cast) return;
  const ir::TypePtr& from = cast.operands[0]->type->element;
  const ir::TypePtr& to = cast.type->element;
  if (!from || from->kind == ir::Type::Kind::Void || (to && ir::same_type(*from, *to)) ||
      cast.type->kind == ir::Type::Kind::Bool) {
    return;
  }
  expose(from);
  if (to) expose(to);
}

bool Survey::tracks(int variable) const {
  if (variable < 0) return false;
  const ir::Type& type = *program.variables[variable].type;
  return (type.is_integer() || type.is_pointer()) && !type.is_volatile &&
         !address_taken_.contains(variable);
}

const Changes& Survey::changes_in(const ir::Stmt& stmt) const {
  const auto [entry, is_new] = changes_.try_emplace(&stmt);
  Changes& changes = entry->second;
  if (!is_new) return changes;
  const ir::Stmt header{.expr = stmt.loop.counted ? nullptr : stmt.loop.advance,
                        .loop = {.condition = stmt.loop.condition}};
  for (const ir::Stmt* part : {&header, &stmt.body.back()}) {
    for (const ir::Stmt* code : reached_code(program, *part))
      ir::for_each_expr(*code, [&](const Expr& expr) { add_changes(program, expr, changes); });
  }
  return changes;
}

}  // namespace loopcast::dependence
