// Reads OpenMP directives from the markers that stand for them.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/c/clause_text.hpp"
#include "workloads/c/nest.hpp"
#include "workloads/c/openmp_rules.hpp"
#include "workloads/c/reader.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::c {
namespace {

using DirectiveKind = ir::Directive::Kind;

struct Construct {
  std::string_view name;
  DirectiveKind kind;
  /// The constructs that it may follow in a combined one, with a space before and after each.
  std::string_view follows;
  /// Empty if it can be run.
  std::string_view way_round;
};

constexpr std::string_view for_tasks = "share the work out with `omp for schedule(dynamic)`";
constexpr std::string_view for_sections = "write the sections as the iterations of an `omp for`";
constexpr std::string_view for_devices = "only the host is modelled: use `omp parallel for`";
constexpr std::string_view for_order = "move that part into a serial loop of its own";

constexpr Construct constructs[] = {
    {"parallel", DirectiveKind::Parallel, " target distribute "},
    {"for", DirectiveKind::For, " parallel "},
    {"loop", DirectiveKind::For, " parallel teams "},
    {"simd", DirectiveKind::Simd, " for distribute taskloop target "},
    {"barrier", DirectiveKind::Barrier},
    {"single", DirectiveKind::Single},
    {"master", DirectiveKind::Master, " parallel "},
    {"masked", DirectiveKind::Master, " parallel "},
    {"critical", DirectiveKind::Critical},
    {"atomic", DirectiveKind::Atomic},
    {"sections", DirectiveKind::Sections, " parallel ", for_sections},
    {"section", DirectiveKind::Section, "", for_sections},
    {"task", DirectiveKind::Task, "", for_tasks},
    {"taskloop", DirectiveKind::For, " master masked ", for_tasks},
    {"taskwait", DirectiveKind::Taskwait, "", for_tasks},
    {"taskgroup", DirectiveKind::Taskgroup, "", for_tasks},
    {"taskyield", DirectiveKind::Other, "", for_tasks},
    {"target", DirectiveKind::Task, "", for_devices},
    {"teams", DirectiveKind::Parallel, " target ", for_devices},
    {"distribute", DirectiveKind::For, " teams ", for_devices},
    {"ordered", DirectiveKind::Ordered, "", for_order},
    {"scan", DirectiveKind::Other, "", for_order},
    {"cancel", DirectiveKind::Other, "", "remove the directive"},
    {"cancellation", DirectiveKind::Other, "", "remove the directive"},
    {"tile", DirectiveKind::Other, "", "remove the directive"},
    {"scope", DirectiveKind::Other, "", "remove the directive"},
    {"metadirective", DirectiveKind::Other, "", "write the chosen directive itself"},
};

void add_construct(const Construct& row, const Clause& clause, Nest& nest) {
  const bool distributes = nest.has("distribute");
  nest.words.emplace_back(row.name);
  ir::Directive* const loop = nest.find(DirectiveKind::For);
  if (loop != nullptr && row.kind == DirectiveKind::Simd) loop->simd = true;
  if (loop != nullptr && (distributes || row.kind == DirectiveKind::Simd)) return;
  ir::Directive made{.kind = row.kind,
                     .nowait = row.name == "distribute" || row.kind == DirectiveKind::Section,
                     .name = std::string(trim(clause.argument)),
                     .league = row.name == "teams",
                     .makes_tasks = row.name == "taskloop",
                     .shares_by_default = row.name == "target"};
  if (row.name == "target") made.condition = ir::make_integer(0);
  nest.constructs.push_back(std::move(made));
}

/// What comes before the first `section` directive is a section too.
void divide_into_sections(Stmt& sections) {
  Stmt& block = sections.body[0];
  if (block.kind != Stmt::Kind::Block) block = ir::make_block({Stmt(block)}, block.position);
  const auto is_section = [](const Stmt& stmt) {
    return stmt.directive.kind == DirectiveKind::Section;
  };
  if (const auto first = std::ranges::find_if(block.body, is_section);
      first != block.body.begin()) {
    Stmt leading = ir::make_directive({.kind = DirectiveKind::Section},
                                      ir::make_block({block.body.begin(), first}, block.position));
    block.body.insert(block.body.erase(block.body.begin(), first), std::move(leading));
  }
  for (Stmt& section : block.body) {
    if (!is_section(section)) continue;
    section.directive = sections.directive;
    section.directive.kind = DirectiveKind::Section;
    section.directive.nowait = true;
  }
}

std::set<int> listed_variables(const Nest& nest) {
  std::set<int> listed;
  for (const ir::Directive& each : nest.constructs) {
    listed.merge(ir::copied_variables(each));
    for (const auto* ids : {&each.shareds, &each.linears}) listed.insert(ids->begin(), ids->end());
  }
  for (const Linear& linear : nest.linears) listed.insert(linear.variable->id);
  return listed;
}

Stmt barrier_at(const ir::Position& at) {
  return {.kind = Stmt::Kind::Directive, .position = at, .directive = {DirectiveKind::Barrier}};
}

/// The counters of `simd` and `loop` keep their last values.
void keep_counters(Stmt& construct, const std::set<int>& listed) {
  const Stmt* level = construct.body.data();
  for (int depth = 0; depth < construct.directive.collapse; ++depth, level = &level->body[1]) {
    const ExprPtr& first = level->body[0].expr;
    if (level->body[0].kind != Stmt::Kind::Expression || first->kind != Expr::Kind::Assign)
      continue;
    const Expr& counter = *first->operands[0];
    if (counter.kind == Expr::Kind::Variable && !listed.contains(counter.id))
      construct.directive.last_privates.push_back(counter.id);
  }
}

}  // namespace

