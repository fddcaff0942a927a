#include "workloads/spmd/slice.hpp"

#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

/// What is left of the executor with only its Touches, and the integers that it knows.
Stmt slice(const Stmt& stmt, const Foresight& foresight) {
  Stmts out;
  ir::for_each_expr(stmt.expr, [&](const Expr& expr) {
    if (is_call(expr, Call::Touch)) out.push_back(ir::make_statement(std::make_shared<Expr>(expr)));
  });
  if (foresight.computes(stmt)) out.push_back(stmt);
  const bool keeps = stmt.kind == Stmt::Kind::Loop
                         ? foresight.follows(stmt)
                         : stmt.kind == Stmt::Kind::If && foresight.knows(stmt.expr);
  if (keeps) out.push_back(stmt);
  if (keeps) out.back().body.clear();
  if (stmt.kind == Stmt::Kind::Loop && !keeps) return {};
  for (const Stmt& child : stmt.body)
    (keeps ? out.back().body : out).push_back(slice(child, foresight));
  return ir::make_block(std::move(out));
}

/// Whether it holds a Touch or sets a `needed` variable. With `prune`, the parts that do not go.
bool matters(const ir::Program& program, Stmt& stmt, Variables& needed, bool prune) {
  bool found =
      is_touch(stmt) || (stmt.body.empty() && overlap(uses_of(program, stmt).written, needed));
  const bool is_loop = stmt.kind == Stmt::Kind::Loop;
  for (std::size_t at = stmt.body.size(); at-- > (is_loop ? 1 : 0);) {
    found = matters(program, stmt.body[at], needed, prune) || found;
  }
  if (found) {
    for (const ExprPtr& expr : own_exprs(stmt)) {
      needed.merge(uses_of(program, expr).read);
    }
    if (is_loop) needed.merge(uses_of(program, stmt.body[0]).read);
  } else if (prune) {
    stmt = {};
  }
  return found;
}

}  // namespace

bool is_touch(const Stmt& stmt) {
  return stmt.kind == Stmt::Kind::Expression && is_call(*stmt.expr, Call::Touch);
}

Stmt skeleton_of(const ir::Program& program, const Stmt& executor, const Foresight& foresight) {
  Stmt skeleton = slice(executor, foresight);
  Variables needed;
  for (std::size_t before = 0; before != needed.size() + 1;) {
    before = needed.size() + 1;
    matters(program, skeleton, needed, false);
  }
  matters(program, skeleton, needed, true);
  return skeleton;
}

}  // namespace loopcast::spmd
