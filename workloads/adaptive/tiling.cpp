// Gives each nest a tiled version, and a policy that chooses the size.
#include "workloads/transform/tiling.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "models/policy/tiling.hpp"
#include "workloads/adaptive/passes.hpp"
#include "workloads/adaptive/profile.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {
namespace {

using transform::TileableNest;
using Sizes = std::vector<std::int64_t>;

/// The shortlist holds the sizes predicted to be this close to the best, and at most so many.
constexpr double shortlist_margin = 0.1;
constexpr std::size_t longest_shortlist = 3;

/// Those that loops are set for by name, and then any others if all loops are.
std::vector<TileableNest> chosen_nests(const Point& point) {
  std::vector<TileableNest> nests;
  const auto add = [&](const TileableNest& nest) {
    const auto overlaps = [&](const TileableNest& other) {
      return std::ranges::find_first_of(nest.loops, other.loops) != nest.loops.end();
    };
    if (std::ranges::none_of(nests, overlaps)) nests.push_back(nest);
  };
  for (const auto& [loop, own] : point.settings.loops) {
    if (own.tile && own.tile != "none") add(transform::tileable_nest(point.workload, loop));
  }
  if (point.settings.all_loops.tile) {
    for (const TileableNest& nest : transform::find_tileable_nests(point.workload)) add(nest);
  }
  std::erase_if(nests, [&](const TileableNest& nest) {
    return setting_of(point.settings, nest.loops, &LoopSettings::tile) == "none";
  });
  return nests;
}

/// The product of those trip counts of the nest that are known before `stmt`.
ExprPtr work_of(const ir::Program& program, const TileableNest& nest, const Stmt& stmt) {
  Long work = 1;
  ir::for_each_stmt(stmt, [&](const Stmt& inner) {
    if (!inner.loop.counted || std::ranges::count(nest.loops, inner.loop.id) == 0) return;
    const ExprPtr trips = ir::trips_of(*inner.loop.counted).expr;
    if (is_known_before(program, trips, stmt)) work = work * trips;
  });
  return work.expr;
}

/// Gives the loops of the tiled version ids of their own, so that results keep the two apart.
void set_apart(Stmt& tiled, int first_new_loop, Point& point) {
  const auto copy = [](auto& by_loop, int from, int to) {
    if (const auto found = by_loop.find(from); found != by_loop.end()) by_loop[to] = found->second;
  };
  ir::change_each_stmt(tiled, [&](Stmt& stmt) {
    if (stmt.kind != Stmt::Kind::Loop || stmt.loop.id >= first_new_loop) return;
    const int old = std::exchange(stmt.loop.id, point.workload.program.loop_count++);
    stmt.loop.label += "/tiled";
    copy(point.settings.loops, old, stmt.loop.id);
    copy(point.settings.measured_iteration_s, old, stmt.loop.id);
  });
}

/// One thread decides, so a nest inside a region is judged by that whole region. False if its size
/// is not known there.
bool add_versions(Point& point, const TileableNest& nest, int site) {
  ir::Program& program = point.workload.program;
  const int first_new_loop = program.loop_count;
  Stmt& body = program.functions[nest.function].body;
  const Stmt* const head = find_head(body, nest.loops[0]);
  const auto is_head = [&](const Stmt& stmt) { return &stmt == head; };
  Stmt* region = nullptr;
  ir::change_each_stmt(body, [&](Stmt& stmt) {
    if (region == nullptr && !is_head(stmt) && is_directive(stmt, ir::Directive::Kind::Parallel) &&
        any_stmt(stmt, is_head))
      region = &stmt;
  });
  if (region != nullptr && !is_known_before(program, nest.extent, *region)) return false;
  const Stmt original = *head;
  const ExprPtr work = work_of(program, nest, region != nullptr ? *region : original);
  const ExprPtr size = ir::Builder(program, nest.function).variable("tile");
  Stmt& tiled = transform::tile_nest(program, nest, size);
  set_apart(tiled, first_new_loop, point);
  tiled = ir::make_if(size, std::move(tiled), original);
  tiled.position = original.position;
  surround(region != nullptr ? *region : tiled, site, {.trips = nest.extent, .work = work}, size);
  return true;
}

/// What simulation says of one site's sizes.
struct Prediction {
  int site = 0;
  Sizes untried;
  std::vector<std::pair<double, std::int64_t>> times;