std::optional<std::string> Reader::directive_text(CXCursor cursor) {
  if (kind_of(cursor) != CXCursor_WhileStmt) return std::nullopt;
  const CXCursor condition = unwrapped(children(cursor)[0]);
  if (kind_of(condition) != CXCursor_CallExpr || name_of(condition) != marker_function)
    return std::nullopt;
  return unquote(name_of(unwrapped(clang_Cursor_getArgument(condition, 0))));
}

Nest Reader::read_nest(CXCursor cursor, const std::vector<Clause>& clauses) {
  Nest nest;
  auto next = clauses.begin();
  for (; next != clauses.end(); ++next) {
    const Construct* const row = std::ranges::find(constructs, next->name, &Construct::name);
    if (row == std::end(constructs) ||
        (!nest.words.empty() &&
         row->follows.find(' ' + nest.words.back() + ' ') == std::string::npos))
      break;
    if (!row->way_round.empty()) {
      const Error problem =
          error(cursor, fmt::format("OpenMP's '{}' cannot be modelled", row->name),
                std::string(row->way_round));
      if (row->kind == DirectiveKind::Other) throw Error(problem);
      defer(problem);
    }
    add_construct(*row, *next, nest);
  }
  if (nest.words.empty()) {
    throw unknown_name(locate(cursor), "OpenMP directive", clauses.empty() ? "" : next->name,
                       names_of(constructs));
  }
  if (nest.words.front() == "loop" &&
      (constructs_.empty() || constructs_.back() != DirectiveKind::Parallel)) {
    throw error(cursor,
                "an `omp loop` that is not directly in a parallel region cannot be modelled",
                "write `omp for` or `omp simd`");
  }
  for (; next != clauses.end(); ++next) read_clause(*next, cursor, nest);
  if (!nest.linears.empty() && nest.sharing().collapse > 1) {
    throw error(cursor, "'linear' on collapsed loops cannot be modelled",
                "compute the variable from the loops' counters");
  }
  return nest;
}

void Reader::complete(Stmt& construct, CXCursor cursor) {
  const ir::Directive& directive = construct.directive;
  if (directive.kind == DirectiveKind::Sections) divide_into_sections(construct);
  if (directive.takes_loop()) {
    Stmt* level = construct.body.data();
    for (int depth = 0; depth < directive.collapse; ++depth, level = &level->body[1]) {
      *level = Stmt(std::move(ir::sole_statement(*level)));
      if (level->kind == Stmt::Kind::Loop) continue;
      if (depth == 0)
        throw error(cursor, "this directive is not followed by a loop",
                    "put it directly before a `for`");
      throw error(cursor,
                  fmt::format("collapse({0}) needs {0} perfectly nested loops", directive.collapse),
                  "move the statements between the loops inside, or collapse fewer");
    }
  }
  if (const std::optional<Error> problem = broken_rule(program_, construct)) throw Error(*problem);
}

// `target` copies the scalars that it does not map.
void Reader::copy_unlisted(Nest& nest, const Stmt& body, int outer_variables) {
  if (nest.default_copies.empty() && !nest.has("target")) return;
  std::set<int> listed = listed_variables(nest);
  ir::for_each_expr(body, [&](const Expr& part) {
    if (part.kind != Expr::Kind::Variable || part.id >= outer_variables) return;
    const ir::Variable& used = program_.variables[part.id];
    if (used.thread_private || used.is_const || !listed.insert(part.id).second) return;
    if (!nest.default_copies.empty()) {
      ir::Directive* const parallel = nest.find(DirectiveKind::Parallel);
      ir::Directive& region = parallel != nullptr ? *parallel : nest.sharing();
      (nest.default_copies == "private" ? region.privates : region.first_privates)
          .push_back(part.id);
    } else if (used.type->is_integer() || used.type->is_floating()) {
      nest.constructs.front().first_privates.push_back(part.id);
    }
  });
}

