// Structs that bundle a program's arrays, as in grid->now[i].
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/pointers.hpp"

namespace loopcast::spmd {
namespace {

/// The variable whose member this is: a struct, or an array of one. Otherwise -1.
int holder_of(const Expr& member) {
  if (member.kind != Expr::Kind::Member) return -1;
  const Expr* base = member.operands[0].get();
  const Index bytes = base->type->bytes;
  if (base->kind == Expr::Kind::Dereference) base = ir::without_casts(base->operands[0]).get();
  const bool is_whole = base->kind == Expr::Kind::Variable && !base->type->is_pointer();
  return is_whole && base->type->bytes == bytes ? base->id : -1;
}

/// The structs with a pointer in them that the run itself makes, and uses only by member.
Variables find_bundles(const ir::Program& program, const Stmt& body, int first_block) {
  std::map<int, int> whole_uses;
  Variables bundles;
  ir::for_each_expr(body, [&](const Expr& expr) {
    if (expr.kind == Expr::Kind::Variable) ++whole_uses[expr.id];
    const int id = holder_of(expr);
    if (id < 0) return;
    --whole_uses[id];
    const bool is_own =
        id >= first_block || program.variables[id].storage == ir::Variable::Storage::Local;
    const bool is_union = program.records[expr.operands[0]->type->record].is_union;
    if (is_own && !is_union && expr.type->is_pointer()) bundles.insert(id);
  });
  ir::for_each_stmt(body, [&](const Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::Declare && stmt.expr && stmt.expr->kind != Expr::Kind::List) {
      bundles.erase(stmt.variable);
    }
  });
  std::erase_if(bundles, [&](int id) { return whole_uses[id] != 0; });
  return bundles;
}

/// `list` is the initializer, or null for none.
Stmt declare_fields(const std::vector<ExprPtr>& fields, const ExprPtr& list) {
  Stmts out;
  for (std::size_t at = 0; at < fields.size(); ++at) {
    const ir::TypePtr& type = fields[at]->type;
    const ExprPtr zero = type->is_array() || type->is_record()
                             ? ir::make_expr(Expr::Kind::List, type, {})
                             : ir::make_cast(type, ir::make_integer(0));
    const ExprPtr value = !list ? nullptr : at < list->operands.size() ? list->operands[at] : zero;
    out.push_back(ir::make_declare(fields[at]->id, value));
  }
  return ir::make_block(std::move(out));
}

}  // namespace

void split_structs(Code& code, Stmt& body, int first_block) {
  std::map<int, std::vector<ExprPtr>> fields;
  for (const int id : find_bundles(code.program, body, first_block)) {
    const ir::TypePtr type = ir::innermost_element(code.program.variables[id].type);
    for (const ir::Field& field : code.program.records[type->record].fields) {
      fields[id].push_back(code.variable(field.name, field.type));
    }
    if (code.program.variables[id].storage == ir::Variable::Storage::Local) continue;
    body.body.insert(body.body.begin(),
                     declare_fields(fields[id], ir::make_expr(Expr::Kind::List, type, {})));
  }
  ir::change_each_stmt(body, [&](Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::Declare && fields.contains(stmt.variable)) {
      stmt = declare_fields(fields[stmt.variable], stmt.expr);
    }
  });
  ir::rewrite(body, [&](const ExprPtr& expr) {
    const auto found = fields.find(holder_of(*expr));
    return found == fields.end() ? expr : found->second[expr->id];
  });
}

}  // namespace loopcast::spmd
