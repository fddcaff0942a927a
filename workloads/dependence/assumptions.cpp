#include "workloads/dependence/assumptions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/c/source_text.hpp"
#include "workloads/c/text_expression.hpp"
#include "workloads/description.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {
namespace {

struct Declaration {
  std::string_view name;
  AssumptionKind kind;
};

constexpr std::array<Declaration, 6> declarations{{{"private", AssumptionKind::Private},
                                                   {"shared", AssumptionKind::Shared},
                                                   {"distinct", AssumptionKind::Distinct},
                                                   {"independent", AssumptionKind::Independent},
                                                   {"unique", AssumptionKind::Unique},
                                                   {"increasing", AssumptionKind::Increasing}}};

constexpr const char* forms =
    "write a comparison of integers such as 'n > 5', or private(x), shared(x), distinct(a, b), "
    "independent(a), unique(index) or increasing(start); add 'in LOOP' or 'in FUNCTION' to narrow "
    "it";

std::string_view first_word(std::string_view text) {
  return {text.begin(), std::find_if_not(text.begin(), text.end(), c::is_word_character)};
}

/// Prefers an integer, since several functions may use one name.
int variable_named(const ir::Program& program, std::string_view name) {
  int found = -1;
  for (int id = 0; id < std::ssize(program.variables); ++id) {
    if (program.variables[id].name != name) continue;
    if (program.variables[id].type->is_integer()) return id;
    if (found < 0) found = id;
  }
  return found;
}

/// The one among several of this name that `text` can take a field or an element of; or -1.
int aggregate_named(const ir::Program& program, const std::string& name, std::string_view text) {
  for (int id = 0; id < std::ssize(program.variables); ++id) {
    if (program.variables[id].name != name) continue;
    const ir::Type& type = *program.variables[id].type;
    const ir::Type& whole = type.element ? *type.element : type;
    if (type.element && text.find(name + "[") != std::string_view::npos) return id;
    if (!whole.is_record()) continue;
    for (const ir::Field& field : program.records[whole.record].fields) {
      if (text.find(name + (type.element ? "->" : ".") + field.name) != std::string_view::npos)
        return id;
    }
  }
  return -1;
}

Error unknown_variable(const Workload& workload, std::string_view name, const Location& where) {
  std::set<std::string_view> names;
  for (const ir::Variable& variable : workload.program.variables) names.insert(variable.name);
  return unknown_name(where, "variable", name, {names.begin(), names.end()});
}

ir::ExprPtr parse(std::string_view text, const Workload& workload, const Location& where,
                  std::vector<std::string>& open) {
  const ir::Program& program = workload.program;
  const auto value = [&](const std::string& name) {
    for (const int id : {aggregate_named(program, name, text), variable_named(program, name)}) {
      if (id >= 0) return ir::make_variable(id, program.variables[id].type);
    }
    const auto& texts = workload.constants.contains(name) ? workload.constants : workload.params;
    if (!texts.contains(name) || std::ranges::find(open, name) != open.end()) {
      throw unknown_variable(workload, name, where);
    }
    open.push_back(name);
    ir::ExprPtr constant = parse(texts.at(name), workload, where, open);
    open.pop_back();
    return constant;
  };
  const auto call = [&](const std::string& name, const std::vector<ir::ExprPtr>&) -> ir::ExprPtr {
    throw unknown_name(where, "kind of assumption", name, names_of(declarations));
  };
  return c::parse_expression(text, {.value = value, .call = call, .records = &program.records},
                             where);
}

Error malformed(const Assumption& assumption, const char* cause) {
  return {assumption.where, fmt::format("the assumption {} {}", in_quotes(assumption.text), cause),
          forms};
}

void read_condition(std::string_view text, const Workload& workload, Assumption& into) {
  if (text.find_first_of("<>=!(") == std::string_view::npos)
    throw malformed(into, "compares nothing");
  std::vector<std::string> open;
  try {
    into.condition = parse(text, workload, into.where, open);
  } catch (const Error& error) {
    if (error.cause().starts_with("cannot read")) throw malformed(into, "cannot be read");
    throw;
  }
  ir::for_each_expr(into.condition, [&](const ir::Expr& part) {
    if (part.type->is_floating()) throw malformed(into, "is not about integers");
    if (ir::is_comparison(part.op) && ir::is_comparison(ir::without_casts(part.operands[0])->op)) {
      throw Error(into.where, in_quotes(into.text) + " chains comparisons, which C does not",
                  "join them with &&, as in '0 < n && n < 9'");
    }
  });
  if (ir::integer_value(into.condition) == 0)
    throw contradiction(into, "it is false for the macros' values");
}

void read_names(std::string_view text, const Workload& workload, Assumption& into) {
  if (text.starts_with('(') && text.ends_with(')')) text = trim(text.substr(1, text.size() - 2));
  if (text.empty() && into.kind == AssumptionKind::Independent && into.loop >= 0) return;
  for (const std::string_view piece : split(text, ',')) {
    const std::string_view name = trim(piece);
    if (first_word(name).empty() || name.find_first_of(" ()") != std::string_view::npos)
      throw malformed(into, "needs names with commas between them");
    if (variable_named(workload.program, first_word(name)) < 0) {
      throw unknown_variable(workload, first_word(name), into.where);
    }
    into.names.emplace_back(name);
  }
}

void read_scope(std::string_view name, const ir::Program& program, Assumption& into) {
  if (const ir::FoundLoop found = ir::find_loop(program, name); found.stmt != nullptr) {
    into.loop = found.stmt->loop.id;
    return;
  }
  into.function = ir::find_function(program, name);
  if (into.function >= 0) return;
  std::vector<std::string_view> names = names_of(program.functions);
  if (program.driver >= 0) names.erase(names.begin() + program.driver);
  for (const ir::FoundLoop& found : ir::all_loops(program))
    names.emplace_back(found.stmt->loop.label);
  throw unknown_name(into.where, "loop or function", name, names);
}

Assumption read_assumption(const Document& text, const Workload& workload) {
  Assumption read{.text = std::string(trim(text.as_text())), .where = text.where};
  std::string_view fact = read.text;
  if (const std::size_t at = fact.rfind(" in "); at != std::string_view::npos) {
    // A variable may be called `in` too.
    const std::string_view scope = trim(fact.substr(at + 4));
    if (scope.find_first_of(" <>=)") == std::string_view::npos) {
      read_scope(scope, workload.program, read);
      fact = trim(fact.substr(0, at));
    }
  }
  const std::string_view word = first_word(fact);
  const auto* declaration = std::ranges::find(declarations, word, &Declaration::name);
  const bool compares = fact.find_first_of("<=") != std::string_view::npos ||
                        fact.find(" >") != std::string_view::npos;
  if (declaration == declarations.end() || compares) {
    read_condition(fact, workload, read);
  } else {
    read.kind = declaration->kind;
    read_names(trim(fact.substr(word.size())), workload, read);
  }
  return read;
}

}  // namespace

bool Assumption::covers(const std::string& name) const {
  return names.empty() || std::ranges::find(names, name) != names.end();
}

std::vector<Assumption> assumptions_of(const Workload& workload) {
  std::vector<Assumption> assumptions;
  for (const Document& text : one_or_more(workload.resolved.find("assume"))) {
    assumptions.push_back(read_assumption(text, workload));
  }
  return assumptions;
}

std::set<std::string> hidden_names(const Workload& workload) {
  std::set<std::string> names;
  for (const Document& name : one_or_more(workload.resolved.find("unknown"))) {
    if (variable_named(workload.program, name.as_text()) < 0 &&
        !workload.constants.contains(name.text)) {
      throw unknown_variable(workload, name.text, name.where);
    }
    names.insert(name.text);
  }
  return names;
}

Error contradiction(const Assumption& assumption, const std::string& finding) {
  return {assumption.where,
          fmt::format("the assumption {} does not hold: {}", in_quotes(assumption.text), finding),
          assumption.loop >= 0
              ? "take it out, or change the values"
              : "take it out, change the values, or narrow it with 'in LOOP' or 'in FUNCTION'"};
}

}  // namespace loopcast::dependence
