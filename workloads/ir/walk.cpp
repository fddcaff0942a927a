#include "workloads/ir/walk.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <string>
#include <tuple>
#include <utility>

#include "workloads/ir/build.hpp"

namespace loopcast::ir {
namespace {

/// Calls `use` on each expression slot of one statement, but not on those of `counted`.
template <typename Statement, typename Use>
void for_each_slot(Statement& stmt, const Use& use) {
  use(stmt.expr);
  use(stmt.loop.condition);
  use(stmt.loop.advance);
  use(stmt.directive.condition);
  use(stmt.directive.thread_count);
  use(stmt.directive.chunk);
  for (auto& reduction : stmt.directive.reductions) {
    use(reduction.first);
    use(reduction.length);
  }
}

void add_callees(const Program& program, const Stmt& code, std::vector<int>& found) {
  for_each_expr(code, [&](const Expr& expr) {
    if (expr.kind != Expr::Kind::Call || std::ranges::count(found, expr.id) > 0) return;
    found.push_back(expr.id);
    add_callees(program, program.functions[expr.id].body, found);
  });
}

}  // namespace

void for_each_stmt(const Stmt& root, const std::function<void(const Stmt&)>& visit) {
  visit(root);
  for (const Stmt& child : root.body) for_each_stmt(child, visit);
}

void change_each_stmt(Stmt& root, const std::function<void(Stmt&)>& change) {
  change(root);
  for (Stmt& child : root.body) change_each_stmt(child, change);
}

bool any_stmt(const Stmt& root, const std::function<bool(const Stmt&)>& test) {
  return test(root) ||
         std::ranges::any_of(root.body, [&](const Stmt& child) { return any_stmt(child, test); });
}

bool has_stmt(const Stmt& root, Stmt::Kind kind) {
  return any_stmt(root, [&](const Stmt& stmt) { return stmt.kind == kind; });
}

void for_each_expr(const ExprPtr& root, const ExprVisitor& visit) {
  if (!root) return;
  visit(*root);
  for (const ExprPtr& operand : root->operands) for_each_expr(operand, visit);
}

void for_each_expr(const Stmt& root, const ExprVisitor& visit) {
  for_each_stmt(root, [&](const Stmt& stmt) {
    for_each_slot(stmt, [&](const ExprPtr& slot) { for_each_expr(slot, visit); });
  });
}

bool any_expr(const ExprPtr& root, const std::function<bool(const Expr&)>& test) {
  if (!root) return false;
  return test(*root) || std::ranges::any_of(root->operands, [&](const ExprPtr& operand) {
           return any_expr(operand, test);
         });
}

bool any_expr(const Stmt& root, const std::function<bool(const Expr&)>& test) {
  bool found = false;
  for_each_expr(root, [&](const Expr& expr) { found = found || test(expr); });
  return found;
}

bool mentions(const ExprPtr& root, const Variables& variables) {
  return any_expr(root, [&](const Expr& part) {
    return part.kind == Expr::Kind::Variable && variables.contains(part.id);
  });
}

bool mentions(const Stmt& root, const Variables& variables) {
  return any_expr(root, [&](const Expr& part) {
    return part.kind == Expr::Kind::Variable && variables.contains(part.id);
  });
}

Variables declared_in(const Stmt& root) {
  Variables declared;
  for_each_stmt(root, [&](const Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::Declare) declared.insert(stmt.variable);
  });
  return declared;
}

bool has_part(const Program& program, const Type& type,
              const std::function<bool(const Type&)>& test) {
  if (test(type)) return true;
  if (type.is_array()) return has_part(program, *type.element, test);
  return type.is_record() &&
         std::ranges::any_of(program.records[type.record].fields, [&](const Field& field) {
           return has_part(program, *field.type, test);
         });
}

Definition definition_of(const Stmt& stmt) {
  if (stmt.kind == Stmt::Kind::Declare) return {stmt.variable, stmt.expr};
  const bool assigns = stmt.kind == Stmt::Kind::Expression &&
                       stmt.expr->kind == Expr::Kind::Assign && stmt.expr->op == Operator::None &&
                       stmt.expr->operands[0]->kind == Expr::Kind::Variable;
  return assigns ? Definition{stmt.expr->operands[0]->id, stmt.expr->operands[1]} : Definition{};
}

