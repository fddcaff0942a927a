#include "workloads/driver/flow.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>

#include "workloads/c/front_end.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::driver {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Stmt;

void for_each_expr_in(const ir::Program& program, const std::vector<int>& functions,
                      const ir::ExprVisitor& visit) {
  for (const int function : functions) ir::for_each_expr(program.functions[function].body, visit);
}

/// The one value that a scalar is ever given, or null.
ExprPtr only_value(const ir::Program& program, int id) {
  const ir::Variable& variable = program.variables[id];
  if (!variable.type->is_integer() && !variable.type->is_floating()) return nullptr;
  std::vector<ExprPtr> values;
  if (variable.initializer) values.push_back(variable.initializer);
  if (variable.storage == ir::Variable::Storage::Parameter) {
    const std::vector<int>& parameters = program.functions[variable.function].parameters;
    const ExprPtr call = first_call(program, variable.function).call;
    values.push_back(call ? call->operands[std::find(parameters.begin(), parameters.end(), id) -
                                           parameters.begin()]
                          : nullptr);
  }
  for (const ir::Function& function : program.functions) {
    ir::for_each_stmt(function.body, [&](const Stmt& stmt) {
      if (stmt.variable == id && stmt.expr) values.push_back(stmt.expr);
    });
    ir::for_each_expr(function.body, [&](const Expr& expr) {
      const bool assigns = expr.kind == Expr::Kind::Assign;
      if ((assigns || expr.kind == Expr::Kind::AddressOf) &&
          ir::root_variable(expr.operands[0]) == id) {
        values.push_back(assigns && expr.op == ir::Operator::None ? expr.operands[1] : nullptr);
      }
    });
  }
  const auto is_the_first = [&](const ExprPtr& value) {
    return value == values[0] ||
           (ir::is_literal(value) && ir::is_literal(values[0]) &&
            value->integer == values[0]->integer && value->real == values[0]->real);
  };
  return !values.empty() && std::all_of(values.begin(), values.end(), is_the_first) ? values[0]
                                                                                    : nullptr;
}

/// `known` holds null for a variable whose value is being sought, which ends any cycle.
ExprPtr substituted(const ir::Program& program, const ExprPtr& expr,
                    std::map<int, ExprPtr>& known) {
  return ir::rewrite(expr, [&](const ExprPtr& part) {
    if (part->kind != Expr::Kind::Variable) return ir::fold(part);
    if (known.emplace(part->id, nullptr).second) {
      const ExprPtr value = substituted(program, only_value(program, part->id), known);
      known[part->id] = value;
    }
    return ir::is_literal(known[part->id]) ? known[part->id] : part;
  });
}

class Steering {
 public:
  Steering(const ir::Program& program, const std::vector<int>& functions) : program_(program) {
    for (const int function : functions) {
      ir::for_each_stmt(program.functions[function].body, [&](const Stmt& stmt) {
        mark(stmt.loop.condition);
        if (stmt.kind == Stmt::Kind::Declare)
          mark(ir::size_of(program.variables[stmt.variable].type));
      });
    }
    for_each_setting(program, functions,
                     [&](int id, const ExprPtr& value) { sources_[id].push_back(value); });
    for_each_expr_in(program, functions, [&](const Expr& expr) { note(expr); });
    while (!pending_.empty()) {
      const int id = pending_.back();
      pending_.pop_back();
      for (const ExprPtr& value : sources_[id]) mark(value);
    }
  }

  const std::set<int>& variables() const { return variables_; }

 private:
  void note(const Expr& expr) {
    if (expr.kind == Expr::Kind::Index ||
        (expr.kind == Expr::Kind::Binary && expr.type->is_pointer())) {
      mark(expr.operands[1]);
    } else if (ir::is_builtin(expr, ir::Builtin::Allocate) ||
               ir::is_builtin(expr, ir::Builtin::AllocateZeroed)) {
      mark(expr.operands[0]);
    } else if (expr.kind == Expr::Kind::Call) {
      const std::vector<int>& parameters = program_.functions[expr.id].parameters;
      for (std::size_t index = 0; index < parameters.size(); ++index) {
        sources_[parameters[index]].push_back(expr.operands[index]);
      }
    }
  }

