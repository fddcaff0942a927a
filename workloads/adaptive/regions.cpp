#include "workloads/adaptive/regions.hpp"

#include <set>

#include "workloads/ir/bounds.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {
namespace {

using DirectiveKind = ir::Directive::Kind;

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
    for (const auto& slot : own_exprs(stmt)) {
      ir::for_each_expr(slot, [&](const Expr& expr) {
        if (expr.kind == Expr::Kind::Call) enter(expr.id);
      });
    }
    for (Stmt& child : stmt.body) visit(function, child);
    if (stmt.kind == Stmt::Kind::Loop) enclosing_.pop_back();
  }

  void add(int function, Stmt& stmt) {
    Region region{.function = function, .stmt = &stmt, .enclosing = enclosing_};
    const auto add_loop = [&](const Stmt& inner) {
      if (!is_directive(inner, DirectiveKind::For)) return;
      const ir::Loop& loop = ir::sole_statement(inner.body[0]).loop;
      if (region.loops.empty()) region.label = loop.label;
      region.loops.push_back(loop.id);
    };
    for (const Stmt* code : reached_code(program_, stmt)) ir::for_each_stmt(*code, add_loop);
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
      if (is_directive(stmt, DirectiveKind::Parallel)) in_regions.merge(callees(program, stmt));
    });
  }
  std::erase_if(functions, [&](int function) { return in_regions.contains(function); });
  return functions;
}

Stmt* shared_loop_of(Stmt& region) {
  Stmt& inner = ir::sole_statement(region.body[0]);
  return is_directive(inner, DirectiveKind::For) ? &inner : nullptr;
}

Circumstances circumstances_of(const ir::Program& program, const Region& region,
                               const Settings& settings) {
  Circumstances circumstances;
  if (const auto threads = setting_of(settings, region.loops, &LoopSettings::threads)) {
    circumstances.threads = Long(*threads).expr;
  } else if (!ir::has_side_effects(region.stmt->directive.thread_count)) {
    circumstances.threads = region.stmt->directive.thread_count;
  }
  if (Stmt* shared = shared_loop_of(*region.stmt)) {
    Long trips = 1;
    for (const Stmt* loop : collapsed_loops(*shared))
      trips = trips * ir::trips_of(*loop->loop.counted);
    if (is_known_before(program, trips.expr, *region.stmt)) circumstances.trips = trips.expr;
  }
  return circumstances;
}

}  // namespace loopcast::adaptive
