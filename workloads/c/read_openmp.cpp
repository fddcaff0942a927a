// Reads OpenMP directives from the markers that stand for them.
#include <fmt/core.h>

#include <map>
#include <utility>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/c/clause_text.hpp"
#include "workloads/c/openmp_rules.hpp"
#include "workloads/c/reader.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::c {
namespace {

using Kind = ir::Directive::Kind;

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

void Reader::read_thread_private(CXCursor assertion) {
  const std::vector<Clause> clauses = clauses_of(unquote(name_of(children(assertion).back())));
  if (clauses.size() != 2 || clauses[0].name != marker_function) return;
  for (const int id : clause_variables(clauses[1].argument, assertion)) {
    program_.variables[id].thread_private = true;
  }
}

}  // namespace loopcast::c
