#include "workloads/spmd/uses.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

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

Variables addressed_scalars(const Stmt& stmt) {
  Variables found;
  ir::for_each_expr(stmt, [&](const Expr& expr) {
    if (expr.kind == Expr::Kind::AddressOf && expr.operands[0]->kind == Expr::Kind::Variable &&
        !expr.operands[0]->type->is_array()) {
      found.insert(expr.operands[0]->id);
    }
  });
  return found;
}

bool only_counts(const ir::Program& program, const Stmt& loop) {
  Variables written = uses_of(program, loop.body[0]).written;
  written.merge(uses_of(program, loop.loop.advance).written);
  return written == Variables{loop.loop.counted->counter};
}

bool breaks(const Stmt& body) {
  if (body.kind == Stmt::Kind::Loop) return has_stmt(body, Stmt::Kind::Return);
  return body.kind == Stmt::Kind::Break || body.kind == Stmt::Kind::Return ||
         std::ranges::any_of(body.body, breaks);
}

Liveness find_liveness(const ir::Program& program, const Stmt& root, const Variables& at_end) {
  Liveness liveness;
  note_liveness(program, root, at_end, at_end, liveness);
  return liveness;
}

Foresight::Foresight(const ir::Program& program, const Stmt& nest, Variables opaque)
    : program_(program), unknown_(std::move(opaque)) {
  for (const int id : uses_of(program, nest).written) {
    if (id < 0 || !program.variables[id].type->is_integer()) unknown_.insert(id);
  }
  for (std::size_t before = 0; before != unknown_.size() + 1;) {
    before = unknown_.size() + 1;
    spread(nest, true);
  }
}

bool Foresight::knows(const ExprPtr& expr) const {
  if (unknown_.contains(hidden_state) && reads_memory(expr)) return false;
  return !ir::any_expr(expr, [&](const Expr& part) {
    if (part.kind == Expr::Kind::Builtin && part.builtin != ir::Builtin::Math) {
      return !is_call(part, Call::CountBelow);
    }
    return part.type->is_floating() || part.kind == Expr::Kind::Call ||
           (part.kind == Expr::Kind::Variable && unknown_.contains(part.id));
  });
}

bool Foresight::follows(const Stmt& loop) const {
  const auto& counted = loop.loop.counted;
  return counted && knows(counted->counter) && knows(counted->first) && knows(counted->limit) &&
         ir::integer_value(counted->step).value_or(0) != 0;
}

bool Foresight::computes(const Stmt& stmt) const {
  if (stmt.kind == Stmt::Kind::Declare) return knows(stmt.variable);
  return stmt.kind == Stmt::Kind::Expression && stmt.expr->kind == Expr::Kind::Assign &&
         stmt.expr->operands[0]->kind == Expr::Kind::Variable && knows(stmt.expr);
}

/// `certain` says that the inspector knows whether, and how often, the statement runs.
void Foresight::spread(const Stmt& stmt, bool certain) {
  if (stmt.kind == Stmt::Kind::Loop) {
    const bool followed = follows(stmt);
    spread(stmt.body[0], certain || followed);
    spread(stmt.body[1], certain && followed && !uses_of(program_, stmt.body[1]).jumps);
    for (const ExprPtr& part : {stmt.loop.condition, stmt.loop.advance}) {
      for (const int id : uses_of(program_, part).written) {
        if (!followed || id != stmt.loop.counted->counter) unknown_.insert(id);
      }
    }
    return;
  }
  const bool known = knows(stmt.expr);
  if (stmt.kind == Stmt::Kind::Declare && !known) unknown_.insert(stmt.variable);
  if (!certain || !known || stmt.kind != Stmt::Kind::Expression) {
    add(unknown_, uses_of(program_, stmt.expr).written);
  }
  for (const Stmt& child : stmt.body) spread(child, certain && known);
}

}  // namespace loopcast::spmd