Stmt Reader::directive(CXCursor cursor, const std::string& text) {
  Stmt made{.kind = Stmt::Kind::Directive, .position = position(cursor)};
  const auto leave_unread = [&](const Error& problem) {
    defer(problem);
    made.directive = {.kind = DirectiveKind::Other, .name = problem.cause()};
  };
  Nest nest;
  try {
    nest = read_nest(cursor, clauses_of(text));
  } catch (const Error& problem) {
    leave_unread(problem);
  }
  const auto outer_variables = static_cast<int>(program_.variables.size());
  constructs_.push_back(nest.constructs.empty() ? DirectiveKind::Other
                                                : nest.constructs.back().kind);
  made.body.push_back(statement(children(cursor)[1]));
  constructs_.pop_back();
  if (nest.constructs.empty()) return made;

  copy_unlisted(nest, made.body[0], outer_variables);
  made.directive = nest.constructs.back();
  try {
    complete(made, cursor);
  } catch (const Error& problem) {
    leave_unread(problem);
    return made;
  }
  if (made.directive.kind != DirectiveKind::Simd && (nest.has("simd") || nest.has("loop")))
    keep_counters(made, listed_variables(nest));

  std::vector<Stmt> steps;
  steps.reserve(nest.linears.size() + 1);
  for (const Linear& linear : nest.linears)
    steps.push_back(begin_linear(made, linears_.emplace_back(linear)));
  // No thread may set a linear variable's last value before all have read its first.
  if (!steps.empty() && nest.constructs.size() == 1) steps.push_back(barrier_at(made.position));
  for (auto outer = nest.constructs.rbegin() + 1; outer != nest.constructs.rend(); ++outer) {
    outer->combined =
        outer->kind == DirectiveKind::Parallel && made.directive.kind == DirectiveKind::For;
    made = ir::make_directive(*outer, std::move(made));
  }
  steps.push_back(with_copy_in(std::move(made), nest.copied_in, cursor));
  return as_statement(std::move(steps), cursor);
}

// Each thread copies the value from a shared variable.
Stmt Reader::with_copy_in(Stmt region, const std::vector<int>& variables, CXCursor cursor) {
  if (variables.empty()) return region;
  std::vector<Stmt> before;
  std::vector<Stmt> inside;
  for (const int id : variables) {
    const ExprPtr own = variable(id, region.position);
    // An array is copied from where the master has it.
    const bool is_array = own->type->is_array();
    const ExprPtr source = ir::decay(own);
    const int shared = add_temporary(program_.variables[id].name + "_in", source->type, cursor);
    before.push_back(ir::make_declare(shared, source, region.position));
    if (!is_array) {
      inside.push_back(ir::make_statement(ir::make_assign(own, variable(shared))));
      continue;
    }
    const ExprPtr copy =
        ir::make_builtin(ir::Builtin::Copy, "memcpy", ir::pointer_to(ir::void_type()),
                         {source, variable(shared), ir::size_of(own->type)});
    const ExprPtr is_worker = ir::with_position(
        ir::make_builtin(ir::Builtin::ThreadNumber, "omp_get_thread_num", ir::integer_type()),
        region.position);
    inside.push_back(ir::make_if(is_worker, ir::make_statement(copy)));
    inside.push_back(barrier_at(region.position));
  }
  inside.push_back(std::move(region.body[0]));
  region.body[0] = ir::make_block(std::move(inside), region.position);
  region.directive.combined = false;
  before.push_back(std::move(region));
  return ir::make_block(std::move(before), position(cursor));
}

void Reader::read_declarative(CXCursor assertion) {
  const std::vector<Clause> clauses = clauses_of(unquote(name_of(children(assertion).back())));
  if (clauses.size() != 2 || clauses[0].name != marker_function) return;
  if (clauses[1].name == "variant") {
    program_.unsupported = error(assertion, "OpenMP's 'declare variant' cannot be modelled",
                                 "call the variant by its name");
    return;
  }
  for (const int id : clause_variables(clauses[1].argument, assertion))
    program_.variables[id].thread_private = true;
}

}  // namespace loopcast::c
