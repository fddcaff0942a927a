// Reads the clauses of an OpenMP directive, and the names and expressions in them.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/c/clause_text.hpp"
#include "workloads/c/library.hpp"
#include "workloads/c/nest.hpp"
#include "workloads/c/reader.hpp"
#include "workloads/c/text_expression.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::c {

namespace {

using DirectiveKind = ir::Directive::Kind;

/// What stands before the colon; empty if there is none.
std::string modifier_of(const Clause& clause) {
  const std::vector<std::string> parts = split_clause(clause.argument, ':');
  return parts.size() > 1 ? parts[0] : "";
}

std::string value_of(const Clause& clause) { return split_clause(clause.argument, ':').back(); }

Error unknown_clause(const Clause& clause, const Location& where) {
  const std::string text = clause.argument.empty()
                               ? clause.name
                               : fmt::format("{}({})", clause.name, trim(clause.argument));
  return {where, fmt::format("the OpenMP clause '{}' cannot be modelled", text),
          "use private, firstprivate, lastprivate, shared, reduction, schedule, collapse, nowait, "
          "num_threads or if, without modifiers"};
}

/// Whether it changes nothing that is modelled.
bool is_hint(const Clause& clause, const Nest& nest) {
  static const std::set<std::string> hints{
      "proc_bind", "simdlen", "aligned", "order", "hint",  "nontemporal", "seq_cst", "relaxed",
      "acquire",   "release", "acq_rel", "read",  "write", "update",      "capture"};
  const std::string_view value = trim(clause.argument);
  return hints.contains(clause.name) || (clause.name == "bind" && value == "parallel") ||
         (clause.name == "filter" && value == "0") ||
         (clause.name == "default" &&
          (value == "none" || (value == "shared" && !nest.has("task"))));
}

}  // namespace

void Reader::read_clause(const Clause& clause, CXCursor cursor, Nest& nest) {
  static const std::map<std::string, std::vector<int> ir::Directive::*> lists{
      {"private", &ir::Directive::privates},
      {"firstprivate", &ir::Directive::first_privates},
      {"lastprivate", &ir::Directive::last_privates},
      {"copyprivate", &ir::Directive::copy_privates},
      {"shared", &ir::Directive::shareds}};
  const std::string& name = clause.name;
  ir::Directive& into = nest.sharing();
  ir::Directive* const region = nest.find(DirectiveKind::Parallel);
  if (is_hint(clause, nest) || read_rare_clause(clause, cursor, nest)) return;
  if (name == "if") return read_condition(clause, cursor, nest);
  if (name == "schedule") return read_schedule(clause, cursor, into);
  if (name == "reduction") return read_reduction(clause.argument, cursor, into);
  if (name == "linear" && into.kind == DirectiveKind::For)
    return read_linear(clause.argument, cursor, nest.linears);
  const auto add_to = [&](std::vector<int>& ids, const std::string& names) {
    for (const int id : clause_variables(names, cursor)) ids.push_back(id);
  };
  if (name == "linear") return add_to(into.linears, split_clause(clause.argument, ':')[0]);
  const std::string value = value_of(clause);
  const auto constant = [&](std::int64_t most) {
    const std::int64_t number = ir::integer_value(clause_expression(value, cursor)).value_or(0);
    if (number >= 1 && number <= most) return number;
    throw error(cursor, fmt::format("{} needs a constant from 1 to {}", name, most),
                "write a number");
  };
  if (!modifier_of(clause).empty()) throw unknown_clause(clause, locate(cursor));
  if (const auto list = lists.find(name); list != lists.end()) {
    add_to(into.*list->second, value);
  } else if (name == "nowait" && value.empty()) {
    into.nowait = true;
  } else if (name == "num_threads" && region != nullptr) {
    region->thread_count = clause_expression(value, cursor);
  } else if (name == "copyin") {
    add_to(nest.copied_in, value);
  } else if (name == "collapse") {
    into.collapse = static_cast<int>(constant(64));
  } else if (name == "safelen") {
    into.safe_length = constant(1 << 30);
  } else if (name == "default" && (value == "private" || value == "firstprivate")) {
    nest.default_copies = value;
  } else {
    throw unknown_clause(clause, locate(cursor));
  }
}

