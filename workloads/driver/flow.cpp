#include "workloads/driver/flow.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <utility>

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
      const auto [id, is_loaded] = pending_.back();
      pending_.pop_back();
      for (const ExprPtr& value : sources_[id]) mark(value, is_loaded);
    }
  }

  const std::set<int>& variables() const { return variables_; }
  const std::set<int>& loaded() const { return loaded_; }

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

  /// `is_loaded`: what `expr` points at steers too. `is_place`: it stands under an `&`.
  void mark(const ExprPtr& expr, bool is_loaded = false, bool is_place = false) {
    if (!expr || expr->type->is_floating()) return;
    if (expr->kind == Expr::Kind::Variable) {
      const bool is_new = variables_.insert(expr->id).second;
      if (is_loaded ? loaded_.insert(expr->id).second : is_new)
        pending_.emplace_back(expr->id, is_loaded);
    }
    if (expr->kind == Expr::Kind::Call && results_.emplace(expr->id, is_loaded).second) {
      ir::for_each_stmt(program_.functions[expr->id].body, [&](const Stmt& stmt) {
        if (stmt.kind == Stmt::Kind::Return) mark(stmt.expr, is_loaded);
      });
    }
    const bool loads = (expr->kind == Expr::Kind::Index || expr->kind == Expr::Kind::Dereference) &&
                       !is_place && !expr->type->is_array();
    for (const ExprPtr& operand : expr->operands)
      mark(operand, is_loaded || loads, expr->kind == Expr::Kind::AddressOf);
  }

  const ir::Program& program_;
  std::map<int, std::vector<ExprPtr>> sources_;
  std::set<int> variables_, loaded_;
  std::set<std::pair<int, bool>> results_;
  std::vector<std::pair<int, bool>> pending_;
};

/// `followed` holds the pointer variables already looked at, which ends any cycle.
bool has_offset(const ir::Program& program, const ExprPtr& expr, std::set<int>& followed) {
  if (expr->kind == Expr::Kind::Cast) return has_offset(program, expr->operands[0], followed);
  if (expr->kind == Expr::Kind::Variable) {
    if (!expr->type->is_pointer() || !followed.insert(expr->id).second) return false;
    bool found = false;
    for_each_setting(program, all_functions(program), [&](int id, const ExprPtr& value) {
      found |= id == expr->id && value->type->is_pointer() && has_offset(program, value, followed);
    });
    return found;
  }
  const bool is_address = expr->kind == Expr::Kind::AddressOf;
  const Expr& place = is_address ? *expr->operands[0] : *expr;
  const bool moves = place.kind == Expr::Kind::Index
                         ? is_address || place.type->is_array()
                         : place.kind == Expr::Kind::Binary && place.type->is_pointer();
  return moves && (ir::integer_value(place.operands[1]) != 0 ||
                   has_offset(program, place.operands[0], followed));
}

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

std::set<int> steering_contents(const ir::Program& program, const std::vector<int>& functions) {
  return Steering(program, functions).loaded();
}

bool points_inside(const ir::Program& program, const ExprPtr& pointer) {
  std::set<int> followed;
  return has_offset(program, pointer, followed);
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

const Expr* find_input(const ExprPtr& expr) {
  const Expr* found = nullptr;
  ir::for_each_expr(expr, [&](const Expr& part) {
    if (found == nullptr && ir::is_builtin(part, ir::Builtin::Skipped) && c::is_input(part.name))
      found = &part;
  });
  return found;
}

}  // namespace loopcast::driver