  /// Takes in the site's trials at the first trip count that it met.
  void read(const Plan::Label& label, const Result& result, bool first_run) {
    std::optional<int> size_class;
    const std::size_t known = times.size();
    for (const Decision& decision : result.decisions) {
      if (decision.loop != label.loop || decision.policy != label.policy || !decision.trial ||
          decision.executions == 0) {
        continue;
      }
      const auto trips = static_cast<std::int64_t>(decision.iterations / decision.executions);
      if (!size_class && first_run) untried = policy::tile_candidates(trips);
      if (!size_class) size_class = policy::size_class(trips);
      const std::int64_t size = decision.choice == "none" ? 0 : std::stoll(decision.choice);
      if (policy::size_class(trips) == size_class && std::erase(untried, size) > 0) {
        times.emplace_back(decision.elapsed_s / decision.executions, size);
      }
    }
    if (times.size() == known) untried.clear();
  }

  Sizes shortlist() {
    std::ranges::sort(times);
    Sizes sizes;
    for (const auto& [time, size] : times) {
      if (time <= (1 + shortlist_margin) * times[0].first && sizes.size() < longest_shortlist) {
        sizes.push_back(size);
      }
    }
    return sizes.empty() ? Sizes{policy::untiled} : sizes;
  }
};

/// Simulates the k-ary search, and no further. A nest that runs too seldom for it takes several
/// simulations.
void shortlist(const Point& point, Plan& plan, std::vector<Prediction> predictions,
               const Profiler& profiler) {
  for (bool first_run = true, more = true; more; first_run = false) {
    Plan search = plan;
    for (const Prediction& prediction : predictions) search.awaited.insert(prediction.site);
    const Result result = profiler.simulated(point, std::move(search));
    more = false;
    for (Prediction& prediction : predictions) {
      prediction.read(plan.labels[prediction.site], result, first_run);
      Sizes& choices = plan.sites[prediction.site].choices = prediction.untried;
      choices.push_back(policy::untiled);  // A lone candidate would get no trial.
      more = more || !prediction.untried.empty();
    }
  }
  for (Prediction& prediction : predictions) {
    std::vector<std::string> names;
    for (const std::int64_t size : plan.sites[prediction.site].choices = prediction.shortlist()) {
      names.push_back(size == policy::untiled ? "none" : std::to_string(size));
    }
    const auto& [loop, name] = plan.labels[prediction.site];
    plan.settled.push_back({loop, name, "shortlist " + join(names, ", ")});
  }
}

}  // namespace

void add_tiling(Point& point, Plan& plan, const Profiler& profiler) {
  ir::Program& program = point.workload.program;
  const std::vector<TileableNest> nests = chosen_nests(point);
  const std::vector<int> serial = serial_functions(program);
  if (nests.empty() && point.settings.all_loops.tile) {
    plan.notes.emplace_back("no nest can be tiled; loops.LABEL.tile says why for one loop");
  }
  std::vector<Prediction> predictions;
  for (const TileableNest& nest : nests) {
    const std::string name = *setting_of(point.settings, nest.loops, &LoopSettings::tile);
    const int site = static_cast<int>(plan.sites.size());
    if (std::ranges::count(serial, nest.function) == 0 || !add_versions(point, nest, site)) {
      plan.notes.push_back(fmt::format(
          "loop {} stays untiled: its size is not known before its parallel region; give `tile` a "
          "size",
          nest.label));
      continue;
    }
    using Kind = policy::DecisionPoint::Kind;
    plan.add({name == "iterative" ? Kind::IterativeTile : Kind::KaryTile},
             {nest.label, "tile=" + name});
    if (name == "predicted") predictions.push_back({site});
  }
  if (!predictions.empty()) shortlist(point, plan, std::move(predictions), profiler);
}

}  // namespace loopcast::adaptive
