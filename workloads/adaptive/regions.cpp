#include "workloads/adaptive/regions.hpp"

#include <algorithm>
#include <set>

#include "workloads/ir/build.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {
namespace {

using ir::Expr;
using ir::Stmt;
using DirectiveKind = ir::Directive::Kind;

void add_callees(const ir::Program& program, const Stmt& stmt, std::set<int>& functions) {
  ir::for_each_expr(stmt, [&](const Expr& expr) {
    if (expr.kind != Expr::Kind::Call || functions.contains(expr.id)) return;
    for (const int callee : ir::reachable_functions(program, expr.id)) functions.insert(callee);
  });
}

class Finder {
 public:
  explicit Finder(ir::Program& program) : program_(program) {
    for (const int function : serial_functions(program)) unvisited_.insert(function);
    enter(program.entry);
  }

  std::vector<Region> regions;

 private:
  void enter(int function) {
    if (unvisited_.erase(function) > 0) visit(function, program_.functions[function].body);
  }

  void visit(int function, Stmt& stmt) {
    if (is_directive(stmt, DirectiveKind::Parallel)) return add(function, stmt);
    if (stmt.kind == Stmt::Kind::Loop) enclosing_.push_back(stmt.loop.id);
    for (const auto& slot : {stmt.expr, stmt.loop.condition, stmt.loop.advance}) {
      ir::for_each_expr(slot, [&](const Expr& expr) {
        if (expr.kind == Expr::Kind::Call) enter(expr.id);
      });
    }
    for (Stmt& child : stmt.body) visit(function, child);
    if (stmt.kind == Stmt::Kind::Loop) enclosing_.pop_back();
  }

  void add(int function, Stmt& stmt) {
    Region region{.function = function, .stmt = &stmt, .enclosing = enclosing_};
    const auto add_loop = [&](Stmt& inner) {
      if (!is_directive(inner, DirectiveKind::For)) return;
      const ir::Loop& loop = ir::sole_statement(inner.body[0]).loop;
      if (region.loops.empty()) region.label = loop.label;
      region.loops.push_back(loop.id);
    };
    ir::change_each_stmt(stmt, add_loop);
    std::set<int> callees;
    add_callees(program_, stmt, callees);
    for (const int callee : callees)
      ir::change_each_stmt(program_.functions[callee].body, add_loop);
    if (region.loops.empty()) {
      region.label = program_.functions[function].name + ":" + std::to_string(stmt.position.line);
    }
    regions.push_back(std::move(region));
  }

  ir::Program& program_;
  std::set<int> unvisited_;
  std::vector<int> enclosing_;
};

}  // namespace

std::vector<Region> find_regions(ir::Program& program) { return Finder(program).regions; }

std::vector<int> serial_functions(const ir::Program& program) {
  std::vector<int> functions = ir::reachable_functions(program, program.entry);
  std::set<int> in_regions;
  for (const int function : functions) {
    ir::for_each_stmt(program.functions[function].body, [&](const Stmt& stmt) {
      if (is_directive(stmt, DirectiveKind::Parallel)) add_callees(program, stmt, in_regions);
    });
  }
  std::erase_if(functions, [&](int function) { return in_regions.contains(function); });
  return functions;
}

bool is_directive(const Stmt& stmt, DirectiveKind kind) {
  return stmt.kind == Stmt::Kind::Directive && stmt.directive.kind == kind;
}

Stmt* shared_loop_of(Stmt& region) {
  Stmt& inner = ir::sole_statement(region.body[0]);
  return is_directive(inner, DirectiveKind::For) ? &inner : nullptr;
}

Circumstances circumstances_of(const Region& region, const Settings& settings) {
  Circumstances circumstances;
  if (const auto threads = setting_of(settings, region.loops, &LoopSettings::threads)) {
    circumstances.threads = long_value(*threads);
  } else if (!ir::has_side_effects(region.stmt->directive.thread_count)) {
    circumstances.threads = region.stmt->directive.thread_count;
  }
  if (Stmt* shared = shared_loop_of(*region.stmt)) {
    ir::ExprPtr trips = long_value(1);
    Stmt* body = shared->body.data();
    for (int level = 0; level < shared->directive.collapse; ++level) {
      Stmt& loop = ir::sole_statement(*body);
      trips = ir::make_binary(ir::Operator::Multiply, trips, trips_of(*loop.loop.counted));
      body = &loop.body[1];
    }
    if (is_known_before(trips, *region.stmt)) circumstances.trips = trips;
  }
  return circumstances;
}

}  // namespace loopcast::adaptive
