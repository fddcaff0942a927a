#include "workloads/dependence/stack.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::dependence {
namespace {

/// So little fits beside whatever the serial program's stack holds.
constexpr std::int64_t slight_bytes = 1 << 14;
constexpr std::int64_t usual_stack_bytes = 8 << 20;

class Sum {
 public:
  explicit Sum(const ir::Program& program) : program_(program) {}

  /// Returns whether its size is known before the run. `count` may be null for one.
  bool add(ir::TypePtr type, const ir::ExprPtr& count = nullptr) {
    std::vector<ir::ExprPtr> factors;
    if (count) factors.push_back(count);
    for (; type->bytes < 0; type = type->element) factors.push_back(type->extent);
    std::int64_t each = type->bytes;
    std::string term;
    for (const ir::ExprPtr& factor : factors) {
      if (!factor || !is_known_to_the_preprocessor(program_, factor)) return false;
      if (const auto value = ir::integer_value(factor)) {
        each *= *value;
      } else {
        const std::string text = ir::to_text(program_, *factor);
        term += factor->operands.empty() ? " * " + text : " * (" + text + ")";
      }
    }
    if (term.empty()) bytes += each;
    if (!term.empty()) terms.push_back(std::to_string(each) + term);
    return true;
  }

  void add_locals(const ir::Stmt& code) {
    for (const int id : declared_in(code)) add(program_.variables[id].type);
  }

  std::int64_t bytes = 0;
  std::vector<std::string> terms;

 private:
  const ir::Program& program_;
};

}  // namespace

bool is_known_to_the_preprocessor(const ir::Program& program, const ir::ExprPtr& expr) {
  return !ir::any_expr(expr, [&](const ir::Expr& part) {
    if (part.kind != ir::Expr::Kind::Variable)
      return part.kind > ir::Expr::Kind::Cast || !part.type->is_integer();
    return program.variables[part.id].position.line > 0 || !program.variables[part.id].is_const;
  });
}

StackUse stack_use(const ir::Program& program, const ir::FoundLoop& loop,
                   const ir::Directive& scoping) {
  StackUse use;
  Sum sum(program);
  std::vector<std::string> names;
  for (const int id : copied_variables(scoping)) {
    const auto reduction = std::ranges::find(scoping.reductions, id, &ir::Reduction::variable);
    const ir::ExprPtr length = reduction != scoping.reductions.end() ? reduction->length : nullptr;
    const ir::Variable& variable = program.variables[id];
    if (variable.type->element && (length || variable.type->is_array()))
      names.push_back(variable.name);
    if (!sum.add(length ? variable.type->element : variable.type, length))
      use.obstacle = fmt::format(
          "a copy of {}, whose size is not known, may not fit a thread's stack", variable.name);
    if (length && !ir::integer_value(length))
      use.conditions.push_back(ir::to_text(program, *length) + " > 0");
  }
  const bool copies_much = sum.bytes > slight_bytes;
  for (const ir::Stmt* code : reached_code(program, *loop.stmt)) sum.add_locals(*code);

  // The first thread's stack also holds the frames of the serial program.
  Sum frames(program);
  for (int id = 0; id < std::ssize(program.functions) && copies_much; ++id) {
    if (std::ranges::count(ir::reachable_functions(program, id), loop.function) > 0)
      frames.add_locals(program.functions[id].body);
  }
  use.bytes = sum.bytes;
  if (sum.bytes > largest_copy_bytes || frames.bytes + 2 * sum.bytes > usual_stack_bytes) {
    use.obstacle = names.empty() ? "its local variables are too large for a thread's stack"
                   : names.size() == 1
                       ? fmt::format("a copy of {} is too large for a thread's stack", names[0])
                       : fmt::format("copies of {} are together too large for a thread's stack",
                                     join(names, ", "));
  }
  if (!sum.terms.empty()) {
    use.conditions.push_back(fmt::format("{} <= {}", join(sum.terms, " + "),
                                         largest_copy_bytes - sum.bytes / 1024 * 1024));
    use.bytes = largest_copy_bytes;
  }
  return use;
}

}  // namespace loopcast::dependence
