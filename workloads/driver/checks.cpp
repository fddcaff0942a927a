#include "workloads/driver/checks.hpp"

#include <fmt/core.h>

#include <set>
#include <string>

#include "common/text.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::driver {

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
  std::set<std::string> skipped;
  for (const int id : ir::reachable_functions(program, program.entry)) {
    ir::for_each_expr(program.functions[id].body, [&](const ir::Expr& expr) {
      if (ir::is_builtin(expr, ir::Builtin::Skipped) && expr.name != "argv")
        skipped.insert(expr.name);
    });
  }
  if (!skipped.empty()) {
    program.notes.push_back("calls that are skipped and take no time: " +
                            join(std::vector<std::string>(skipped.begin(), skipped.end()), ", "));
  }
}

}  // namespace loopcast::driver
