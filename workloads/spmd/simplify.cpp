#include "workloads/spmd/simplify.hpp"

#include <utility>

#include "workloads/ir/effects.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/uses.hpp"

namespace loopcast::spmd {
namespace {

void splice(Stmts body, Stmts& out) {
  for (Stmt& stmt : body) {
    if (stmt.kind == Stmt::Kind::Block) {
      splice(std::move(stmt.body), out);
    } else {
      out.push_back(std::move(stmt));
    }
  }
}

bool is_array(const ExprPtr& value) { return ir::without_casts(value)->type->is_array(); }

bool is_address(const ExprPtr& value) {
  return value->kind == Expr::Kind::AddressOf && value->operands[0]->kind == Expr::Kind::Variable;
}

/// *&x is x, &a[i] is a + i, and an array is never a null pointer.
ExprPtr fold_addresses(const ExprPtr& expr) {
  if (expr->operands.empty()) return expr;
  const ExprPtr& first = expr->operands[0];
  const bool follows =
      expr->kind == Expr::Kind::Dereference ||
      (expr->kind == Expr::Kind::Index && ir::integer_value(expr->operands[1]) == 0);
  if (follows && is_address(first)) return first->operands[0];
  if (expr->kind == Expr::Kind::AddressOf && first->kind == Expr::Kind::Index) {
    return ir::make_binary(Operator::Add, first->operands[0], first->operands[1]);
  }
  if (expr->kind == Expr::Kind::Binary && expr->op == Operator::Comma) {
    return ir::has_side_effects(first) ? expr : expr->operands[1];
  }
  const auto is_null = [](const ExprPtr& part) {
    return ir::integer_value(ir::without_casts(part)) == 0;
  };
  if (expr->op == Operator::Not && is_array(first)) return ir::make_integer(0, expr->type);
  if (expr->op == Operator::Equal || expr->op == Operator::NotEqual) {
    const ExprPtr& second = expr->operands[1];
    if ((is_array(first) && is_null(second)) || (is_null(first) && is_array(second))) {
      return ir::make_integer(expr->op == Operator::Equal ? 0 : 1, expr->type);
    }
  }
  if (expr->op != Operator::And && expr->op != Operator::Or) return ir::fold(expr);
  const auto truth = [&](const ExprPtr& part) {
    return is_array(part) ? ir::make_integer(1) : part;
  };
  return ir::make_binary(expr->op, truth(first), truth(expr->operands[1]));
}

bool frees_array(const Stmt& stmt) {
  return stmt.kind == Stmt::Kind::Expression && ir::is_builtin(*stmt.expr, ir::Builtin::Free) &&
         is_array(stmt.expr->operands[0]);
}

class Propagator {
 public:
  Propagator(Code& code, const Stmt& body) : code_(code), read_(uses_of(code.program, body).read) {
    exposed_ = effects_of(code.program, body).exposed;
    for (const ir::Function& function : code.program.functions) {
      for (const int id : effects_of(code.program, function.body).exposed) {
        if (code.program.variables[id].function < 0) exposed_.insert(id);
      }
    }
  }

  /// `once` says that the statement runs at most once.
  void visit(Stmt& stmt, bool once) {
    if (stmt.kind == Stmt::Kind::Block) visit_block(stmt, once);
    const bool is_loop = stmt.kind == Stmt::Kind::Loop;
    for (std::size_t at = is_loop ? 1 : 0; at < stmt.body.size(); ++at)
      visit(stmt.body[at], once && !is_loop);
  }

  bool changed = false;

 private:
  void visit_block(Stmt& block, bool once) {
    Stmt rest;
    splice(std::exchange(block.body, {}), rest.body);
    while (!rest.body.empty()) {
      Stmt next = std::move(rest.body.front());
      rest.body.erase(rest.body.begin());
      if (const Stmt* arm = certain_arm(next)) {
        Stmts first;
        splice({*arm}, first);
        rest.body.insert(rest.body.begin(), first.begin(), first.end());
      } else if (!is_idle(next) && !propagate(next, rest, once)) {
        block.body.push_back(std::move(next));
        continue;
      }
      changed = true;
    }
  }

