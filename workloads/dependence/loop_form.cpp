#include "workloads/dependence/loop_form.hpp"

#include <fmt/core.h>

#include <cmath>

#include "workloads/dependence/integers.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/visible.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {
namespace {

/// To share a loop out, compilers work out its length in the counter's own type.
std::string counter_obstacle(View& view) {
  const LoopInstance& loop = view.instance;
  const ir::CountedLoop& header = *loop.stmt->loop.counted;
  const ir::Type& type = *view.program.variables[header.counter].type;
  const bool has_signed_limit = header.limit->type->is_signed;
  // Compilers turn != into < or > to share the loop out, which is wrong if it counts round.
  if (header.compare == ir::Operator::NotEqual && !has_signed_limit &&
      view.may_start_negative(loop.rising ? loop.first : loop.last - 1))
    return "its unsigned counter passes zero; count with a signed integer";
  if (type.is_enum) return "its counter is an enum, which GCC cannot share out; count with an int";
  if (type.is_signed && !has_signed_limit && view.may_start_negative(loop.first))
    return "its counter may start below zero, and is compared as unsigned; give both one sign";
  const bool is_strict =
      header.compare != ir::Operator::LessEqual && header.compare != ir::Operator::GreaterEqual;
  const Poly limit = loop.last + (is_strict ? loop.sign() : 0);
  if (!type.is_signed && has_signed_limit && view.may_start_negative(limit))
    return "its limit may be below zero, and its counter is unsigned; give both one sign";
  if (type.bytes >= 4) return "";
  const Range room = range_of(type);
  const Poly low = std::llround(room.low), high = std::llround(room.high);
  if (view.may_start_negative(limit - low) || view.may_start_negative(high - limit) ||
      view.may_start_negative(high - loop.span() - loop.step * loop.sign()))
    return "its length may not fit the type of its counter; count with an int";
  return "";
}

}  // namespace

std::string form_obstacle(View& view, const ir::Directive& clauses) {
  if (std::string obstacle = counter_obstacle(view); !obstacle.empty()) return obstacle;
  const ir::CountedLoop& header = *view.instance.stmt->loop.counted;
  const auto& variables = view.program.variables;
  if (has_side_effects(header.first)) return "its first value comes from a call or an assignment";
  if (mentions(header.first, {header.counter})) return "its header does not set its counter";
  ir::Variables named = copied_variables(clauses);
  for (const int id : named) {
    if (mentions(header.first, {id}) || mentions(header.limit, {id}) || mentions(header.step, {id}))
      return fmt::format("its header reads {}, which each thread would have a copy of",
                         variables[id].name);
  }
  if (named.empty()) return "";
  // A clause can name only what is visible where the loop starts.
  named.merge(effects_of(view.program, ir::Stmt{.directive = clauses}).mentioned);
  const ir::VisibleNames names(view.program, view.function(), *view.instance.stmt);
  for (const int id : named) {
    if (!names.reaches(id) && !variables[id].made_up)
      return fmt::format("no clause can name {} where it starts", variables[id].name);
  }
  return "";
}

}  // namespace loopcast::dependence
