#include "workloads/driver/entry.hpp"

#include <algorithm>
#include <set>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/driver/flow.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::driver {
namespace {

using ir::Expr;
using ir::ExprPtr;
using Storage = ir::Variable::Storage;

/// The numbers that are inputs: not loop counters, or what an inner function keeps for itself.
std::vector<int> settable_variables(const ir::Program& program, int setup) {
  std::set<int> counters;
  for (const ir::FoundLoop& found : ir::all_loops(program)) {
    const auto& counted = found.stmt->loop.counted;
    if (counted && ir::root_variable(counted->first) != counted->counter)
      counters.insert(counted->counter);
  }
  const int main = ir::find_function(program, "main");
  std::vector<int> ids;
  for (int id = 0; id < std::ssize(program.variables); ++id) {
    const ir::Variable& variable = program.variables[id];
    if (!variable.type->is_integer() && variable.type->kind != ir::Type::Kind::Float) continue;
    const int owner = variable.function;
    const bool is_run = owner >= 0 && (owner == program.entry || owner == setup);
    if (variable.storage == Storage::Parameter
            ? owner != main && (is_run || program.entry < 0)
            : !counters.contains(id) && (owner < 0 || owner == main || is_run)) {
      ids.push_back(id);
    }
  }
  return ids;
}

}  // namespace

int named_function(const ir::Program& program, const Document& name) {
  const int id = ir::find_function(program, name.as_text());
  if (id < 0) throw unknown_name(name.where, "function", name.text, names_of(program.functions));
  return id;
}

int default_entry(const c::Translation& translation, int setup) {
  const ir::Program& program = translation.program;
  if (translation.scop_function >= 0) return translation.scop_function;
  if (const int main = ir::find_function(program, "main"); main >= 0) return main;
  std::vector<std::string> uncalled;
  for (const int id : all_functions(program)) {
    if (id != setup && !first_call(program, id).call)
      uncalled.push_back(program.functions[id].name);
  }
  if (uncalled.size() == 1) return ir::find_function(program, uncalled[0]);
  const Location where{program.files[0].name, program.files[0].first_line};
  if (uncalled.empty())
    throw Error(where, "there is no function to run", "put the loops in a function");
  throw Error(where, "there is no main, and nothing calls any of " + join(uncalled, ", "),
              "choose one with --entry, and one that prepares its input with --setup");
}

void override_variable(ir::Program& program, int variable, const ExprPtr& value) {
  if (program.variables[variable].storage == Storage::Static)
    program.variables[variable].initializer = value;
  for (ir::Function& function : program.functions) {
    ir::change_each_stmt(function.body, [&](ir::Stmt& stmt) {
      if (stmt.variable == variable) stmt.expr = ir::with_position(value, stmt.position);
    });
    ir::rewrite(function.body, [&](const ExprPtr& expr) {
      const bool sets_anew = expr->kind == Expr::Kind::Assign && expr->op == ir::Operator::None &&
                             expr->operands[0]->is_variable(variable) &&
                             !ir::mentions(expr->operands[1], {variable});
      if (!sets_anew) return expr;
      return ir::make_assign(expr->operands[0], ir::with_position(value, expr->position));
    });
  }
}

bool apply_to_variables(ir::Program& program, int setup, const Document& param,
                        const Params& params) {
  std::vector<int> named = settable_variables(program, setup);
  std::erase_if(named, [&](int id) { return program.variables[id].name != param.key; });
  const auto is_argument = [&](int id) {
    return program.variables[id].storage == Storage::Parameter;
  };
  const bool names_argument = std::ranges::any_of(named, is_argument);
  const ExprPtr call = program.entry >= 0 ? first_call(program, program.entry).call : nullptr;
  for (const int id : named) {
    // Beside an argument of this name, another variable is the same thing only if it is passed.
    if (!is_argument(id) && (!names_argument || ir::mentions(call, {id})))
      override_variable(program, id, params.value_for(param, program.variables[id].type));
  }
  return !named.empty();
}

std::vector<std::string> settable_names(const ir::Program& program, int setup) {
  std::vector<std::string> names;
  for (const int id : settable_variables(program, setup))
    names.push_back(program.variables[id].name);
  return names;
}

}  // namespace loopcast::driver
