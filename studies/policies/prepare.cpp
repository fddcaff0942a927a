#include "studies/policies/prepare.hpp"

#include <algorithm>
#include <set>

#include "common/process.hpp"
#include "studies/policies/allocation.hpp"
#include "studies/policies/executed.hpp"
#include "views/results/json.hpp"
#include "workloads/adaptive/passes.hpp"
#include "workloads/adaptive/profile.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/build/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/spmd.hpp"

namespace loopcast::adaptive {
namespace {

/// Whether `key` has a value other than `off`, for all loops or for some.
bool is_set(const Settings& settings, std::optional<std::string> LoopSettings::* key,
            const std::string& off = "") {
  const auto is_on = [&](const LoopSettings& loop) { return (loop.*key).value_or(off) != off; };
  return is_on(settings.all_loops) ||
         std::ranges::any_of(settings.loops, [&](const auto& own) { return is_on(own.second); });
}

void add_schedules(Point& point, Plan& plan) {
  std::set<std::int64_t> seen;
  for (const policy::DecisionPoint& site : plan.sites) {
    if (site.kind == policy::DecisionPoint::Kind::Schedule) seen.insert(site.choices[2]);
  }
  const auto add = [&](int loop, const std::string& label) {
    const auto chosen = own_schedule(point.settings, loop);
    if (!chosen || !seen.insert(loop).second) return;
    const auto kinds = policy::schedule_kinds();
    const auto row = std::ranges::find(kinds, chosen->name, &policy::ScheduleKind::name);
    plan.add({policy::DecisionPoint::Kind::Schedule, {row - kinds.begin(), chosen->chunk, loop}},
             {label, "schedule=" + chosen->name});
  };
  for (int id = 0; point.build && id < std::ssize(point.build->loops); ++id) {
    if (point.build->loops[id].shared_out) add(id, point.build->loops[id].label);
  }
  for (ir::Function& function : point.workload.program.functions) {
    ir::change_each_stmt(function.body, [&](ir::Stmt& stmt) {
      if (!is_directive(stmt, ir::Directive::Kind::For)) return;
      const ir::Loop& loop = ir::sole_statement(stmt.body[0]).loop;
      add(loop.id, loop.label);
    });
  }
}

}  // namespace

bool needs_plan(const Point& point) {
  const Settings& settings = point.settings;
  const auto is_dealt = [&](const auto& own) {
    return own_schedule(settings, own.first).has_value();
  };
  return !point.plan &&
         (settings.learned_threads || is_set(settings, &LoopSettings::tile, "none") ||
          is_set(settings, &LoopSettings::serialize, "never") ||
          is_set(settings, &LoopSettings::dependence_test) || own_schedule(settings, -1) ||
          std::ranges::any_of(settings.loops, is_dealt));
}

Result run_apart(Point point, Plan plan, const Target& target) {
  point.plan = std::make_shared<const Plan>(std::move(plan));
  const ForkedResult outcome =
      run_forked([&] { return encode({.result = target.run(point, {})}); });
  if (outcome.error) throw Error(*outcome.error);
  PointResult finished{.result = {.ok = false, .failure = outcome.failure}};
  if (outcome.ok()) decode(outcome.value, finished);
  if (finished.result.ok) return std::move(finished.result);
  throw Error({}, "the run that a policy makes beforehand failed: " + finished.result.failure,
              "try the program without the policy");
}

Point prepare(Point point, const Target& target, bool probes) {
  if (spmd::is_distributed(point)) {
    throw Error({}, "adaptive policies cannot run on distributed arrays",
                "take out the policy, or `ranks` and `distribute`");
  }
  if (!point.original) point.original = std::make_shared<const ir::Program>(point.workload.program);
  const Profiler profiler{
      [&](Point one, Plan its) { return run_apart(std::move(one), std::move(its), target); },
      [](Point one, Plan its) { return run_apart(std::move(one), std::move(its), {}); }};
  Plan plan;
  add_schedules(point, plan);
  if (point.settings.learned_threads) allocate_threads(point, plan, target);
  if (is_set(point.settings, &LoopSettings::tile, "none")) add_tiling(point, plan, profiler);
  if (is_set(point.settings, &LoopSettings::dependence_test)) add_dependence_tests(point, plan);
  if (is_set(point.settings, &LoopSettings::serialize, "never"))
    point.build ? add_executed_serialization(point, plan)
                : add_serialization(point, plan, profiler);
  add_schedules(point, plan);  // Of the loops that have become parallel.
  if (probes) point.build ? add_executed_probes(point, plan) : add_probes(point, plan);
  point.plan = std::make_shared<const Plan>(std::move(plan));
  return point;
}

std::optional<ScheduleChoice> own_schedule(const Settings& settings, int loop) {
  const auto name = setting_of(settings, {loop}, &LoopSettings::schedule);
  if (!name || name == "static" || name == "dynamic" || name == "guided") return std::nullopt;
  return ScheduleChoice{*name, setting_of(settings, {loop}, &LoopSettings::chunk).value_or(0)};
}

}  // namespace loopcast::adaptive

namespace loopcast {

Result prepare_and_simulate(const Point& point, const Listeners& listeners) {
  if (!adaptive::needs_plan(point)) return simulate(point, listeners);
  Point surveyed = point;
  if (needs_survey(point)) survey(surveyed);
  return simulate(adaptive::prepare(std::move(surveyed), {}), listeners);
}

}  // namespace loopcast
