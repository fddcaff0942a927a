#include "workloads/spmd/code.hpp"

#include <algorithm>
#include <iterator>

#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

/// By Call: the functions of the native run-time library.
constexpr const char* call_names[] = {
    "rank",        "bind",   "begin",   "end",       "enter",  "leave",      "argument",
    "start",       "finish", "inspect", "reserve",   "touch",  "met_remote", "inspected",
    "count_below", "send",   "receive", "broadcast", "reduce", "step"};
static_assert(std::size(call_names) == static_cast<std::size_t>(Call::Step) + 1);

}  // namespace

ExprPtr host_call(Call call, const std::vector<Long>& arguments) {
  const int id = static_cast<int>(call);
  return ir::make_host_call(id, std::string("lc_ranks_") + call_names[id], arguments);
}

Stmt host_statement(Call call, const std::vector<Long>& arguments) {
  return ir::make_statement(host_call(call, arguments));
}

bool is_call(const Expr& expr, Call call) {
  return ir::is_builtin(expr, ir::Builtin::Host) && expr.id == static_cast<int>(call);
}

bool has_call(const Stmt& stmt, Call call) {
  return ir::any_expr(stmt, [&](const Expr& expr) { return is_call(expr, call); });
}

ExprPtr Code::array(const std::string& name, const ir::TypePtr& element, Index extent) {
  ExprPtr made = variable(name, ir::array_of(element, Long(extent).expr));
  program.variables.back().storage = ir::Variable::Storage::Static;
  program.variables.back().function = program.driver;  // No array of the source is there.
  program.variables.back().initializer = ir::make_expr(Expr::Kind::List, made->type, {});
  return made;
}

void Code::substitute(Stmt& root, const std::map<int, ExprPtr>& values) {
  const auto renamed = [&](int& id) {
    const auto found = values.find(id);
    if (found == values.end()) return;
    id = found->second->kind == Expr::Kind::Variable ? found->second->id : -1;
  };
  ir::change_each_stmt(root, [&](Stmt& stmt) {
    change_own_exprs(stmt, [&](const ExprPtr& expr) { return substituted(expr, values); });
    if (stmt.loop.counted) renamed(stmt.loop.counted->counter);
    ir::Directive& directive = stmt.directive;
    for (auto* ids : {&directive.privates, &directive.first_privates, &directive.last_privates}) {
      std::ranges::for_each(*ids, renamed);
      std::erase(*ids, -1);
    }
    for (ir::Reduction& reduction : directive.reductions) {
      const auto found = values.find(reduction.variable);
      if (found != values.end()) reduction.variable = ir::root_variable(found->second);
    }
    if (stmt.kind != Stmt::Kind::Declare) return;
    renamed(stmt.variable);
    ir::TypePtr& type = program.variables[stmt.variable].type;
    type = substituted(type, values);
  });
}

std::map<int, ExprPtr> Code::rename(Stmt& root, const std::vector<int>& others) {
  std::map<int, ExprPtr> fresh;
  const auto add = [&](int id) {
    const ir::Variable old = program.variables[id];
    if (fresh.contains(id)) return;
    fresh[id] = variable(old.name, substituted(old.type, fresh));
    program.variables.back().position = old.position;
  };
  std::ranges::for_each(others, add);
  for (const int id : declared_in(root)) {
    if (program.variables[id].storage == ir::Variable::Storage::Local) add(id);
  }
  substitute(root, fresh);
  return fresh;
}

Stmt Code::copy(Stmt root) {
  rename(root);
  ir::change_each_stmt(root, [&](Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::Loop) stmt.loop.id = program.loop_count++;
  });
  return root;
}

}  // namespace loopcast::spmd
