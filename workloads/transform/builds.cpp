#include "workloads/transform/builds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "workloads/c/source_text.hpp"
#include "workloads/c/text_expression.hpp"
#include "workloads/ir/build.hpp"

namespace loopcast::transform {
namespace {

/// Whether the text means the same whatever stands around it.
bool is_one_operand(std::string_view text) {
  if (!text.starts_with('(')) return text.find_first_of("+-*/%<>&|^?", 1) == std::string_view::npos;
  int depth = 0;
  const auto closes_all = [&](char each) {
    return (depth += each == '(' ? 1 : each == ')' ? -1 : 0) == 0;
  };
  return std::ranges::find_if(text, closes_all) == text.end() - 1;
}

/// Empty unless the text is a whole number that is made of literals.
std::string literal_for(const std::string& text) try {
  if (text.empty() || !is_one_operand(text)) return "";
  const c::TextScope scope{
      .value = [](const std::string&) -> ir::ExprPtr { throw Error({}, "", ""); },
      .typed_as_in_c = true};
  const ir::ExprPtr number = c::parse_expression(text, scope, {});
  const auto value = ir::integer_value(number);
  if (!value || !number->type->is_integer()) return "";
  return fmt::format("{}{}{}", *value, number->type->is_signed ? "" : "U",
                     number->type->bytes > 4 ? "L" : "");
} catch (const Error&) {
  return "";
}

}  // namespace

/// The text that a verdict rests on.
struct Builds::Reach {
  c::LineRange loop;
  c::Words shared;  ///< The names through which text elsewhere can change what it does.
  c::Words used;    ///< By its code.
  c::Words tested;
  std::vector<c::LineRange> lines;
  std::set<const void*> taken;
  std::vector<const c::Conditional*> conditionals;
};

Builds::Builds(const OpenProgram& file) : outline(file.workload.program.files), file_(file) {
  const auto offer = [&](const std::string& name, const std::string& text) {
    const std::string literal = may_be_number(name) ? literal_for(text) : "";
    if (!literal.empty()) numbers_[name] = literal;
  };
  for (const auto& [name, text] : file.text.constants) offer(name, text);
  for (const auto& [name, text] : file.text.initial_macros) {
    if (is_given(name) && !outline.defines(name)) offer(name, text);
  }
}

bool Builds::is_given(const std::string& macro) const {
  return file_.text.initial_macros.contains(macro) && !macro.starts_with('_') && macro != "linux" &&
         macro != "unix";
}

bool Builds::is_fixed(const std::string& macro) const {
  const Document* params = file_.workload.resolved.find("params");
  return !is_given(macro) && (params == nullptr || params->find(macro) == nullptr) &&
         std::ranges::none_of(outline.macros, [&](const c::MacroDefinition& each) {
           return each.name == macro && each.conditional;
         });
}

// An #if at a loop can test it only if it has one value in all functions.
bool Builds::may_be_number(const std::string& macro) const {
  int first_line = INT_MAX;
  const ir::Program& program = file_.workload.program;
  for (const ir::Function& function : program.functions) {
    if (function.position.file == 0)
      first_line = std::min(first_line, function.position.line - program.files[0].first_line + 1);
  }
  return (is_given(macro) || outline.defines(macro)) && !is_fixed(macro) &&
         !outline.undefined.contains(macro) &&
         std::ranges::none_of(outline.macros, [&](const c::MacroDefinition& each) {
           return each.name == macro && each.lines.file == 0 && each.lines.first > first_line;
         });
}

bool Builds::bears_on(const c::Conditional& conditional, const Reach& reach) const {
  if (conditional.includes_file) return true;
  for (const std::string& macro : conditional.defined) {
    if ((reach.used.contains(macro) || reach.tested.contains(macro)) && !numbers_.contains(macro))
      return true;
  }
  // With any other of its arms, there is no such loop.
  if (conditional.lines.overlaps(reach.loop)) return false;
  const auto overlaps = [&](const c::LineRange& lines) {
    return lines.overlaps(conditional.lines);
  };
  if (conditional.has_code && std::ranges::any_of(reach.lines, overlaps)) return true;
  return std::ranges::any_of(outline.expanded(conditional.mentioned), [&](const std::string& word) {
    return reach.used.contains(word) && reach.shared.contains(word);
  });
}

void Builds::widen(Reach& reach) const {
  const auto is_used = [&](const std::string& name) { return reach.used.contains(name); };
  for (std::size_t known = SIZE_MAX;
       std::exchange(known, reach.taken.size()) != reach.taken.size();) {
    reach.used = outline.expanded(std::move(reach.used));
    for (const c::Declaration& declaration : file_.text.declarations) {
      if (std::ranges::none_of(declaration.names, is_used) ||
          !reach.taken.insert(&declaration).second)
        continue;
      reach.lines.push_back({declaration.file, declaration.first_line, declaration.last_line});
      reach.used.merge(outline.words_in(reach.lines.back()));
    }
    for (const c::Conditional& conditional : outline.conditionals) {
      if (reach.taken.contains(&conditional) || !bears_on(conditional, reach)) continue;
      reach.taken.insert(&conditional);
      reach.conditionals.push_back(&conditional);
      reach.tested.merge(outline.expanded(conditional.tested));
    }
  }
}

void Builds::pin_test(const c::Conditional& conditional, BuildConditions& conditions) const {
  const c::Words compared = outline.expanded(conditional.compared);
  c::Words names = conditional.tested;
  names.insert(compared.begin(), compared.end());
  for (const std::string& name : names) {
    const auto settles_it = [&](const c::MacroDefinition& macro) {
      return macro.name == name && !macro.conditional &&
             (macro.lines.file == conditional.lines.file
                  ? macro.lines.first < conditional.lines.first
                  : macro.lines.file > 0);
    };
    // Directives count only under OpenMP, in C. The last are operators.
    if (name == "_OPENMP" || name == "__cplusplus" || name.starts_with("__has_")) continue;
    if (numbers_.contains(name) && compared.contains(name)) {
      conditions.at_loop.insert(fmt::format("{} == {}", name, numbers_.at(name)));
      continue;
    }
    if (std::ranges::any_of(outline.macros, settles_it)) continue;
    const std::string renamed = c::as_in_gcc(name);
    const auto initial = file_.text.initial_macros.find(renamed.empty() ? name : renamed);
    if (initial == file_.text.initial_macros.end()) {
      conditions.at_start.insert("!defined(" + name + ")");
      continue;
    }
    conditions.at_start.insert("defined(" + name + ")");
    if (compared.contains(name) && !literal_for(initial->second).empty()) {
      conditions.at_start.insert(fmt::format("{} == {}", name, literal_for(initial->second)));
    } else if (compared.contains(name) && is_given(name)) {
      conditions.texts.insert({name, initial->second});
    }
  }
}

BuildConditions Builds::conditions(const ir::Position& place, const std::string& function,
                                   const c::Words& open) const {
  const ir::Program& program = file_.workload.program;
  const int line = place.line - program.files[place.file].first_line + 1;
  Reach reach{.loop = {place.file, line, line}, .used = {function}};
  for (const ir::Variable& variable : program.variables) {
    if (variable.function < 0 && !variable.is_const) reach.shared.insert(variable.name);
  }
  for (const ir::Function& each : program.functions) {
    if (!function.empty()) break;
    reach.used.insert(each.name);
    reach.shared.insert(each.name);
  }
  widen(reach);

  BuildConditions conditions;
  for (const c::Conditional* conditional : reach.conditionals) pin_test(*conditional, conditions);
  for (const std::string& name : reach.used) {
    if (numbers_.contains(name)) {
      if (!open.contains(name))
        conditions.at_loop.insert(fmt::format("{} == {}", name, numbers_.at(name)));
    } else if (is_given(name) && !file_.text.function_macros.contains(name)) {
      conditions.texts.insert({name, file_.text.initial_macros.at(name)});
    }
  }
  return conditions;
}

}  // namespace loopcast::transform
