// Reads the clauses of an OpenMP directive, and the names and expressions in them.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "common/suggest.hpp"
#include "workloads/c/clause_text.hpp"
#include "workloads/c/library.hpp"
#include "workloads/c/reader.hpp"
#include "workloads/c/text_expression.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::c {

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
  } else if (!hints.contains(name) &&
             (name != "linear" || into.kind != ir::Directive::Kind::Simd) &&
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
