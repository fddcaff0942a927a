// Finds the nests that may be tiled.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "workloads/c/counted.hpp"
#include "workloads/dependence/reordering.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/transform/tiling.hpp"

namespace loopcast::transform {
namespace {

using dependence::Analysis;
using ir::Operator;
using ir::Stmt;

/// Tiling a shorter loop cannot repay keeping its scalars in memory.
constexpr std::int64_t fewest_carried_trips = 32;

/// Whether the statements only set scalars, as `double a = A[i][k]` does.
bool only_set_scalars(const ir::Program& program, const std::vector<const Stmt*>& steps) {
  const auto sets_scalar = [&](const Stmt* step) {
    const auto [variable, value] = definition_of(*step);
    return variable >= 0 && !program.variables[variable].type->is_array() &&
           !has_side_effects(value);
  };
  return !steps.empty() && std::ranges::all_of(steps, sets_scalar);
}

/// See `TileableNest::bounds`. They end at the first level that has none.
std::vector<ir::Bounds> enclosing_bounds(const ir::Program& program,
                                         const std::vector<ir::Level>& levels) {
  const auto is_fixed = [&](const ir::Linear& value) {
    return is_invariant(program, value_of(value).expr, *levels[0].loop);
  };
  std::vector<ir::Bounds> all;
  ir::LoopChain outer;
  for (const ir::Level& level : levels) {
    std::optional<ir::Bounds> bounds = bounds_of(*level.loop);
    // A tile must start on one of the loop's own values.
    if (!bounds || (std::abs(bounds->step) > 1 && !is_fixed(bounds->first))) break;
    const bool rising = bounds->step > 0;
    bounds->first = extreme(bounds->first, outer, !rising, ir::Through::Monotonic);
    bounds->last = extreme(bounds->last, outer, rising, ir::Through::Monotonic);
    if (!is_fixed(bounds->first) || !is_fixed(bounds->last) ||
        (!rising && !program.variables[bounds->counter].type->is_signed))
      break;
    all.push_back(*bounds);
    outer.push_back(level.loop);
  }
  return all;
}

std::string form_obstacle(const std::vector<ir::Level>& levels, std::size_t depth) {
  const ir::Directive* sharing = levels[0].sharing();
  if (sharing != nullptr && !sharing->last_privates.empty())
    return "its lastprivate clause needs the last iteration to come last";
  for (std::size_t at = 0; at + 1 < depth; ++at) {
    if (c::jumps_out(levels[at].loop->body[1], Stmt::Kind::Continue)) {
      return fmt::format("the loop on line {} may skip its inner loop with continue",
                         levels[at].loop->position.line);
    }
  }
  const bool has_team = any_stmt(*levels[0].loop, [](const Stmt& stmt) {
    using Kind = ir::Directive::Kind;
    const Kind kind = stmt.directive.kind;
    return involves_team(stmt) && kind != Kind::Atomic && kind != Kind::Critical;
  });
  return has_team ? "it holds an OpenMP loop or region, which only its outermost loop may be" : "";
}

/// Whether there are statements to sink, and the inner loops' ends say plainly where.
bool can_sink(const ir::Program& program, std::span<const ir::Level> levels) {
  const auto is_plain = [&](const ir::Level& level) {
    const ir::CountedLoop& header = *level.loop->loop.counted;
    const auto is_bent = [](const ir::Expr& part) {
      return part.op == Operator::Min || part.op == Operator::Max || part.op == Operator::Divide ||
             (part.type->is_integer() && !part.type->is_signed);
    };
    return header.step->integer == 1 && program.variables[header.counter].type->is_signed &&
           !ir::any_expr(header.limit, is_bent);
  };
  return std::ranges::all_of(levels.subspan(1), is_plain) &&
         std::ranges::any_of(levels.first(levels.size() - 1),
                             [](const ir::Level& level) { return !level.after.empty(); });
}

/// Whether a nest that is illegal in its plain form becomes legal in another, which it then gets.
bool find_legal_form(Analysis& analysis, TileableNest& nest, std::span<const ir::Level> levels) {
  const ir::Level& around = levels[levels.size() - 2];
  const bool may_carry =
      (!around.before.empty() || !around.after.empty()) &&
      ir::integer_value(nest.bounds.back().trips().expr).value_or(fewest_carried_trips) >=
          fewest_carried_trips;
  const bool may_sink = !nest.shared && can_sink(analysis.program, levels);
  for (const auto& [sinks, carries] : {std::pair{false, true}, {true, false}, {true, true}}) {
    if ((sinks && !may_sink) || (carries && !may_carry)) continue;
    dependence::TilingForm form{nest.form.repeats, sinks, carries};
    if (carries) form.repeats.back() = false;
    if (!dependence::tiling_obstacle(analysis, nest.loops, form).empty()) continue;
    nest.form = std::move(form);
    return true;
  }
  return false;
}

/// A loop over time steps or repetitions, whose body does not use its counter.
bool only_repeats(const ir::Program& program, const Stmt& loop) {
  return !loop.loop.counted ||
         !effects_of(program, loop.body[1]).mentioned.contains(loop.loop.counted->counter);
}

/// The most levels from the first that can be tiled together. `why` is set if that is under two.
TileableNest deepest_nest(Analysis& analysis, int function, const std::vector<ir::Level>& levels,
                          std::string& why) {
  const std::vector<ir::Bounds> bounds = enclosing_bounds(analysis.program, levels);
  why = levels.size() < 2
            ? "no counted serial loop lies directly inside it"
            : fmt::format(
                  "the loop on line {} needs a constant step, and bounds that are linear in the "
                  "outer counters",
                  levels[std::min<std::size_t>(bounds.size(), 1)].loop->position.line);
  for (std::size_t depth = bounds.size(); depth >= 2; --depth) {
    TileableNest nest{.function = function,
                      .label = levels[0].loop->loop.label,
                      .bounds = {bounds.begin(), bounds.begin() + depth},
                      .shared = levels[0].sharing() != nullptr};
    for (std::size_t at = 0; at < depth; ++at) {
      nest.loops.push_back(levels[at].loop->loop.id);
      if (at + 1 < depth)
        nest.form.repeats.push_back(only_set_scalars(analysis.program, levels[at].before));
      if (at == 0 && nest.shared) continue;
      const ir::Long extent = bounds[at].trips();
      nest.extent = (nest.extent ? greatest(nest.extent, extent) : extent).expr;
    }
    why = form_obstacle(levels, depth);
    if (!why.empty()) continue;
    why = dependence::tiling_obstacle(analysis, nest.loops, nest.form);
    if (why.empty() || find_legal_form(analysis, nest, std::span(levels).first(depth))) return nest;
  }
  return {};
}

void search(Analysis& analysis, int function, const Stmt& stmt, std::vector<TileableNest>& found) {
  if (loop_below(stmt) == nullptr) {
    for (const Stmt& child : stmt.body) search(analysis, function, child, found);
    return;
  }
  const std::vector<ir::Level> levels = levels_from(stmt);
  const std::size_t collapsed = levels[0].sharing() != nullptr ? levels[0].sharing()->collapse : 1;
  // The nest that reaches furthest inwards gains the most.
  TileableNest best;
  std::size_t start = levels.size();
  for (std::size_t at = 0, end = 0; at < levels.size() && end < levels.size();
       at = std::max(at + 1, collapsed)) {
    if (only_repeats(analysis.program, *levels[at].loop)) continue;
    std::string why;
    TileableNest nest = deepest_nest(analysis, function, {levels.begin() + at, levels.end()}, why);
    if (nest.loops.empty() || at + nest.loops.size() <= end) continue;
    end = at + nest.loops.size();
    start = at;
    best = std::move(nest);
  }
  for (std::size_t at = 0; at < start; ++at) {
    for (const Stmt* step : levels[at].before) search(analysis, function, *step, found);
  }
  if (start < levels.size()) found.push_back(std::move(best));
  if (start == levels.size()) search(analysis, function, levels.back().loop->body[1], found);
  for (std::size_t at = start; at-- > 0;) {
    for (const Stmt* step : levels[at].after) search(analysis, function, *step, found);
  }
}

bool is_collapsed_into_another(const Stmt& body, const Stmt* loop) {
  return any_stmt(body, [&](const Stmt& stmt) {
    return stmt.directive.collapse > 1 && loop_below(stmt) != loop &&
           std::ranges::count(collapsed_loops(stmt), loop) > 0;
  });
}

}  // namespace

std::vector<TileableNest> find_tileable_nests(const Workload& workload) {
  const ir::Program& program = workload.program;
  std::vector<TileableNest> found;
  Analysis analysis(workload, dependence::Scope::Run);
  for (const int function : ir::reachable_functions(program, program.entry)) {
    search(analysis, function, program.functions[function].body, found);
  }
  return found;
}

TileableNest tileable_nest(const Workload& workload, int loop) {
  const ir::Program& program = workload.program;
  const ir::FoundLoop found = loop_with_id(program, loop);
  const Stmt& body = program.functions[found.function].body;
  std::string why = "it is collapsed with the loop around it";
  if (!is_collapsed_into_another(body, found.stmt)) {
    Analysis analysis(workload, dependence::Scope::Run);
    TileableNest nest =
        deepest_nest(analysis, found.function, levels_from(*find_head(body, loop)), why);
    if (!nest.loops.empty()) return nest;
  }
  throw Error(
      program.locate(found.stmt->position),
      fmt::format("the loop {} cannot be tiled: {}", found.stmt->loop.label, why),
      "name the outer loop of another nest, or set `tile` alone to tile every nest that can be");
}

}  // namespace loopcast::transform
