#include "workloads/spmd/slice.hpp"

#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

/// What is left of the executor with only its Touches, and the integers that it knows.
Stmt slice(const Stmt& stmt, const BindingTimes& binding) {
  Stmts out;
  ir::for_each_expr(stmt.expr, [&](const Expr& expr) {
    if (is_call(expr, Call::Touch)) out.push_back(ir::make_statement(std::make_shared<Expr>(expr)));
  });
  if (binding.computes(stmt)) out.push_back(stmt);
  const bool keeps = stmt.kind == Stmt::Kind::Loop
                         ? binding.follows(stmt)
                         : stmt.kind == Stmt::Kind::If && binding.knows(stmt.expr);
  if (keeps) out.push_back(stmt);
  if (keeps) out.back().body.clear();
  if (stmt.kind == Stmt::Kind::Loop && !keeps) return {};
  for (const Stmt& child : stmt.body)
    (keeps ? out.back().body : out).push_back(slice(child, binding));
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

BindingTimes::BindingTimes(const ir::Program& program, const Stmt& nest, Variables opaque)
    : program_(program), unknown_(std::move(opaque)) {
  for (const int id : uses_of(program, nest).written) {
    if (id < 0 || !program.variables[id].type->is_integer()) unknown_.insert(id);
  }
  for (std::size_t before = 0; before != unknown_.size() + 1;) {
    before = unknown_.size() + 1;
    spread(nest, true);
  }
}

bool BindingTimes::knows(const ExprPtr& expr) const {
  if (unknown_.contains(hidden_state) && reads_memory(expr)) return false;
  return !mentions(expr, unknown_) && !ir::any_expr(expr, [&](const Expr& part) {
    if (part.kind == Expr::Kind::Builtin && part.builtin != ir::Builtin::Math)
      return !is_call(part, Call::CountBelow);
    return part.type->is_floating() || part.kind == Expr::Kind::Call;
  });
}

bool BindingTimes::follows(const Stmt& loop) const {
  const auto& counted = loop.loop.counted;
  return counted && knows(counted->counter) && knows(counted->first) && knows(counted->limit) &&
         ir::integer_value(counted->step).value_or(0) != 0;
}

bool BindingTimes::computes(const Stmt& stmt) const {
  if (stmt.kind == Stmt::Kind::Declare) return knows(stmt.variable);
  return stmt.kind == Stmt::Kind::Expression && stmt.expr->kind == Expr::Kind::Assign &&
         stmt.expr->operands[0]->kind == Expr::Kind::Variable && knows(stmt.expr);
}

/// `certain` says that the inspector knows whether, and how often, the statement runs.
void BindingTimes::spread(const Stmt& stmt, bool certain) {
  if (stmt.kind == Stmt::Kind::Loop) {
    const bool followed = follows(stmt);
    spread(stmt.body[0], certain || followed);
    spread(stmt.body[1], certain && followed && !uses_of(program_, stmt.body[1]).jumps);
    for (const ExprPtr& part : own_exprs(stmt)) {
      for (const int id : uses_of(program_, part).written) {
        if (!followed || id != stmt.loop.counted->counter) unknown_.insert(id);
      }
    }
    return;
  }
  const bool known = knows(stmt.expr);
  if (stmt.kind == Stmt::Kind::Declare && !known) unknown_.insert(stmt.variable);
  if (!certain || !known || stmt.kind != Stmt::Kind::Expression)
    unknown_.merge(uses_of(program_, stmt.expr).written);
  for (const Stmt& child : stmt.body) spread(child, certain && known);
}

bool is_touch(const Stmt& stmt) {
  return stmt.kind == Stmt::Kind::Expression && is_call(*stmt.expr, Call::Touch);
}

Stmt skeleton_of(const ir::Program& program, const Stmt& executor, const BindingTimes& binding) {
  Stmt skeleton = slice(executor, binding);
  Variables needed;
  for (std::size_t before = 0; before != needed.size() + 1;) {
    before = needed.size() + 1;
    matters(program, skeleton, needed, false);
  }
  matters(program, skeleton, needed, true);
  return skeleton;
}

}  // namespace loopcast::spmd