  void mark(const ExprPtr& expr) {
    if (!expr || expr->type->is_floating()) return;
    if (expr->kind == Expr::Kind::Variable && variables_.insert(expr->id).second)
      pending_.push_back(expr->id);
    if (expr->kind == Expr::Kind::Call && results_.insert(expr->id).second) {
      ir::for_each_stmt(program_.functions[expr->id].body, [&](const Stmt& stmt) {
        if (stmt.kind == Stmt::Kind::Return) mark(stmt.expr);
      });
    }
    for (const ExprPtr& operand : expr->operands) mark(operand);
  }

  const ir::Program& program_;
  std::map<int, std::vector<ExprPtr>> sources_;
  std::set<int> variables_, results_;
  std::vector<int> pending_;
};

}  // namespace

std::vector<int> all_functions(const ir::Program& program) {
  std::vector<int> ids(program.functions.size());
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

CallSite first_call(const ir::Program& program, int function) {
  const int main = ir::find_function(program, "main");
  std::vector<int> callers =
      main >= 0 ? ir::reachable_functions(program, main) : std::vector<int>{};
  for (const int id : all_functions(program)) callers.push_back(id);
  CallSite site;
  for (const int caller : callers) {
    if (site.call || caller == program.driver) continue;
    ir::for_each_expr(program.functions[caller].body, [&](const Expr& expr) {
      if (!site.call && expr.kind == Expr::Kind::Call && expr.id == function) {
        site = {caller, std::make_shared<const Expr>(expr)};
      }
    });
  }
  return site;
}

ExprPtr constant_value(const ir::Program& program, const ExprPtr& expr) {
  std::map<int, ExprPtr> known;
  const ExprPtr value = substituted(program, expr, known);
  return ir::is_literal(value) ? value : nullptr;
}

void for_each_setting(const ir::Program& program, const std::vector<int>& functions,
                      const std::function<void(int, const ExprPtr&)>& visit) {
  for (const int function : functions) {
    ir::for_each_stmt(program.functions[function].body, [&](const Stmt& stmt) {
      if (stmt.kind == Stmt::Kind::Declare && stmt.expr) visit(stmt.variable, stmt.expr);
    });
  }
  for_each_expr_in(program, functions, [&](const Expr& expr) {
    const int id = expr.kind == Expr::Kind::Assign ? ir::root_variable(expr.operands[0]) : -1;
    if (id >= 0) visit(id, expr.operands[1]);
  });
}

std::set<int> steering_variables(const ir::Program& program, const std::vector<int>& functions) {
  return Steering(program, functions).variables();
}

std::set<int> mentioned_variables(const ir::Program& program, const std::vector<int>& functions) {
  std::set<int> ids;
  const auto note = [&](const Expr& expr) {
    if (expr.kind == Expr::Kind::Variable) ids.insert(expr.id);
  };
  for_each_expr_in(program, functions, note);
  for (const ir::Variable& variable : program.variables) {
    if (std::find(functions.begin(), functions.end(), variable.function) == functions.end())
      continue;
    for (ir::TypePtr type = variable.declared_type; type; type = type->element)
      ir::for_each_expr(type->extent, note);
  }
  return ids;
}

std::set<int> changed_variables(const ir::Program& program, const std::vector<int>& functions) {
  std::set<int> ids;
  for_each_expr_in(program, functions, [&](const Expr& expr) {
    const bool passes = expr.kind == Expr::Kind::Call || expr.kind == Expr::Kind::Builtin;
    for (const ExprPtr& operand : expr.operands) {
      if (passes && operand->type->is_pointer()) ids.insert(ir::root_variable(operand));
    }
    if (expr.kind == Expr::Kind::Assign || expr.kind == Expr::Kind::AddressOf)
      ids.insert(ir::root_variable(expr.operands[0]));
  });
  ids.erase(-1);
  return ids;
}

std::set<int> assigned_variables(const ir::Program& program, const std::vector<int>& functions) {
  std::set<int> ids;
  for_each_expr_in(program, functions, [&](const Expr& expr) {
    const bool sets = expr.kind == Expr::Kind::Assign || expr.kind == Expr::Kind::AddressOf;
    if (sets && expr.operands[0]->kind == Expr::Kind::Variable) ids.insert(expr.operands[0]->id);
  });
  return ids;
}

const Expr* find_input(const ExprPtr& expr) {
  const Expr* found = nullptr;
  ir::for_each_expr(expr, [&](const Expr& part) {
    if (found == nullptr && ir::is_builtin(part, ir::Builtin::Skipped) && c::is_input(part.name))
      found = &part;
  });
  return found;
}

}  // namespace loopcast::driver