std::strong_ordering order(const ExprPtr& a, const ExprPtr& b) {
  const auto key = [](const Expr& expr) {
    return std::tuple(expr.kind, expr.op, expr.id, expr.integer,
                      std::bit_cast<std::int64_t>(expr.real), std::string_view(expr.name),
                      expr.type->kind, expr.type->bytes, expr.type->is_signed);
  };
  if (const auto own = key(*a) <=> key(*b); own != 0) return own;
  return std::lexicographical_compare_three_way(a->operands.begin(), a->operands.end(),
                                                b->operands.begin(), b->operands.end(), order);
}

ExprPtr with_operands(const ExprPtr& expr, std::vector<ExprPtr> operands) {
  return operands == expr->operands ? expr : copy_with(expr, &Expr::operands, std::move(operands));
}

ExprPtr rewrite(const ExprPtr& root, const ExprRewriter& change) {
  if (!root) return nullptr;
  std::vector<ExprPtr> operands = root->operands;
  for (ExprPtr& operand : operands) operand = rewrite(operand, change);
  return change(with_operands(root, std::move(operands)));
}

void rewrite(Stmt& root, const ExprRewriter& change) {
  change_each_stmt(root, [&](Stmt& stmt) {
    change_own_exprs(stmt, [&](const ExprPtr& expr) { return rewrite(expr, change); });
  });
}

void change_own_exprs(Stmt& stmt, const ExprRewriter& change) {
  const auto update = [&](ExprPtr& slot) {
    if (slot) slot = change(slot);
  };
  for_each_slot(stmt, update);
  if (auto& counted = stmt.loop.counted) {
    for (ExprPtr* slot : {&counted->first, &counted->limit, &counted->step}) update(*slot);
  }
}

ExprPtr replace(const ExprPtr& root, const ExprRewriter& change) {
  if (!root) return nullptr;
  if (ExprPtr changed = change(root)) return changed;
  std::vector<ExprPtr> operands = root->operands;
  for (ExprPtr& operand : operands) operand = replace(operand, change);
  return with_operands(root, std::move(operands));
}

bool is_reference(const Expr& expr) {
  return (expr.kind == Expr::Kind::Index || expr.kind == Expr::Kind::Dereference ||
          expr.kind == Expr::Kind::Member) &&
         !expr.type->is_array();
}

bool has_side_effects(const ExprPtr& expr) {
  return any_expr(expr, [](const Expr& part) {
    if (part.kind != Expr::Kind::Builtin)
      return part.kind == Expr::Kind::Assign || part.kind == Expr::Kind::Call;
    return part.builtin != Builtin::Math && part.builtin != Builtin::ThreadNumber &&
           part.builtin != Builtin::ThreadCount && part.builtin != Builtin::InParallel &&
           part.builtin != Builtin::MaxThreads;
  });
}

std::vector<int> reachable_functions(const Program& program, int function) {
  if (function < 0) return {};
  std::vector<int> found{function};
  add_callees(program, program.functions[function].body, found);
  return found;
}

std::set<int> callees(const Program& program, const Stmt& code) {
  std::vector<int> found;
  add_callees(program, code, found);
  return {found.begin(), found.end()};
}

std::vector<const Stmt*> reached_code(const Program& program, const Stmt& code) {
  std::vector<const Stmt*> all{&code};
  for (const int id : callees(program, code)) all.push_back(&program.functions[id].body);
  return all;
}

int find_function(const Program& program, std::string_view name) {
  for (int id = 0; id < std::ssize(program.functions); ++id) {
    if (program.functions[id].name == name) return id;
  }
  return -1;
}

std::vector<FoundLoop> all_loops(const Program& program) {
  std::vector<FoundLoop> loops;
  for (std::size_t id = 0; id < program.functions.size(); ++id) {
    for_each_stmt(program.functions[id].body, [&](const Stmt& stmt) {
      if (stmt.kind == Stmt::Kind::Loop) loops.push_back({static_cast<int>(id), &stmt});
    });
  }
  return loops;
}

FoundLoop find_loop(const Program& program, std::string_view name) {
  for (const FoundLoop& found : all_loops(program)) {
    const std::string line = std::to_string(found.stmt->position.line);
    if (name == found.stmt->loop.label) return found;
    if (found.stmt->loop.label.find('/') != std::string::npos) continue;  // A transformation's own.
    if ((name == line && found.stmt->position.file == 0) ||
        name == program.functions[found.function].name + ":" + line) {
      return found;
    }
  }
  return {};
}

FoundLoop loop_with_id(const Program& program, int id) {
  const std::vector<FoundLoop> loops = all_loops(program);
  const auto found =
      std::ranges::find_if(loops, [&](const FoundLoop& each) { return each.stmt->loop.id == id; });
  assert(found != loops.end());
  return *found;
}

}  // namespace loopcast::ir
