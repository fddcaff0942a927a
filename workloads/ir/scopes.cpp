// Chooses the instrumented scopes from the call graph and the loops around each call.
#include "workloads/ir/scopes.hpp"

#include <algorithm>

#include "workloads/ir/directives.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast {
namespace {

using ir::Stmt;

/// A time-step or convergence loop does the same work again; other loops walk over data.
bool walks_data(const Stmt& loop) {
  return loop.loop.counted && mentions(loop.body[1], {loop.loop.counted->counter});
}

class Chooser {
 public:
  explicit Chooser(const ir::Program& program)
      : program_(program), routines_(program.functions.size()) {
    scopes_.of_function.assign(program.functions.size(), -1);
    scopes_.of_loop.assign(program.loop_count, -1);
  }

  Scopes choose(const std::vector<int>& also) {
    if (program_.entry >= 0) reach(program_.entry, {});
    for (int id = 0; id < static_cast<int>(routines_.size()); ++id) {
      if (!routines_[id].reached) continue;
      const ir::Function& function = program_.functions[id];
      const bool chosen = is_chosen(id);
      const bool asked = std::ranges::find(also, id) != also.end();
      if (chosen || (asked && !routines_[id].worst.in_region))
        scopes_.of_function[id] = add(Scope::Kind::Routine, function.name, function.position);
      add_loops(function.body, chosen);
    }
    return std::move(scopes_);
  }

 private:
  struct Context {
    bool in_region = false;
    int data_loops = 0;
    bool operator==(const Context&) const = default;
  };
  struct Shape {
    int height = 0;  ///< Of the deepest loop nest, across calls.
    bool forks = false;
  };
  struct Routine {
    bool reached = false;
    Context worst;  ///< Over all calls.
    Shape shape;
  };

  Shape reach(int id, Context context) {
    Routine& routine = routines_[id];
    const Context worst{routine.worst.in_region || context.in_region,
                        std::max(routine.worst.data_loops, context.data_loops)};
    if (!routine.reached || worst != routine.worst) {
      routine.reached = true;
      routine.worst = worst;
      routine.shape = walk(program_.functions[id].body, worst);
    }
    return routine.shape;
  }

  Shape walk(const Stmt& stmt, Context context) {
    const bool loop = stmt.kind == Stmt::Kind::Loop;
    Shape shape{0, is_directive(stmt, ir::Directive::Kind::Parallel)};
    context.in_region = context.in_region || shape.forks;
    if (loop && walks_data(stmt)) ++context.data_loops;
    const auto include = [&](const Shape& inner) {
      shape = {std::max(shape.height, inner.height), shape.forks || inner.forks};
    };
    for (const ir::ExprPtr& own : own_exprs(stmt)) {
      ir::for_each_expr(own, [&](const ir::Expr& expr) {
        if (expr.kind == ir::Expr::Kind::Call) include(reach(expr.id, context));
      });
    }
    for (const Stmt& child : stmt.body) include(walk(child, context));
    if (loop) ++shape.height;
    return shape;
  }

  bool is_chosen(int id) const {
    const Routine& routine = routines_[id];
    if (id == program_.entry) return true;
    if (routine.worst.in_region || routine.shape.height == 0) return false;
    return routine.shape.forks || routine.worst.data_loops == 0 ||
           (routine.worst.data_loops == 1 && routine.shape.height >= 2);
  }

  void add_loops(const Stmt& stmt, bool outermost) {
    const bool is_shared = is_directive(stmt, ir::Directive::Kind::For);
    const bool is_loop = stmt.kind == Stmt::Kind::Loop;
    if (is_shared) add_loop(Scope::Kind::ParallelLoop, stmt.body[0]);
    if (is_loop && outermost) add_loop(Scope::Kind::SerialLoop, stmt);
    const bool encloses = is_shared || is_loop || is_directive(stmt, ir::Directive::Kind::Parallel);
    for (const Stmt& child : stmt.body) add_loops(child, outermost && !encloses);
  }

  void add_loop(Scope::Kind kind, const Stmt& stmt) {
    scopes_.of_loop[stmt.loop.id] = add(kind, stmt.loop.label, stmt.position);
  }

  int add(Scope::Kind kind, const std::string& name, const ir::Position& position) {
    const Location where = program_.locate(position);
    scopes_.list.push_back({kind, name, where.file, where.line});
    return static_cast<int>(scopes_.list.size()) - 1;
  }

  const ir::Program& program_;
  std::vector<Routine> routines_;
  Scopes scopes_;
};

}  // namespace

Scopes choose_scopes(const ir::Program& program, const std::vector<int>& also) {
  return Chooser(program).choose(also);
}

}  // namespace loopcast
