// Reads OpenMP directives from the markers that stand for them.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/c/library.hpp"
#include "workloads/c/openmp_rules.hpp"
#include "workloads/c/reader.hpp"
#include "workloads/c/text_expression.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::c {

/// A word of a directive, with what is in the parentheses after it.
struct Clause {
  std::string name;
  std::string argument;
};

namespace {

using Kind = ir::Directive::Kind;

/// Splits at the separators that are outside brackets and are not the colon of a ?:.
std::vector<std::string> split_clause(const std::string& text, char separator) {
  std::vector<std::string> parts(1);
  int depth = 0;
  int questions = 0;
  for (const char character : text) {
    if (character == '(' || character == '[') ++depth;
    if (character == ')' || character == ']') --depth;
    if (depth == 0 && character == separator && questions == 0) {
      parts.emplace_back();
      continue;
    }
    if (depth == 0 && character == '?') ++questions;
    if (depth == 0 && character == ':' && questions > 0) --questions;
    parts.back() += character;
  }
  for (std::string& part : parts) part = std::string(trim(part));
  return parts;
}

std::vector<Clause> clauses_of(const std::string& text) {
  std::vector<Clause> clauses;
  int depth = 0;
  bool in_word = false;
  for (const char character : text) {
    if (character == ')') --depth;
    if (depth > 0 && !clauses.empty()) {
      clauses.back().argument += character;
    } else if (is_word_character(character)) {
      if (!in_word) clauses.emplace_back();
      clauses.back().name += character;
    }
    in_word = depth == 0 && is_word_character(character);
    if (character == '(') ++depth;
  }
  return clauses;
}

const std::map<std::string, Kind>& constructs() {
  static const std::map<std::string, Kind> kinds{
      {"parallel", Kind::Parallel}, {"for", Kind::For},         {"loop", Kind::For},
      {"simd", Kind::Simd},         {"barrier", Kind::Barrier}, {"single", Kind::Single},
      {"master", Kind::Master},     {"masked", Kind::Master},   {"critical", Kind::Critical},
      {"atomic", Kind::Atomic}};
  return kinds;
}

/// Empty for a word that is not a known construct outside the model.
std::string way_round(const std::string& construct) {
  if (construct.starts_with("task")) return "share the work out with `omp for schedule(dynamic)`";
  if (construct.starts_with("section"))
    return "write the sections as the iterations of an `omp for`";
  if (construct == "target" || construct == "teams" || construct == "distribute") {
    return "only the host is modelled: use `omp parallel for`";
  }
  if (construct == "ordered" || construct == "scan")
    return "move that part into a serial loop of its own";
  if (construct.starts_with("cancel") || construct == "tile") return "remove the directive";
  return "";
}

void unwrap(Stmt& stmt) {
  while (stmt.kind == Stmt::Kind::Block && stmt.body.size() == 1)
    stmt = Stmt(std::move(stmt.body[0]));
}

}  // namespace

std::optional<std::string> Reader::directive_text(CXCursor cursor) {
  if (kind_of(cursor) != CXCursor_WhileStmt) return std::nullopt;
  const CXCursor condition = unwrapped(children(cursor)[0]);
  if (kind_of(condition) != CXCursor_CallExpr || name_of(condition) != marker_function)
    return std::nullopt;
  return unquote(name_of(unwrapped(clang_Cursor_getArgument(condition, 0))));
}

