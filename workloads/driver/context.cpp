#include "workloads/driver/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "workloads/driver/checks.hpp"
#include "workloads/driver/entry.hpp"
#include "workloads/driver/flow.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::driver {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Stmt;

/// Whether the functions compare or subtract two pointers, as a loop from `begin` to `end` does.
bool relates_pointers(const ir::Program& program, const std::vector<int>& functions) {
  const auto is_address = [](const ExprPtr& part) {
    return part->type->is_pointer() && ir::root_variable(part) >= 0;
  };
  return std::ranges::any_of(functions, [&](int function) {
    return ir::any_expr(program.functions[function].body, [&](const Expr& expr) {
      return (ir::is_comparison(expr.op) || expr.op == ir::Operator::Subtract) &&
             std::ranges::all_of(expr.operands, is_address);
    });
  });
}

/// Changes an argument at its source, so that main allocates for the new size too.
ExprPtr with_argument(ir::Program& program, const ExprPtr& call, std::size_t index,
                      const ExprPtr& value) {
  const ExprPtr& passed = ir::without_casts(call->operands[index]);
  if (passed->kind == Expr::Kind::Variable) {
    const ir::Variable& variable = program.variables[passed->id];
    if (variable.storage != ir::Variable::Storage::Parameter) {
      override_variable(program, passed->id, ir::make_cast(variable.type, value));
    } else if (const CallSite outer = first_call(program, variable.function); outer.call) {
      const ExprPtr changed =
          with_argument(program, outer.call, place_among_parameters(program, passed->id), value);
      ir::rewrite(program.functions[outer.caller].body, [&](const ExprPtr& expr) {
        const bool is_call = expr->kind == Expr::Kind::Call && expr->id == changed->id;
        return is_call && expr->operands == outer.call->operands ? changed : expr;
      });
    }
  }
  auto changed = std::make_shared<Expr>(*call);
  changed->operands[index] = ir::make_cast(call->operands[index]->type, value);
  return changed;
}

/// Puts the timed `call` before the first statement that calls the entry, outside any directive.
bool insert_timed(Stmt& parent, const ExprPtr& call) {
  const auto is_call = [&](const Expr& expr) {
    return expr.kind == Expr::Kind::Call && expr.id == call->id;
  };
  for (auto child = parent.body.begin(); child != parent.body.end(); ++child) {
    if (!ir::any_expr(child->expr, is_call) && !ir::any_expr(child->loop.condition, is_call)) {
      if (child->kind != Stmt::Kind::Directive && insert_timed(*child, call)) return true;
      continue;
    }
    Stmt timed{
        .kind = Stmt::Kind::Timed, .position = child->position, .body = {ir::make_statement(call)}};
    if (child->kind == Stmt::Kind::Declare && parent.kind == Stmt::Kind::Block) {
      child->expr = nullptr;  // Later statements still name the variable.
      parent.body.insert(child, std::move(timed));
    } else {
      *child = std::move(timed);
    }
    return true;
  }
  return false;
}

/// The program ends with the timed call, so what cannot be modelled after it does not matter.
void forget_problems_after(ir::Program& program, int function, int line) {
  ir::Function& caller = program.functions[function];
  if (caller.unsupported && caller.unsupported->where().line > line) caller.unsupported.reset();
  ir::rewrite(caller.body, [&](const ExprPtr& expr) {
    const bool is_late = expr->kind == Expr::Kind::Call && expr->position.line > line;
    return is_late && first_problem(program, expr->id)
               ? ir::make_skipped(program.functions[expr->id].name, expr->type, expr->position)
               : expr;
  });
}

}  // namespace

std::optional<Need> find_need(const ir::Program& program, int setup,
                              const std::set<std::string>& given,
                              std::vector<int>& integer_arrays) {
  const std::vector<int> inside = ir::reachable_functions(program, program.entry);
  std::vector<int> outside = all_functions(program);
  std::erase_if(outside, [&](int id) { return std::ranges::count(inside, id) > 0; });
  const std::set<int> changed_outside = changed_variables(program, outside);
  const std::set<int> prepared =
      changed_variables(program, ir::reachable_functions(program, setup));
  std::set<int> counters;
  for (const ir::FoundLoop& found : ir::all_loops(program)) {
    if (found.stmt->loop.counted && found.function == program.entry)
      counters.insert(found.stmt->loop.counted->counter);
  }

  std::optional<Need> lesser, offset;
  for (const int id : ir::effects_of(program, inside).mentioned) {
    const ir::Variable& variable = program.variables[id];
    const ir::Type& type = *variable.type;
    if (given.contains(variable.name) || prepared.contains(id)) continue;
    const bool is_argument =
        variable.storage == ir::Variable::Storage::Parameter && variable.function == program.entry;
    const ir::Type& content = is_argument && type.is_pointer() ? *type.element : type;
    const bool has_pointers = has_part(program, content, &ir::Type::is_pointer);
    const bool has_integers = has_part(program, content, &ir::Type::is_integer);
    if (is_argument) {
      const ExprPtr passed = first_argument(program, id);
      if (type.is_integer() ? !constant_value(program, passed) : has_pointers)
        return Need{id, true};
      if (type.is_pointer() && relates_pointers(program, inside)) return Need{id, true};
      if (has_integers && !type.is_integer()) integer_arrays.push_back(id);
      if (!offset && passed && type.is_pointer() && points_inside(program, passed))
        offset = Need{id};
    } else if (variable.storage == ir::Variable::Storage::Static && changed_outside.contains(id) &&
               !counters.contains(id)) {  // A global counter is set by every function that uses it.
      if (has_pointers && !variable.initializer) return Need{id, true};
      if (!lesser && (has_pointers || has_integers)) lesser = Need{id};
    }
  }
  return lesser ? lesser : offset;
}

std::optional<Error> time_within_main(ir::Program& program, const Params& params) {
  const int main = ir::find_function(program, "main");
  ir::Program changed = program;
  CallSite site = first_call(changed, changed.entry);
  const std::vector<int>& parameters = program.functions[program.entry].parameters;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const ir::Variable& parameter = program.variables[parameters[index]];
    const Document* param = params.find(parameter.name);
    if (param == nullptr || parameter.type->is_pointer()) continue;
    site.call = with_argument(changed, site.call, index, params.value_for(*param, parameter.type));
  }
  if (!insert_timed(changed.functions[site.caller].body, site.call)) {
    return Error(program.locate(site.call->position),
                 fmt::format("'{}' is called inside an OpenMP region, so it cannot be timed alone",
                             program.functions[program.entry].name),
                 fmt::format("use --entry {}", program.functions[site.caller].name));
  }
  for (CallSite level = site; level.call; level = first_call(changed, level.caller))
    forget_problems_after(changed, level.caller, level.call->position.line);
  if (auto problem = first_problem(changed, main)) return problem;
  program = std::move(changed);
  return std::nullopt;
}

}  // namespace loopcast::driver
