#include "workloads/driver/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>

#include "workloads/c/front_end.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::driver {
namespace {

/// No driver that lacks a size may be analyzed, executed or swept, so the slice is asked at once if
/// the run has input or a static number that it never sets. The reader's other limits can wait.
void require_numbers(const ir::Program& program) {
  const std::vector<int> functions = ir::reachable_functions(program, program.driver);
  const ir::Effects run = ir::effects_of(program, functions);
  const auto is_input = [](const ir::Expr& expr) { return c::is_input(expr.name); };
  const auto has_input = [&](int id) { return ir::any_expr(program.functions[id].body, is_input); };
  const auto is_unset = [&](int id) {
    const ir::Variable& one = program.variables[id];
    return one.storage == ir::Variable::Storage::Static && !one.type->is_array() &&
           !one.initializer && !run.may_change(id);
  };
  try {
    if (std::ranges::any_of(functions, has_input) || std::ranges::any_of(run.mentioned, is_unset))
      skeleton::build(program, {});
  } catch (const skeleton::MissingNumber&) {
    throw;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a simulation meets it again.
  }
}

}  // namespace

std::optional<Error> first_problem(const ir::Program& program, int function) {
  for (const int id : ir::reachable_functions(program, function)) {
    if (program.functions[id].unsupported) return program.functions[id].unsupported;
  }
  return std::nullopt;
}

void check_reached_code(ir::Program& program) {
  if (program.unsupported) throw Error(*program.unsupported);
  for (const ir::Function& function : program.functions) {
    if (!function.runs_unasked || function.name == program.functions[program.entry].name) continue;
    throw Error(
        program.locate(function.position),
        fmt::format("'{}' runs before or after main, which cannot be modelled", function.name),
        "call it from main instead, or name it with --setup and take the attribute off");
  }
  if (const auto problem = first_problem(program, program.driver)) throw Error(*problem);
  require_numbers(program);
  std::set<std::string> skipped;
  for (const int id : ir::reachable_functions(program, program.entry)) {
    ir::for_each_expr(program.functions[id].body, [&](const ir::Expr& expr) {
      if (ir::is_builtin(expr, ir::Builtin::Skipped) && expr.name != "argv")
        skipped.insert(expr.name);
    });
  }
  if (!skipped.empty()) {
    program.notes.push_back(
        fmt::format("calls that are skipped and take no time: {}", fmt::join(skipped, ", ")));
  }
}

}  // namespace loopcast::driver