void Reader::read_schedule(const Clause& clause, CXCursor cursor, ir::Directive& into) {
  for (const std::string& modifier : split_clause(modifier_of(clause), ',')) {
    if (!modifier.empty() && modifier != "monotonic" && modifier != "nonmonotonic" &&
        modifier != "simd")
      throw unknown_clause(clause, locate(cursor));
  }
  const std::vector<std::string> parts = split_clause(value_of(clause), ',');
  const std::vector<std::string_view> kinds{"static", "dynamic", "guided", "runtime", "auto"};
  if (std::ranges::count(kinds, parts[0]) == 0)
    throw unknown_name(locate(cursor), "schedule", parts[0], kinds);
  into.schedule = parts[0];
  if (parts.size() > 1) into.chunk = clause_expression(parts[1], cursor);
  if (ir::integer_value(into.chunk).value_or(1) < 1)
    throw error(cursor, "the chunk size is not positive", "use 1 or more");
}

// Without a modifier, it is for every construct that takes one.
void Reader::read_condition(const Clause& clause, CXCursor cursor, Nest& nest) {
  const std::string modifier = modifier_of(clause);
  if (!modifier.empty() && !nest.has(std::string(split(modifier, ' ')[0])))
    throw unknown_clause(clause, locate(cursor));
  if (modifier.starts_with("target") || (modifier.empty() && nest.words.back() == "target")) return;
  const ExprPtr condition = clause_expression(value_of(clause), cursor);
  ir::Directive* const region = nest.find(DirectiveKind::Parallel);
  if (modifier != "simd" && region != nullptr && modifier != "taskloop") {
    region->condition = condition;
  } else if (modifier != "simd" && nest.sharing().kind != DirectiveKind::Simd) {
    nest.sharing().condition = condition;
  } else if (!ir::integer_value(condition) || (condition->integer == 0 && !nest.sharing().simd)) {
    throw unknown_clause(clause, locate(cursor));
  }
  if (modifier != "parallel" && ir::integer_value(condition) == 0) nest.sharing().simd = false;
}

void Reader::read_dependences(const Clause& clause, CXCursor cursor, ir::Directive& into) {
  using Dependence = ir::TaskDependence::Kind;
  static const std::map<std::string, Dependence> kinds{{"in", Dependence::In},
                                                       {"out", Dependence::Out},
                                                       {"inout", Dependence::Out},
                                                       {"mutexinoutset", Dependence::Exclusive}};
  const auto kind = kinds.find(modifier_of(clause));
  if (kind == kinds.end()) throw unknown_clause(clause, locate(cursor));
  for (const std::string& item : split_clause(value_of(clause), ','))
    into.dependences.push_back({kind->second, clause_expression(item, cursor)});
}

