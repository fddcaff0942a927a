#include "workloads/load/kernel_main.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/ir/build.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/params.hpp"

namespace loopcast {
namespace {

using Storage = ir::Variable::Storage;

constexpr std::string_view hidden_main = "main=loopcast_unused_main";

std::string as_c(const ir::Program& program, const ir::Stmt& stmt) {
  const auto text = [&](const ir::ExprPtr& expr) { return ir::to_text(program, *expr); };
  std::string inside;
  for (const ir::Stmt& child : stmt.body) inside += as_c(program, child);
  if (stmt.kind == ir::Stmt::Kind::Timed) return "__loopcast_start(); " + inside;
  if (stmt.kind == ir::Stmt::Kind::Loop) {
    return fmt::format("for ({}{}; {}) {}", as_c(program, stmt.body[0]), text(stmt.loop.condition),
                       text(stmt.loop.advance), as_c(program, stmt.body[1]));
  }
  if (stmt.kind == ir::Stmt::Kind::Declare) {
    const ir::Variable& variable = program.variables[stmt.variable];
    return fmt::format("{} = {}; ", ir::to_text(program, *variable.type, variable.name),
                       text(stmt.expr));
  }
  return stmt.expr ? text(stmt.expr) + "; " : inside;
}

/// Index arrays get their values, and floating-point arrays that have none get seeded ones.
std::string filling(const ir::Variable& array, ExecutedProgram& program) {
  const ir::TypePtr element = ir::innermost_element(array.type);
  if (!array.values &&
      (element->kind != ir::Type::Kind::Float || array.initializer || array.thread_private))
    return "";
  if (array.values) program.tables.push_back(array.values);
  return fmt::format("__loopcast_fill((void*){0}, sizeof {0}, {1}, {2}); ", array.name,
                     element->bytes, array.values ? std::ssize(program.tables) - 1 : -1);
}

}  // namespace

bool is_for_driver(const Workload& kernel, const std::string& param) {
  if (kernel.constants.contains(param)) return false;
  if (std::ranges::count(kernel.program.variables, param, &ir::Variable::name) > 0) return true;
  const std::string& text = kernel.program.files.front().text;
  return !mentions(Document::scalar(text), param);
}

void add_main(const Workload& kernel, ExecutedProgram& program, Workload& workload) {
  ir::Program read = kernel.program;
  std::string declarations, preparation;
  for (int number = 0; ir::Variable& variable : read.variables) {
    const bool is_given =
        program.values.contains(variable.name) && !program.macros.contains(variable.name);
    if (is_given && variable.storage == Storage::Local && variable.function == read.entry) {
      throw Error(
          read.locate(variable.position),
          fmt::format("'{}' is a local variable, which only the reader can set", variable.name),
          "make it a macro or an argument, or use method=read");
    }
    if (variable.storage == Storage::Argument) {
      // Its symbol gives it its name in results, without hiding a global.
      const std::string symbol = fmt::format("loopcast{}.{}", number, variable.name);
      variable.name = fmt::format("loopcast_argument{}", number++);
      declarations += fmt::format("static {} __asm__(\"{}\") __attribute__((aligned(64))); ",
                                  ir::to_text(read, *variable.type, variable.name), symbol);
    }
    if (variable.function >= 0) continue;
    if (variable.type->is_array()) preparation += filling(variable, program);
    if (is_given && variable.initializer)
      preparation +=
          fmt::format("{} = {}; ", variable.name, ir::to_text(read, *variable.initializer));
  }
  program.entry = read.functions[read.entry].name;
  program.defines.emplace_back(hidden_main);
  program.text->text += fmt::format(
      "\n#undef main\nvoid __loopcast_start(void); void __loopcast_fill(void*, long, int, int); "
      "{}int main(void) {{ {}{}}}\n",
      declarations, preparation, as_c(read, read.functions[read.driver].body));
  workload.params = kernel.params;
  workload.program.notes.push_back(
      program.entry +
      " was called with cold caches, and with seeded values in its floating-point arrays");
}

bool has_written_main(const ExecutedProgram& program) {
  return std::ranges::count(program.defines, hidden_main) > 0;
}

}  // namespace loopcast