Stmt Reader::directive(CXCursor cursor, const std::string& text) {
  Stmt inner{.kind = Stmt::Kind::Directive, .position = position(cursor)};
  Stmt region = inner;
  const std::vector<Clause> clauses = clauses_of(text);
  std::vector<int> copied_in;
  std::vector<Linear> linears;
  bool is_combined = false;
  try {
    for (const Clause& clause : clauses) {
      if (const std::string remedy = way_round(clause.name); !remedy.empty()) {
        throw error(cursor, fmt::format("OpenMP's '{}' cannot be modelled", clause.name), remedy);
      }
    }
    auto next = clauses.begin();
    if (next == clauses.end() || !constructs().contains(next->name)) {
      std::vector<std::string_view> names;
      for (const auto& [name, kind] : constructs()) names.emplace_back(name);
      throw unknown_name(program_.locate(inner.position), "OpenMP directive",
                         clauses.empty() ? "" : next->name, names);
    }
    is_combined =
        next->name == "parallel" && clauses.size() > 1 && constructs().contains(next[1].name);
    if (is_combined) ++next;
    inner.directive.kind = constructs().at(next->name);
    inner.directive.name = trim(next->argument);
    for (++next; next != clauses.end(); ++next) {
      const bool is_the_regions =
          next->name == "if" || next->name == "num_threads" || inner.directive.kind == Kind::Master;
      if (next->name == "copyin") {
        copied_in = clause_variables(next->argument, cursor);
      } else if (next->name == "linear" && inner.directive.kind == Kind::For) {
        read_linear(next->argument, cursor, linears);
      } else {
        read_clause(*next, cursor,
                    is_combined && is_the_regions ? region.directive : inner.directive);
      }
    }
    if (!linears.empty() && inner.directive.collapse > 1) {
      throw error(cursor, "'linear' on collapsed loops cannot be modelled",
                  "compute the variable from the loops' counters");
    }
  } catch (const Error& problem) {
    defer(problem);
    return statement(children(cursor)[1]);
  }
  inner.body.push_back(statement(children(cursor)[1]));
  const Kind kind = inner.directive.kind;
  if (kind == Kind::For || kind == Kind::Simd) {
    Stmt* level = inner.body.data();
    for (int depth = 0; depth < inner.directive.collapse; ++depth, level = &level->body[1]) {
      unwrap(*level);
      if (level->kind == Stmt::Kind::Loop) continue;
      defer(depth == 0 ? error(cursor, "this directive is not followed by a loop",
                               "put it directly before a `for`")
                       : error(cursor,
                               fmt::format("collapse({0}) needs {0} perfectly nested loops",
                                           inner.directive.collapse),
                               "move the statements between the loops inside, or collapse fewer"));
      return std::move(inner.body[0]);
    }
  }
  if (const std::optional<Error> problem = broken_rule(program_, inner)) {
    defer(*problem);
    return std::move(inner.body[0]);
  }
  std::vector<Stmt> steps;
  steps.reserve(linears.size() + 1);
  for (const Linear& linear : linears)
    steps.push_back(begin_linear(inner, linears_.emplace_back(linear)));
  // No thread may set a linear variable's last value before all have read its first.
  if (!steps.empty() && !is_combined)
    steps.push_back({.kind = Stmt::Kind::Directive,
                     .position = inner.position,
                     .directive = {.kind = Kind::Barrier}});
  if (is_combined) {
    region.directive.combined = kind == Kind::For;
    region.body.push_back(std::move(inner));
  } else {
    region = std::move(inner);
  }
  steps.push_back(with_copy_in(std::move(region), copied_in, cursor));
  return steps.size() == 1 ? std::move(steps[0])
                           : ir::make_block(std::move(steps), position(cursor));
}

void Reader::read_linear(const std::string& text, CXCursor cursor, std::vector<Linear>& into) {
  const std::vector<std::string> parts = split_clause(text, ':');
  for (const int id : clause_variables(parts[0], cursor)) {
    const ExprPtr own = ir::with_position(variable(id), position(cursor));
    if (!own->type->is_integer() && !own->type->is_pointer()) {
      throw error(cursor, "a linear variable must be an integer or a pointer",
                  "compute it from the loop's counter");
    }
    const int start = add_temporary(program_.variables[id].name + "_start", own->type, cursor);
    into.push_back({own, ir::with_position(variable(start), own->position),
                    clause_expression(parts.size() > 1 ? parts[1] : "1", cursor)});
  }
}