  static const Stmt* certain_arm(const Stmt& stmt) {
    if (stmt.kind != Stmt::Kind::If) return nullptr;
    if (is_array(stmt.expr)) return stmt.body.data();
    const auto holds = ir::integer_value(stmt.expr);
    return holds ? &stmt.body[*holds != 0 ? 0 : 1] : nullptr;
  }

  bool is_plain(int id) const {
    const ir::Variable& variable = code_.program.variables[id];
    return variable.storage != ir::Variable::Storage::Static && !exposed_.contains(id) &&
           (variable.type->is_integer() || variable.type->is_pointer());
  }

  static bool is_cheap(const ExprPtr& value) {
    return !reads_memory(value) && !ir::has_side_effects(value) &&
           !ir::any_expr(value, [](const Expr& part) { return part.type->is_floating(); });
  }

  /// Whether nothing would miss the statement.
  bool is_idle(const Stmt& stmt) const {
    if (stmt.kind == Stmt::Kind::If) {
      return stmt.body[0].body.empty() && stmt.body[1].body.empty() && is_cheap(stmt.expr);
    }
    const auto [target, value] = definition_of(stmt);
    if (stmt.kind == Stmt::Kind::Expression && target >= 0 && is_plain(target) &&
        !read_.contains(target))
      return is_cheap(value);
    return frees_array(stmt);
  }

  /// Puts the value that `stmt` gives a variable into `rest`. True if the statement can then go.
  bool propagate(Stmt& stmt, Stmt& rest, bool once) {
    const bool declares = stmt.kind == Stmt::Kind::Declare;
    auto [id, value] = definition_of(stmt);
    if (!value) return false;
    const ir::Variable variable = code_.program.variables[id];
    if (const ir::TypePtr type = once ? array_type_of_block(value, variable.type) : nullptr) {
      value = ir::decay(code_.array(variable.name, type->element, type->extent->integer));
      code_.program.variables.back().function =
          variable.function < 0 ? code_.program.entry : variable.function;
      stmt.expr = declares ? value : assign(code_.variable(id), value).expr;
    }
    const bool is_global = variable.storage == ir::Variable::Storage::Static &&
                           variable.function < 0 && variable.type->is_integer() &&
                           !exposed_.contains(id) && ir::is_literal(value);
    if ((!is_plain(id) && !is_global) || (!is_cheap(value) && !is_address(value))) return false;
    const Uses later = uses_of(code_.program, rest);
    if (later.written.contains(id)) return false;
    Variables moving = later.written;
    moving.insert(exposed_.begin(), exposed_.end());
    moving.insert(id);
    std::erase_if(moving, [&](int other) {
      return other < 0 || code_.program.variables[other].type->is_array();
    });
    if (mentions(value, moving) && !is_address(value)) return false;
    code_.substitute(rest, {{id, value}});
    changed = changed || (later.read.contains(id) && !is_global);
    return declares;
  }

  Code& code_;
  const Variables read_;
  Variables exposed_;  ///< The variables whose address is taken.
};

}  // namespace

ir::TypePtr array_type_of_block(const ExprPtr& value, const ir::TypePtr& pointer) {
  const Expr& call = *ir::without_casts(value);
  if (!ir::is_builtin(call, ir::Builtin::Allocate) &&
      !ir::is_builtin(call, ir::Builtin::AllocateZeroed)) {
    return nullptr;
  }
  const Index bytes = ir::integer_value(call.operands[0]).value_or(0);
  const Index row = pointer->is_pointer() ? pointer->element->bytes : 0;
  if (row <= 0 || bytes < row || bytes > ir::largest_array_bytes) return nullptr;
  return ir::array_of(pointer->element, Long(bytes / row).expr);
}

void simplify(Code& code, Stmt& body) {
  for (bool changed = true; changed;) {
    ir::rewrite(body, fold_addresses);
    Propagator propagator(code, body);
    propagator.visit(body, true);
    changed = propagator.changed;
  }
}

}  // namespace loopcast::spmd
