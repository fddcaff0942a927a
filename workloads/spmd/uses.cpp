#include "workloads/spmd/uses.hpp"

#include <algorithm>
#include <ranges>

#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

void add(Variables& to, const Variables& more) { to.insert(more.begin(), more.end()); }

/// `next` runs after `first`; with `certain` false, it may not run at all.
void follow(Uses& first, const Uses& next, bool certain = true) {
  add(first.read, next.read);
  add(first.written, next.written);
  add(first.declared, next.declared);
  for (const int id : next.exposed) {
    if (!first.killed.contains(id)) first.exposed.insert(id);
  }
  if (certain && !first.jumps) add(first.killed, next.killed);
  first.jumps = first.jumps || next.jumps;
}

/// The variable that a store or a call changes.
int target_of(const ir::Program& program, const ExprPtr& place) {
  const int root = ir::root_variable(place);
  return root < 0 || program.variables[root].type->is_pointer() ? hidden_state : root;
}

Uses uses_of_callee(const ir::Program& program, int function) {
  Uses inside = uses_of(program, program.functions[function].body);
  const auto is_own = [&](int id) {
    return id >= 0 && program.variables[id].storage != ir::Variable::Storage::Static;
  };
  std::erase_if(inside.read, is_own);
  std::erase_if(inside.written, is_own);
  return {.read = inside.read, .written = inside.written, .exposed = inside.read};
}

void note_liveness(const ir::Program& program, const Stmt& stmt, Variables after,
                   const Variables& after_jump, Liveness& liveness) {
  liveness[&stmt] = after;
  if (stmt.kind == Stmt::Kind::Loop) {
    add(after, uses_of(program, stmt.loop.condition).exposed);
    add(after, uses_of(program, stmt.loop.advance).exposed);
    add(after, uses_of(program, stmt.body[1]).exposed);
  }
  if (stmt.kind != Stmt::Kind::Block) {
    const Variables& target = stmt.kind == Stmt::Kind::Loop ? after : after_jump;
    for (const Stmt& child : stmt.body) note_liveness(program, child, after, target, liveness);
    return;
  }
  for (const auto& child : std::views::reverse(stmt.body)) {
    note_liveness(program, child, after, after_jump, liveness);
    const Uses uses = uses_of(program, child);
    for (const int id : uses.killed) after.erase(id);
    add(after, uses.exposed);
    if (uses.jumps) add(after, after_jump);
  }
}

}  // namespace

Uses uses_of(const ir::Program& program, const ExprPtr& expr) {
  Uses uses;
  if (!expr) return uses;
  if (expr->kind == Expr::Kind::Variable) return {.read = {expr->id}, .exposed = {expr->id}};
  const bool sets_scalar =
      expr->kind == Expr::Kind::Assign && expr->operands[0]->kind == Expr::Kind::Variable;
  for (std::size_t at = sets_scalar && expr->op == Operator::None ? 1 : 0;
       at < expr->operands.size(); ++at) {
    follow(uses, uses_of(program, expr->operands[at]), !short_circuits(*expr) || at == 0);
  }
  if (sets_scalar) {
    uses.written.insert(expr->operands[0]->id);
    uses.killed.insert(expr->operands[0]->id);
  } else if (expr->kind == Expr::Kind::Assign || ir::is_builtin(*expr, ir::Builtin::Fill) ||
             ir::is_builtin(*expr, ir::Builtin::Copy)) {
    uses.written.insert(target_of(program, expr->operands[0]));
  } else if (expr->kind == Expr::Kind::Call) {
    follow(uses, uses_of_callee(program, expr->id));
  } else if (ir::is_builtin(*expr, ir::Builtin::Random) ||
             ir::is_builtin(*expr, ir::Builtin::SeedRandom) ||
             ir::is_builtin(*expr, ir::Builtin::Exit)) {
    uses.written.insert(hidden_state);
  }
  return uses;
}

Uses uses_of(const ir::Program& program, const Stmt& stmt) {
  Uses uses = uses_of(program, stmt.expr);
  switch (stmt.kind) {
    case Stmt::Kind::Declare:
      for (Variables* set : {&uses.written, &uses.declared, &uses.killed}) {
        set->insert(stmt.variable);
      }
      break;
    case Stmt::Kind::If: {
      Uses then = uses_of(program, stmt.body[0]);
      const Uses otherwise = uses_of(program, stmt.body[1]);
      std::erase_if(then.killed, [&](int id) { return !otherwise.killed.contains(id); });
      follow(uses, otherwise, false);
      follow(uses, then);
      break;
    }
    case Stmt::Kind::Loop:
      uses = uses_of(program, stmt.body[0]);
      follow(uses, uses_of(program, stmt.loop.condition), false);
      follow(uses, uses_of(program, stmt.body[1]), false);
      follow(uses, uses_of(program, stmt.loop.advance), false);
      uses.jumps = has_stmt(stmt, Stmt::Kind::Return);
      break;
    case Stmt::Kind::Break:
    case Stmt::Kind::Continue:
    case Stmt::Kind::Return:
      uses.jumps = true;
      break;
    default:
      for (const Stmt& child : stmt.body) follow(uses, uses_of(program, child));
  }
  return uses;
}

bool overlap(const Variables& a, const Variables& b) {
  return std::ranges::any_of(a, [&](int id) { return b.contains(id); });
}

Variables Uses::carried() const {
  Variables found = exposed;
  std::erase_if(found, [&](int id) { return !written.contains(id) || declared.contains(id); });
  return found;
}

bool reads_memory(const ExprPtr& expr) { return ir::any_expr(expr, ir::is_reference); }

bool is_unchanged(const Linear& value, const Variables& written) {
  return !mentions(value, written) &&
         !(written.contains(hidden_state) && reads_memory(value_of(value).expr));
}

bool only_counts(const ir::Program& program, const Stmt& loop) {
  Variables written = uses_of(program, loop.body[0]).written;
  written.merge(uses_of(program, loop.loop.advance).written);
  return written == Variables{loop.loop.counted->counter};
}

Liveness find_liveness(const ir::Program& program, const Stmt& root, const Variables& at_end) {
  Liveness liveness;
  note_liveness(program, root, at_end, at_end, liveness);
  return liveness;
}

}  // namespace loopcast::spmd
