#include <algorithm>
#include <utility>

#include "sim/spmd/flatten.hpp"
#include "sim/spmd/uses.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

/// The array of known size that a pointer to its start stands for; otherwise null.
ExprPtr whole_array(const ExprPtr& pointer, const ExprPtr& bytes) {
  const ExprPtr& base = ir::without_casts(pointer);
  const bool fits = base->kind == Expr::Kind::Variable && base->type->is_array() &&
                    ir::integer_value(bytes) == base->type->bytes;
  return fits ? base : nullptr;
}

/// `from` is an array like `to`, or null for zeros.
Stmt copy_loops(Code& code, const ExprPtr& to, const ExprPtr& from, const Stmt& like) {
  if (!to->type->is_array()) return assign(to, from ? from : ir::make_integer(0));
  const ExprPtr index = code.variable("index");
  Stmt body = copy_loops(code, ir::with_position(ir::make_index(to, index), like.position),
                         from ? ir::make_index(from, index) : nullptr, like);
  return code.loop(index, Index{0}, to->type->extent, {std::move(body)}, like);
}

void expand_library_call(Code& code, Stmt& stmt) {
  if (stmt.kind != Stmt::Kind::Expression) return;
  const ExprPtr call = ir::without_casts(stmt.expr);
  const bool fills = ir::is_builtin(*call, ir::Builtin::Fill);
  if (!fills && !ir::is_builtin(*call, ir::Builtin::Copy)) return;
  const ExprPtr to = whole_array(call->operands[0], call->operands[2]);
  const ExprPtr from = fills ? nullptr : whole_array(call->operands[1], call->operands[2]);
  if (!to || ir::innermost_element(to->type)->is_record()) return;
  if (fills ? ir::integer_value(call->operands[1]) != 0
            : !from || !ir::same_type(*to->type, *from->type)) {
    return;
  }
  stmt.loop.label = call->name + ":" + std::to_string(stmt.position.line);
  stmt = copy_loops(code, to, from, stmt);
}

void splice(Stmts body, Stmts& out) {
  for (Stmt& stmt : body) {
    if (stmt.kind == Stmt::Kind::Block) {
      splice(std::move(stmt.body), out);
    } else {
      out.push_back(std::move(stmt));
    }
  }
}

bool is_copy(const Code& code, const Stmt& stmt, const Variables& exposed) {
  if (stmt.kind != Stmt::Kind::Declare || !stmt.expr || exposed.contains(stmt.variable))
    return false;
  const ir::Variable& variable = code.program.variables[stmt.variable];
  return variable.storage == ir::Variable::Storage::Local && !reads_memory(stmt.expr) &&
         (variable.type->is_integer() || variable.type->is_pointer()) &&
         !ir::has_side_effects(stmt.expr) && !mentions(stmt.expr, exposed) &&
         !ir::any_expr(stmt.expr, [](const Expr& part) { return part.type->is_floating(); });
}

/// The array that stands for a block of constant size, if the statement declares a pointer to one.
ExprPtr array_for_block(Code& code, const Stmt& stmt) {
  if (stmt.kind != Stmt::Kind::Declare || !stmt.expr) return nullptr;
  const Expr& call = *ir::without_casts(stmt.expr);
  if (!ir::is_builtin(call, ir::Builtin::Allocate) &&
      !ir::is_builtin(call, ir::Builtin::AllocateZeroed))
    return nullptr;
  const ir::Variable pointer = code.program.variables[stmt.variable];
  const Index bytes = ir::integer_value(call.operands[0]).value_or(0);
  const Index row = pointer.type->is_pointer() ? pointer.type->element->bytes : 0;
  if (row <= 0 || bytes < row || bytes > ir::largest_array_bytes) return nullptr;
  ExprPtr array = code.array(pointer.name, pointer.type->element, bytes / row);
  code.program.variables.back().function = pointer.function;
  return array;
}

bool frees_array(const Stmt& stmt) {
  return stmt.kind == Stmt::Kind::Expression && ir::is_builtin(*stmt.expr, ir::Builtin::Free) &&
         ir::without_casts(stmt.expr->operands[0])->type->is_array();
}

/// `once` says that the statement runs just once. `exposed` are the scalars whose address is taken.
void propagate(Code& code, Stmt& stmt, const Variables& exposed, bool once) {
  if (stmt.kind == Stmt::Kind::Block) {
    Stmt rest;
    splice(std::exchange(stmt.body, {}), rest.body);
    while (!rest.body.empty()) {
      Stmt next = std::move(rest.body.front());
      rest.body.erase(rest.body.begin());
      if (frees_array(next)) continue;
      if (const ExprPtr array = once ? array_for_block(code, next) : nullptr)
        next.expr = ir::decay(array);
      if (is_copy(code, next, exposed)) {
        Variables changed = uses_of(code.program, rest).written;
        std::erase_if(
            changed, [&](int id) { return id < 0 || code.program.variables[id].type->is_array(); });
        if (!changed.contains(next.variable) && !mentions(next.expr, changed)) {
          code.substitute(rest, {{next.variable, next.expr}});
          continue;
        }
      }
      stmt.body.push_back(std::move(next));
    }
  }
  for (std::size_t at = stmt.kind == Stmt::Kind::Loop ? 1 : 0; at < stmt.body.size(); ++at) {
    expand_library_call(code, stmt.body[at]);
    propagate(code, stmt.body[at], exposed, false);
  }
}

}  // namespace

void simplify(Code& code, Stmt& body) {
  Variables exposed;
  ir::for_each_expr(body, [&](const Expr& expr) {
    if (expr.kind == Expr::Kind::AddressOf && expr.operands[0]->kind == Expr::Kind::Variable &&
        !expr.operands[0]->type->is_array()) {
      exposed.insert(expr.operands[0]->id);
    }
  });
  propagate(code, body, exposed, true);
}

}  // namespace loopcast::spmd