// Each thread copies the value from a shared variable.
Stmt Reader::with_copy_in(Stmt region, const std::vector<int>& variables, CXCursor cursor) {
  if (variables.empty()) return region;
  std::vector<Stmt> before;
  std::vector<Stmt> inside;
  for (const int id : variables) {
    const ExprPtr own = ir::with_position(variable(id), region.position);
    if (own->type->is_array()) {
      throw error(cursor, "copyin of an array cannot be modelled",
                  "fill the array inside the parallel region");
    }
    const int shared = add_temporary(program_.variables[id].name + "_in", own->type, cursor);
    before.push_back(ir::make_declare(shared, own, region.position));
    inside.push_back(ir::make_statement(ir::make_assign(own, variable(shared))));
  }
  inside.push_back(std::move(region.body[0]));
  region.body[0] = ir::make_block(std::move(inside), region.position);
  region.directive.combined = false;
  before.push_back(std::move(region));
  return ir::make_block(std::move(before), position(cursor));
}

void Reader::read_clause(const Clause& clause, CXCursor cursor, ir::Directive& into) {
  static const std::map<std::string, std::vector<int> ir::Directive::*> lists{
      {"private", &ir::Directive::privates},
      {"firstprivate", &ir::Directive::first_privates},
      {"lastprivate", &ir::Directive::last_privates},
      {"copyprivate", &ir::Directive::copy_privates},
      {"shared", &ir::Directive::shareds}};
  static const std::set<std::string> hints{
      "proc_bind",   "safelen", "simdlen", "aligned", "order",   "hint",
      "nontemporal", "seq_cst", "relaxed", "acquire", "release", "acq_rel",
      "read",        "write",   "update",  "capture", "bind"};
  const std::string& name = clause.name;
  const std::string value = split_clause(clause.argument, ':').back();  // Without its modifiers.
  if (const auto list = lists.find(name); list != lists.end()) {
    for (const int id : clause_variables(value, cursor)) (into.*list->second).push_back(id);
  } else if (name == "simd" || name == "nowait") {
    (name == "simd" ? into.simd : into.nowait) = true;
  } else if (name == "if" || name == "num_threads") {
    (name == "if" ? into.condition : into.thread_count) = clause_expression(value, cursor);
  } else if (name == "reduction") {
    read_reduction(clause.argument, cursor, into);
  } else if (name == "collapse") {
    const std::int64_t depth = ir::integer_value(clause_expression(value, cursor)).value_or(0);
    if (depth < 1 || depth > 64)
      throw error(cursor, "collapse needs a constant from 1 to 64", "write the number of loops");
    into.collapse = static_cast<int>(depth);
  } else if (name == "schedule") {
    const std::vector<std::string> parts = split_clause(value, ',');
    const std::vector<std::string_view> kinds{"static", "dynamic", "guided", "runtime", "auto"};
    if (std::find(kinds.begin(), kinds.end(), parts[0]) == kinds.end()) {
      throw unknown_name(program_.locate(position(cursor)), "schedule", parts[0], kinds);
    }
    into.schedule = parts[0];
    if (parts.size() > 1) into.chunk = clause_expression(parts[1], cursor);
    if (ir::integer_value(into.chunk).value_or(1) < 1)
      throw error(cursor, "the chunk size is not positive", "use 1 or more");
  } else if (!hints.contains(name) && (name != "linear" || into.kind != Kind::Simd) &&
             (name != "default" || (value != "shared" && value != "none"))) {
    throw error(cursor, fmt::format("the OpenMP clause '{}' cannot be modelled", name),
                "use private, firstprivate, lastprivate, shared, reduction, schedule, collapse, "
                "nowait, num_threads or if");
  }
}

