// Profiles the parallel regions, and gives each an `if` clause that its policy sets.
#include <set>

#include "workloads/adaptive/passes.hpp"
#include "workloads/adaptive/profile.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {
namespace {

using DecisionKind = policy::DecisionPoint::Kind;

constexpr int yardstick_key = -1;

/// A kernel that shows how fast a machine is: three timed rounds of x = x / 2 + y, in cache.
/// It goes first in the entry.
void insert_yardstick(ir::Program& program, int site) {
  constexpr int elements = 128;
  ir::Builder code(program, program.entry);
  ir::Function& entry = program.functions[program.entry];
  const auto repeat = [&](int trips, const ExprPtr& counter, Stmt body) {
    return code.loop(counter, 0, trips, {std::move(body)},
                     {.position = entry.position, .loop = {.label = "yardstick"}});
  };
  const ir::TypePtr type = ir::array_of(ir::float_type(), ir::make_integer(elements));
  const ExprPtr x = code.variable("yardstick_x", type), y = code.variable("yardstick_y", type);
  const ExprPtr i = code.variable("i"), j = code.variable("i");
  const ExprPtr first = ir::make_assign(ir::make_index(y, i), ir::make_cast(ir::float_type(), i));
  Stmt fill = repeat(elements, i, assign(ir::make_index(x, i), first));
  const ExprPtr half =
      ir::make_binary(Operator::Multiply, ir::make_index(x, j), ir::make_float(0.5));
  const ExprPtr next = ir::make_binary(Operator::Add, half, ir::make_index(y, j));
  Stmt kernel =
      repeat(8, code.variable("i"), repeat(elements, j, assign(ir::make_index(x, j), next)));
  // Handing out the arrays' addresses keeps a compiler from dropping the kernel.
  surround(kernel, site, {.inputs = ir::decay(x), .work = ir::decay(y)});
  entry.body = ir::make_block({ir::make_declare(x->id, nullptr), ir::make_declare(y->id, nullptr),
                               std::move(fill), repeat(3, code.variable("i"), std::move(kernel)),
                               std::move(entry.body)});
}

void restrict_to(Stmt& region, const ExprPtr& parallel) {
  region.directive.condition = both(region.directive.condition, parallel);
}

/// A run in which every region is timed, and has one thread if `serial`.
Result profile(Point point, Plan plan, const std::function<Result(Point, Plan)>& run, bool serial) {
  if (serial) {
    for (const Region& region : find_regions(point.workload.program)) {
      restrict_to(*region.stmt, ir::make_integer(0));
    }
  }
  add_probes(point, plan);
  return run(std::move(point), std::move(plan));
}

/// Always simulated, since the base machine need not be at hand.
Result base_profile(Point point, Plan plan, const Profiler& profiler) {
  if (point.settings.base_machine) point.machine = *point.settings.base_machine;
  point.settings.threads = 1;
  point.settings.measured_iteration_s.clear();
  insert_yardstick(point.workload.program, add_probe(plan, yardstick_key, "yardstick"));
  return profile(std::move(point), std::move(plan), profiler.simulated, true);
}

/// A region with no `omp for` deals out its own work, and may count on its whole team.
std::string serialization_of(const Point& point, const Region& region) {
  const auto mode = setting_of(point.settings, region.loops, &LoopSettings::serialize);
  return region.loops.empty() ? "never" : mode.value_or("never");
}

void decide_beforehand(Point& point, Plan& plan, const std::vector<Region>& regions,
                       const Profiler& profiler) {
  const auto alone = region_times(profile(point, plan, profiler.on_target, true));
  const auto together = region_times(profile(point, plan, profiler.on_target, false));
  for (const auto& [index, in_team] : together) {
    const Region& region = regions[index];
    if (serialization_of(point, region) != "profile" || !alone.contains(index)) continue;
    const bool serial = alone.at(index).execution_s < in_team.execution_s;
    if (serial) restrict_to(*region.stmt, ir::make_integer(0));
    plan.settled.push_back({region.label, "serialize=profile", serial ? "serial" : "parallel"});
  }
}

void decide_while_running(Point& point, Plan& plan, const std::vector<Region>& regions,
                          const Profiler& profiler) {
  ir::Program& program = point.workload.program;
  const Result profiled = base_profile(point, plan, profiler);
  const auto times = region_times(profiled);
  const int yardstick = plan.add(
      {.kind = DecisionKind::Yardstick, .base_s = times.at(yardstick_key).execution_s}, {});
  std::map<int, int> guards;  // By loop.
  for (const auto& [index, time] : times) {
    const std::string mode = index < 0 ? "never" : serialization_of(point, regions[index]);
    if (mode != "dynamic" && mode != "guarded") continue;
    const Region& region = regions[index];
    const std::string name = "serialize=" + mode;
    policy::DecisionPoint site{.kind = DecisionKind::Serialization, .base_s = time.iteration_s};
    if (const auto* step = mode == "guarded" ? time_step_of(region.enclosing, profiled) : nullptr) {
      if (!guards.contains(step->id))
        guards[step->id] = plan.add({DecisionKind::Guard}, {step->label, name});
      site.guard = guards[step->id];
    }
    const Circumstances circumstances = circumstances_of(program, region, point.settings);
    const ExprPtr parallel = ir::Builder(program, region.function).variable("parallel");
    restrict_to(*region.stmt, parallel);
    surround(*region.stmt, plan.add(site, {region.label, name}), circumstances, parallel);
  }
  for (ir::Function& function : program.functions) {
    ir::change_each_stmt(function.body, [&](Stmt& stmt) {
      if (guards.contains(stmt.loop.id)) surround(stmt.body[1], guards[stmt.loop.id], {});
    });
  }
  insert_yardstick(program, yardstick);
}

}  // namespace

void add_serialization(Point& point, Plan& plan, const Profiler& profiler) {
  const std::vector<Region> regions = find_regions(point.workload.program);
  std::set<std::string> modes;
  for (const Region& region : regions) modes.insert(serialization_of(point, region));
  if (modes.contains("profile")) decide_beforehand(point, plan, regions, profiler);
  if (modes.contains("dynamic") || modes.contains("guarded"))
    decide_while_running(point, plan, regions, profiler);
}

}  // namespace loopcast::adaptive
