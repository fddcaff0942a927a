#include "studies/policies/executed.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "common/process.hpp"
#include "sim/execute/execute.hpp"
#include "studies/policies/prepare.hpp"
#include "workloads/adaptive/profile.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/build/build.hpp"
#include "workloads/load/load.hpp"

namespace loopcast::adaptive {
namespace {

using DecisionKind = policy::DecisionPoint::Kind;

Result profile(const Point& point, Plan plan, bool serial) {
  add_executed_probes(point, plan);
  for (auto& [loop, rule] : plan.regions) rule.serial |= serial;
  return run_apart(point, std::move(plan), {});
}

const LoopResult* loop_in(const Result& result, int id) {
  const auto found = std::ranges::find(result.loops, id, &LoopResult::id);
  return found == result.loops.end() ? nullptr : &*found;
}

/// Outermost first.
std::vector<int> loops_around(const Result& result, int id) {
  std::vector<int> around;
  for (const LoopResult* loop = loop_in(result, id);
       loop != nullptr && loop->parent >= 0 && std::ranges::count(around, loop->parent) == 0;
       loop = loop_in(result, loop->parent))
    around.insert(around.begin(), loop->parent);
  return around;
}

/// The time of a small kernel in cache, which shows how fast a machine is.
double yardstick_s(const Machine& machine) {
  const Document kernel = parse_document(
      "code: 'double x[128], y[128]; void f(void) { for (int r = 0; r < 200; r++) for (int i = 0; "
      "i < 128; i++) x[i] = x[i] / 2 + y[i]; }'",
      "yardstick");
  return run_apart({machine, load_workload(kernel, {})}, {}, {}).time_s;
}

void decide_beforehand(const Point& point, const std::vector<std::string>& modes, Plan& plan) {
  const std::vector<ExecutedRegion> regions = executed_regions(point);
  const auto alone = region_times(profile(point, plan, true));
  for (const auto& [index, in_team] : region_times(profile(point, plan, false))) {
    if (modes[index] != "profile" || !alone.contains(index)) continue;
    const bool serial = plan.regions[regions[index].loops.front()].serial =
        alone.at(index).execution_s < in_team.execution_s;
    plan.settled.push_back(
        {regions[index].label, "serialize=profile", serial ? "serial" : "parallel"});
  }
}

void decide_while_running(const Point& point, const std::vector<std::string>& modes, Plan& plan) {
  const std::vector<ExecutedRegion> regions = executed_regions(point);
  Point base = point;
  double scale = 1;
  if (point.settings.base_machine) {
    base.machine = *point.settings.base_machine;
    base.build = executing::build_for(base, usable_cores());
    scale = yardstick_s(point.machine) / yardstick_s(base.machine);
  }
  const Result profiled = profile(base, plan, true);
  std::map<int, int> guards;  // By loop.
  for (const auto& [index, time] : region_times(profiled)) {
    if (modes[index] != "dynamic" && modes[index] != "guarded") continue;
    const std::string name = "serialize=" + modes[index];
    const int first = regions[index].loops.front();
    RegionRule& rule = plan.regions[first];
    if (const auto* step = modes[index] == "guarded"
                               ? time_step_of(loops_around(profiled, first), profiled)
                               : nullptr) {
      if (!guards.contains(step->id))
        guards[step->id] = plan.add({DecisionKind::Guard}, {step->label, name});
      rule.guard = guards[rule.step_loop = step->id];
    }
    rule.site = plan.add({.kind = DecisionKind::Serialization,
                          .base_s = scale * time.iteration_s,
                          .guard = rule.guard},
                         {regions[index].label, name});
  }
}

policy::Features features_in(const Point& point, const ExecutedRegion& region, const Result& run,
                             double executions) {
  constexpr double element_bytes = 8;
  policy::Features features{.size = 0};
  std::map<std::string, ArrayResult> arrays;
  double cycles = 0, accesses = 0;
  for (const LoopResult& loop : run.loops) {
    std::vector<int> around = loops_around(run, loop.id);
    around.push_back(loop.id);
    const auto outermost = std::ranges::find_first_of(around, region.loops);
    if (outermost == around.end()) continue;
    features.depth =
        std::max<double>(features.depth, static_cast<double>(around.end() - outermost));
    if (std::ranges::count(run.loops, loop.id, &LoopResult::parent) == 0)
      features.size += static_cast<double>(loop.iterations) / executions;
    if (*outermost != loop.id) continue;
    features.trips =
        std::max(features.trips, static_cast<double>(loop.iterations) /
                                     std::max(static_cast<double>(loop.executions), 1.0));
    cycles += loop.time_s * point.machine.core.clock_hz / executions;
    accesses += static_cast<double>(loop.counts.accesses) / executions;
    for (const ArrayResult& array : loop.arrays) {
      arrays[array.name].bytes = array.bytes;
      arrays[array.name].counts.accesses += array.counts.accesses;
    }
  }
  for (const auto& [name, array] : arrays)
    features.footprint +=
        std::min(static_cast<double>(array.bytes),
                 element_bytes * static_cast<double>(array.counts.accesses) / executions);
  features.arrays = static_cast<double>(arrays.size());
  features.references = accesses / std::max(features.size, 1.0);
  features.work = cycles;
  return features;
}

}  // namespace

std::vector<ExecutedRegion> executed_regions(const Point& point) {
  std::vector<ExecutedRegion> regions;
  for (std::vector<int>& loops : executing::regions_of(*point.build)) {
    if (loops.empty() || (!regions.empty() && regions.back().loops.front() == loops.front()))
      continue;
    regions.push_back({point.build->loops[loops.front()].label, std::move(loops)});
  }
  return regions;
}

void add_executed_probes(const Point& point, Plan& plan) {
  for (int index = 0; const ExecutedRegion& region : executed_regions(point))
    plan.regions[region.loops.front()].site = add_probe(plan, index++, region.label);
}

void add_executed_serialization(const Point& point, Plan& plan) {
  std::vector<std::string> modes;
  for (const ExecutedRegion& region : executed_regions(point))
    modes.push_back(
        setting_of(point.settings, region.loops, &LoopSettings::serialize).value_or("never"));
  const auto uses = [&](std::string_view mode) { return std::ranges::count(modes, mode) > 0; };
  if (uses("profile")) decide_beforehand(point, modes, plan);
  if (uses("dynamic") || uses("guarded")) decide_while_running(point, modes, plan);
}

std::vector<RegionFeatures> executed_features(const Point& point) {
  const Result run = profile(point, {}, true);
  const auto times = region_times(run);
  std::vector<RegionFeatures> all;
  for (const ExecutedRegion& region : executed_regions(point)) {
    const int index = static_cast<int>(all.size());
    all.push_back({region.label});
    if (times.contains(index) && !setting_of(point.settings, region.loops, &LoopSettings::threads))
      all.back().features =
          features_in(point, region, run, static_cast<double>(times.at(index).all_executions));
  }
  return all;
}

}  // namespace loopcast::adaptive