void Reader::read_reduction(const std::string& text, CXCursor cursor, ir::Directive& into) {
  static const std::map<std::string, Operator> operators{
      {"+", Operator::Add},    {"-", Operator::Add},   {"*", Operator::Multiply},
      {"&", Operator::BitAnd}, {"|", Operator::BitOr}, {"^", Operator::BitXor},
      {"&&", Operator::And},   {"||", Operator::Or},   {"min", Operator::Min},
      {"max", Operator::Max}};
  const std::vector<std::string> halves = split_clause(text, ':');
  const auto op = operators.find(halves[0]);
  if (halves.size() != 2 || op == operators.end()) {
    throw error(cursor, fmt::format("reduction({}) cannot be modelled", text),
                "write reduction(OP: names) with one of + - * & | ^ && || min max");
  }
  for (const std::string& item : split_clause(halves[1], ',')) {
    const std::size_t open = item.find('[');
    ir::Reduction reduction{op->second, clause_variables(item.substr(0, open), cursor)[0]};
    if (open != std::string::npos) {
      // Inner dimensions of a section are whole, since it must be contiguous.
      const std::string outermost =
          item.substr(open + 1, std::min(item.find("]["), item.size() - 1) - open - 1);
      const std::vector<std::string> bounds = split_clause(outermost, ':');
      const ExprPtr extent = program_.variables[reduction.variable].type->extent;
      reduction.first = clause_expression(bounds[0].empty() ? "0" : bounds[0], cursor);
      reduction.length = bounds.size() > 1 && bounds[1].empty() && extent
                             ? ir::make_converted(Operator::Subtract, extent, reduction.first)
                             : clause_expression(bounds.size() > 1 ? bounds[1] : "1", cursor);
    }
    into.reductions.push_back(std::move(reduction));
  }
}

void Reader::read_thread_private(CXCursor assertion) {
  const std::vector<Clause> clauses = clauses_of(unquote(name_of(children(assertion).back())));
  if (clauses.size() != 2 || clauses[0].name != marker_function) return;
  for (const int id : clause_variables(clauses[1].argument, assertion)) {
    program_.variables[id].thread_private = true;
  }
}

int Reader::variable_in_scope(const std::string& name) const {
  const auto found = std::find_if(scope_.rbegin(), scope_.rend(),
                                  [&](int id) { return program_.variables[id].name == name; });
  return found == scope_.rend() ? -1 : *found;
}

std::vector<int> Reader::clause_variables(const std::string& text, CXCursor cursor) {
  std::vector<int> ids;
  for (const std::string& name : split_clause(text, ',')) {
    if (name == "stdout" || name == "stderr") continue;  // default(none) makes people list them.
    ids.push_back(variable_in_scope(name));
    if (ids.back() < 0) {
      throw error(cursor,
                  fmt::format("this directive names '{}', which is not a variable here", name),
                  "declare it before the directive, or take it out of the clause");
    }
  }
  return ids;
}

ExprPtr Reader::clause_expression(const std::string& text, CXCursor cursor) {
  const ir::Position where = position(cursor);
  TextScope scope{.records = &program_.records};
  scope.value = [&](const std::string& name) {
    const auto enumerator = result_.constants.find(name);
    if (variable_in_scope(name) >= 0 || enumerator == result_.constants.end()) {
      return variable(clause_variables(name, cursor).at(0));
    }
    return ir::make_integer(std::strtoll(enumerator->second.c_str(), nullptr, 0));
  };
  scope.call = [&](const std::string& name, std::vector<ExprPtr> arguments) {
    if (const int id = ir::find_function(program_, name); id >= 0) {
      return own_call(definitions_[id], std::move(arguments), cursor);
    }
    if (name.starts_with("omp_")) {
      if (ExprPtr known = library_call(name, ir::integer_type(), arguments)) return known;
    }
    throw error(cursor, fmt::format("cannot read the call of '{}' in this clause", name),
                "compute the value in a variable before the directive");
  };
  return ir::rewrite(parse_expression(text, scope, program_.locate(where)),
                     [&](const ExprPtr& part) { return ir::with_position(part, where); });
}

}  // namespace loopcast::c
