// Profiles the parallel regions, and gives each an `if` clause that its policy sets.
#include <algorithm>

#include "workloads/adaptive/passes.hpp"
#include "workloads/adaptive/profile.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {
namespace {

using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;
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

class Serializer {
 public:
  Serializer(Point& point, Plan& plan)
      : point_(point), plan_(plan), regions_(find_regions(point.workload.program)) {
    for (const Region& region : regions_) {
      // A region with no `omp for` deals out its own work, and may count on its whole team.
      const auto mode = setting_of(point.settings, region.loops, &LoopSettings::serialize);
      modes_.push_back(region.loops.empty() ? "never" : mode.value_or("never"));
    }
  }

  bool uses(std::string_view mode) const { return std::ranges::count(modes_, mode) > 0; }

  void decide_beforehand(const Profiler& profiler) {
    const auto alone = region_times(profile(point_, plan_, profiler.on_target, true));
    for (const auto& [index, in_team] :
         region_times(profile(point_, plan_, profiler.on_target, false))) {
      if (modes_[index] != "profile" || !alone.contains(index)) continue;
      const bool serial = alone.at(index).execution_s < in_team.execution_s;
      if (serial) restrict_to(*regions_[index].stmt, ir::make_integer(0));
      plan_.settled.push_back(
          {regions_[index].label, "serialize=profile", serial ? "serial" : "parallel"});
    }
  }

  void decide_while_running(const Profiler& profiler) {
    ir::Program& program = point_.workload.program;
    const Result profiled = base_profile(point_, plan_, profiler);
    const auto times = region_times(profiled);
    const int yardstick = plan_.add(
        {.kind = DecisionKind::Yardstick, .base_s = times.at(yardstick_key).execution_s}, {});
    std::map<int, int> guards;  // By loop.
    for (const auto& [index, time] : times) {
      if (index < 0 || (modes_[index] != "dynamic" && modes_[index] != "guarded")) continue;
      const Region& region = regions_[index];
      const std::string name = "serialize=" + modes_[index];
      policy::DecisionPoint site{.kind = DecisionKind::Serialization, .base_s = time.iteration_s};
      if (const auto* step =
              modes_[index] == "guarded" ? time_step_of(region.enclosing, profiled) : nullptr) {
        if (!guards.contains(step->id))
          guards[step->id] = plan_.add({DecisionKind::Guard}, {step->label, name});
        site.guard = guards[step->id];
      }
      const Circumstances circumstances = circumstances_of(program, region, point_.settings);
      const ExprPtr parallel = ir::Builder(program, region.function).variable("parallel");
      restrict_to(*region.stmt, parallel);
      surround(*region.stmt, plan_.add(site, {region.label, name}), circumstances, parallel);
    }
    for (ir::Function& function : program.functions) {
      ir::change_each_stmt(function.body, [&](Stmt& stmt) {
        if (guards.contains(stmt.loop.id)) surround(stmt.body[1], guards[stmt.loop.id], {});
      });
    }
    insert_yardstick(program, yardstick);
  }

 private:
  Point& point_;
  Plan& plan_;
  std::vector<Region> regions_;
  std::vector<std::string> modes_;  ///< By region.
};

}  // namespace

void add_serialization(Point& point, Plan& plan, const Profiler& profiler) {
  Serializer serializer(point, plan);
  if (serializer.uses("profile")) serializer.decide_beforehand(profiler);
  if (serializer.uses("dynamic") || serializer.uses("guarded"))
    serializer.decide_while_running(profiler);
}

}  // namespace loopcast::adaptive
