// Short ways to look at a program that was read.
#pragma once

#include <string>
#include <vector>

#include "tests/support/code.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::test {

/// The last variable of this name, so an Argument rather than the parameter it is passed to.
inline const ir::Variable& variable_named(const ir::Program& program, const std::string& name) {
  for (std::size_t count = program.variables.size(); count > 0; --count) {
    if (program.variables[count - 1].name == name) return program.variables[count - 1];
  }
  throw std::out_of_range(name);
}

inline std::string declaration_of(const ir::Program& program, const std::string& name) {
  return ir::to_text(program, *variable_named(program, name).type, name);
}

/// The expression of each of a function's statements, in order and with "; " between them.
inline std::string steps_of(const ir::Program& program, int function) {
  std::string text;
  ir::for_each_stmt(program.functions.at(function).body, [&](const ir::Stmt& stmt) {
    if (stmt.expr) text += (text.empty() ? "" : "; ") + ir::to_text(program, *stmt.expr);
  });
  return text;
}

/// The whole message of the Error that `load` throws.
template <class Load>
std::string refusal(const Load& load) {
  try {
    load();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

inline skeleton::Skeleton skeleton_of(const std::string& code,
                                      const WorkloadOptions& options = {}) {
  return skeleton::build(workload_from_code(code, options).program, {});
}

inline std::string refusal_of(const std::string& code, const WorkloadOptions& options = {}) {
  return refusal([&] { skeleton_of(code, options); });
}

}  // namespace loopcast::test
