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
class Yardstick {
 public:
  explicit Yardstick(ir::Program& program) : program_(program) {}

  /// Puts it first in the entry.
  void insert(int site) {
    constexpr int elements = 128;
    const ir::TypePtr type = ir::array_of(ir::float_type(), ir::make_integer(elements));
    const ExprPtr x = new_local(program_, program_.entry, "yardstick_x", type);
    const ExprPtr y = new_local(program_, program_.entry, "yardstick_y", type);
    Stmt fill = repeat(elements, [&](const ExprPtr& i) {
      const ExprPtr both =
          ir::make_assign(ir::make_index(y, i), ir::make_cast(ir::float_type(), i));
      return ir::make_statement(ir::make_assign(ir::make_index(x, i), both));
    });
    Stmt kernel = repeat(8, [&](const ExprPtr&) {
      return repeat(elements, [&](const ExprPtr& i) {
        const ExprPtr half =
            ir::make_binary(Operator::Multiply, ir::make_index(x, i), ir::make_float(0.5));
        return ir::make_statement(ir::make_assign(
            ir::make_index(x, i), ir::make_binary(Operator::Add, half, ir::make_index(y, i))));
      });
    });
    // Handing out the arrays' addresses keeps a compiler from dropping the kernel.
    const auto address = [](const ExprPtr& array) {
      return ir::make_cast(ir::long_type(), ir::decay(array));
    };
    surround(kernel, site, {.inputs = address(x), .work = address(y)});
    Stmt rounds = repeat(3, [&](const ExprPtr&) { return kernel; });
    Stmt& body = program_.functions[program_.entry].body;
    std::vector<Stmt> parts{ir::make_declare(x->id, nullptr), ir::make_declare(y->id, nullptr),
                            std::move(fill), std::move(rounds)};
    parts.push_back(std::move(body));
    body = ir::make_block(std::move(parts));
  }

 private:
  template <class Body>
  Stmt repeat(int trips, const Body& body) {
    const ExprPtr i = new_local(program_, program_.entry, "i", ir::long_type());
    Stmt loop{.kind = Stmt::Kind::Loop, .position = program_.functions[program_.entry].position};
    loop.loop = {
        .id = program_.loop_count++,
        .label = "yardstick",
        .condition = ir::make_binary(Operator::Less, i, long_value(trips)),
        .advance = ir::make_assign(i, long_value(1), Operator::Add),
        .counted = {{i->id, long_value(0), Operator::Less, long_value(trips), long_value(1)}}};
    loop.body = {ir::make_declare(i->id, long_value(0)), body(i)};
    return loop;
  }

  ir::Program& program_;
};

void restrict_to(Stmt& region, const ExprPtr& parallel) {
  ExprPtr& condition = region.directive.condition;
  condition = condition ? ir::make_binary(Operator::And, condition, parallel) : parallel;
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
  Yardstick(point.workload.program).insert(add_probe(plan, yardstick_key, "yardstick"));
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
      const Circumstances circumstances = circumstances_of(region, point_.settings);
      const ExprPtr parallel = new_local(program, region.function, "parallel", ir::long_type());
      restrict_to(*region.stmt, parallel);
      surround(*region.stmt, plan_.add(site, {region.label, name}), circumstances, parallel);
    }
    for (ir::Function& function : program.functions) {
      ir::change_each_stmt(function.body, [&](Stmt& stmt) {
        if (guards.contains(stmt.loop.id)) surround(stmt.body[1], guards[stmt.loop.id], {});
      });
    }
    Yardstick(program).insert(yardstick);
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
