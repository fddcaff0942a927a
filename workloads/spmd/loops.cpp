// What the translator asks of whole loops, and adds to them at the end.
#include <algorithm>

#include "workloads/ir/directives.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/translator.hpp"

namespace loopcast::spmd {

bool picks_elements(const Context& context, const Stmt& loop) {
  return std::ranges::any_of(context.accesses_below(loop.body[1]), [&](const Access& access) {
    return mentions(access.expr, {loop.loop.counted->counter});
  });
}

bool repeats(const Context& context, const Stmt& loop) {
  const auto bounds = bounds_of(loop);
  const Uses uses = context.uses(loop.body[1]);
  if (!bounds || uses.jumps || uses.written.contains(hidden_state)) return false;
  if (context.liveness.at(&loop).contains(bounds->counter)) return false;
  const auto is_data = [&](int id) {
    return context.opaque.contains(id) ||
           ir::innermost_element(context.code.program.variables[id].type)->is_floating();
  };
  const Variables counter{bounds->counter};
  bool alike =
      !mentions(loop.loop.condition, uses.written) && std::ranges::all_of(uses.carried(), is_data);
  ir::for_each_stmt(loop.body[1], [&](const Stmt& stmt) {
    const Uses inner = context.uses(stmt);
    const bool steers = stmt.kind == Stmt::Kind::If || !std::ranges::all_of(inner.written, is_data);
    alike = alike && !mentions(stmt.loop.condition, counter) &&
            !(steers && mentions(stmt.expr, counter));
    // A branch on data goes one way only now and then.
    if (stmt.kind == Stmt::Kind::If && has_loop(stmt)) {
      alike = alike && std::ranges::none_of(context.uses(stmt.expr).read, is_data);
    }
  });
  return alike && !picks_elements(context, loop);
}

void flag_changes(const Context& context, Stmt& stmt, int nest, const Variables& inputs,
                  const ExprPtr& flag) {
  const auto changes = [&](const auto& code) {
    const Variables written = context.uses(code).written;
    return overlap(written, inputs) || written.contains(hidden_state);
  };
  if (!changes(stmt)) return;
  const bool holds_inspector = ir::any_expr(stmt, [&](const Expr& expr) {
    return is_call(expr, Call::Inspect) && expr.operands[0]->integer == nest;
  });
  if (holds_inspector && stmt.kind == Stmt::Kind::If && mentions(stmt.expr, {flag->id})) return;
  const Stmt mark = assign(flag, Long(1).expr);
  if (stmt.kind == Stmt::Kind::Loop && holds_inspector) {
    flag_changes(context, stmt.body[1], nest, inputs, flag);
    if (changes(stmt.body[0]) || changes(stmt.loop.advance) || changes(stmt.loop.condition)) {
      stmt.body[1] = ir::make_block({mark, std::move(stmt.body[1])});
    }
  } else if (stmt.kind == Stmt::Kind::Block ||
             (stmt.kind == Stmt::Kind::If && !changes(stmt.expr))) {
    for (Stmt& child : stmt.body) flag_changes(context, child, nest, inputs, flag);
  } else if (!has_call(stmt, Call::Touch)) {
    stmt = ir::make_block({mark, std::move(stmt)});
  }
}

void share_out(const Context& context, Stmt& stmt) {
  const auto found = context.parallel.find(stmt.loop.id);
  const auto is_host_call = [](const Expr& expr) { return is_builtin(expr, ir::Builtin::Host); };
  const auto is_reduced = [&](int array) { return reduces(found->second, array); };
  if (!stmt.loop.counted || found == context.parallel.end() || ir::any_expr(stmt, is_host_call) ||
      std::ranges::any_of(context.opaque, is_reduced)) {
    for (Stmt& child : stmt.body) share_out(context, child);
    return;
  }
  const Uses uses = context.uses(stmt);
  const auto is_idle = [&](int id) {
    return uses.declared.contains(id) || (!uses.read.contains(id) && !uses.written.contains(id));
  };
  ir::Directive clauses = found->second;
  for (auto* ids : {&clauses.privates, &clauses.first_privates, &clauses.last_privates}) {
    std::erase_if(*ids, is_idle);
  }
  stmt = make_parallel_for(std::move(clauses), std::move(stmt));
}

}  // namespace loopcast::spmd