bool Reader::read_rare_clause(const Clause& clause, CXCursor cursor, Nest& nest) {
  static const std::set<std::string> without_bearing{
      "untied",       "mergeable",     "priority",      "grainsize",     "num_tasks", "device",
      "thread_limit", "dist_schedule", "data",          "enter",         "exit",      "to",
      "from",         "threads",       "is_device_ptr", "use_device_ptr"};
  const std::string& name = clause.name;
  ir::Directive& outermost = nest.constructs.front();
  if (name == "ordered" && clause.argument.empty() && nest.has("for")) {
    defer(error(cursor, "OpenMP's 'ordered' cannot be modelled",
                "move that part into a serial loop of its own"));
    return true;
  }
  const auto is_rare = [](const ir::Directive& each) {
    return each.kind > DirectiveKind::Atomic || each.league || each.makes_tasks;
  };
  if (std::ranges::none_of(nest.constructs, is_rare) && !nest.has("distribute") &&
      !nest.has("teams"))
    return false;
  if (name == "depend") {
    read_dependences(clause, cursor, outermost);
  } else if (name == "map") {
    for (const std::string& item : split_clause(value_of(clause), ','))
      outermost.shareds.push_back(variable_in_scope(item.substr(0, item.find_first_of("[.- "))));
  } else if (name == "num_teams" && nest.has("teams")) {
    nest.find(DirectiveKind::Parallel)->league =
        ir::integer_value(clause_expression(value_of(clause), cursor)) != 1;
  } else if (name == "nowait" && nest.has("target")) {
    outermost.condition = nullptr;
  } else if (name == "default" && value_of(clause) == "shared") {
    outermost.shares_by_default = true;
  } else if (name != "num_threads" || nest.find(DirectiveKind::Parallel) != nullptr) {
    return without_bearing.contains(name);
  }
  return true;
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
    ir::Reduction reduction{op->second,
                            clause_variable(std::string(trim(item.substr(0, open))), cursor)};
    TypePtr element = program_.variables[reduction.variable].type;
    while (element->element) element = element->element;
    if (element->is_record()) {
      throw error(cursor, fmt::format("the reduction of the struct '{}' cannot be modelled", item),
                  "reduce each field in a variable of its own");
    }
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

void Reader::read_linear(const std::string& text, CXCursor cursor, std::vector<Linear>& into) {
  const std::vector<std::string> parts = split_clause(text, ':');
  for (const int id : clause_variables(parts[0], cursor)) {
    const ExprPtr own = variable(id, position(cursor));
    if (!own->type->is_integer() && !own->type->is_pointer()) {
      throw error(cursor, "a linear variable must be an integer or a pointer",
                  "compute it from the loop's counter");
    }
    const int start = add_temporary(program_.variables[id].name + "_start", own->type, cursor);
    into.push_back({own, variable(start, own->position),
                    clause_expression(parts.size() > 1 ? parts[1] : "1", cursor)});
  }
}

int Reader::variable_in_scope(const std::string& name) const {
  const auto found = std::find_if(scope_.rbegin(), scope_.rend(),
                                  [&](int id) { return program_.variables[id].name == name; });
  return found == scope_.rend() ? -1 : *found;
}

int Reader::clause_variable(const std::string& name, CXCursor cursor) {
  const int id = variable_in_scope(name);
  if (id >= 0) return id;
  throw error(cursor, fmt::format("this directive names '{}', which is not a variable here", name),
              "declare it before the directive, or take it out of the clause");
}

std::vector<int> Reader::clause_variables(const std::string& text, CXCursor cursor) {
  std::vector<int> ids;
  for (const std::string& name : split_clause(text, ',')) {
    // default(none) makes people list the streams.
    if (name != "stdout" && name != "stderr") ids.push_back(clause_variable(name, cursor));
  }
  return ids;
}

ExprPtr Reader::clause_expression(const std::string& text, CXCursor cursor) {
  const ir::Position where = position(cursor);
  TextScope scope{.records = &program_.records, .typed_as_in_c = true};
  scope.value = [&](const std::string& name) {
    const auto enumerator = result_.constants.find(name);
    if (variable_in_scope(name) >= 0 || enumerator == result_.constants.end())
      return variable(clause_variable(name, cursor));
    return ir::make_integer(std::strtoll(enumerator->second.c_str(), nullptr, 0));
  };
  scope.call = [&](const std::string& name, std::vector<ExprPtr> arguments) {
    if (const int id = ir::find_function(program_, name); id >= 0)
      return own_call(definitions_[id], std::move(arguments), cursor);
    if (name.starts_with("omp_") || name == "rand" || name == "abs") {
      if (ExprPtr known = library_call(name, ir::integer_type(), arguments)) return known;
    }
    throw error(cursor, fmt::format("cannot read the call of '{}' in this clause", name),
                "compute the value in a variable before the directive");
  };
  return ir::rewrite(parse_expression(text, scope, program_.locate(where)),
                     [&](const ExprPtr& part) { return ir::with_position(part, where); });
}

}  // namespace loopcast::c
