#include "workloads/driver/flow.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>

#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::driver {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Stmt;

/// Every value that the file gives a variable or a part of it; null for one that it computes from
/// the old value, and where it takes the address.
std::vector<ExprPtr> values_given(const ir::Program& program, int id) {
  std::vector<ExprPtr> values;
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
  return values;
}

/// The one value that a scalar is ever given, or null.
ExprPtr only_value(const ir::Program& program, int id) {
  const ir::Variable& variable = program.variables[id];
  if (!variable.type->is_integer() && !variable.type->is_floating()) return nullptr;
  std::vector<ExprPtr> values = values_given(program, id);
  if (variable.initializer) values.push_back(variable.initializer);
  if (variable.storage == ir::Variable::Storage::Parameter)
    values.push_back(first_argument(program, id));
  const auto is_the_first = [&](const ExprPtr& value) {
    return value == values[0] ||
           (ir::is_literal(value) && ir::is_literal(values[0]) &&
            value->integer == values[0]->integer && value->real == values[0]->real);
  };
  return !values.empty() && std::ranges::all_of(values, is_the_first) ? values[0] : nullptr;
}

/// `known` holds null for a variable whose value is being sought, which ends any cycle.
ExprPtr substituted(const ir::Program& program, const ExprPtr& expr,
                    std::map<int, ExprPtr>& known) {
  return ir::rewrite(expr, [&](const ExprPtr& part) {
    if (part->kind != Expr::Kind::Variable) return ir::fold(part);
    if (known.emplace(part->id, nullptr).second)
      known[part->id] = substituted(program, only_value(program, part->id), known);
    return ir::is_literal(known[part->id]) ? known[part->id] : part;
  });
}

/// `followed` holds the pointer variables already looked at, which ends any cycle.
bool has_offset(const ir::Program& program, const ExprPtr& expr, std::set<int>& followed) {
  if (expr->kind == Expr::Kind::Cast) return has_offset(program, expr->operands[0], followed);
  if (expr->kind == Expr::Kind::Variable) {
    if (!expr->type->is_pointer() || !followed.insert(expr->id).second) return false;
    return std::ranges::any_of(values_given(program, expr->id), [&](const ExprPtr& value) {
      return value && value->type->is_pointer() && has_offset(program, value, followed);
    });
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
  std::vector<int> callers = ir::reachable_functions(program, ir::find_function(program, "main"));
  for (const int id : all_functions(program)) callers.push_back(id);
  CallSite site;
  for (const int caller : callers) {
    if (site.call || caller == program.driver) continue;
    ir::for_each_expr(program.functions[caller].body, [&](const Expr& expr) {
      if (!site.call && expr.kind == Expr::Kind::Call && expr.id == function)
        site = {caller, std::make_shared<const Expr>(expr)};
    });
  }
  return site;
}

std::size_t place_among_parameters(const ir::Program& program, int parameter) {
  const std::vector<int>& all = program.functions[program.variables[parameter].function].parameters;
  return std::ranges::find(all, parameter) - all.begin();
}

ExprPtr first_argument(const ir::Program& program, int parameter) {
  const ExprPtr call = first_call(program, program.variables[parameter].function).call;
  return call ? call->operands[place_among_parameters(program, parameter)] : nullptr;
}

ExprPtr constant_value(const ir::Program& program, const ExprPtr& expr) {
  std::map<int, ExprPtr> known;
  const ExprPtr value = substituted(program, expr, known);
  return ir::is_literal(value) ? value : nullptr;
}

bool points_inside(const ir::Program& program, const ExprPtr& pointer) {
  std::set<int> followed;
  return has_offset(program, pointer, followed);
}

std::set<int> changed_variables(const ir::Program& program, const std::vector<int>& functions) {
  std::set<int> ids;
  const auto note = [&](const Expr& expr) {
    const bool passes = expr.kind == Expr::Kind::Call || expr.kind == Expr::Kind::Builtin;
    for (const ExprPtr& operand : expr.operands) {
      if (passes && operand->type->is_pointer()) ids.insert(ir::root_variable(operand));
    }
    if (expr.kind == Expr::Kind::Assign || expr.kind == Expr::Kind::AddressOf)
      ids.insert(ir::root_variable(expr.operands[0]));
  };
  for (const int function : functions) ir::for_each_expr(program.functions[function].body, note);
  ids.erase(-1);
  return ids;
}

}  // namespace loopcast::driver
