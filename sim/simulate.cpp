#include "sim/simulate.hpp"

#include "sim/checks/memory_size.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/distributed/distributed.hpp"
#include "sim/execute/execute.hpp"
#include "sim/execute/runtime/followers.hpp"
#include "sim/read/node_run.hpp"
#include "sim/read/policy_host.hpp"
#include "workloads/build/build.hpp"
#include "workloads/spmd/spmd.hpp"

namespace loopcast {

namespace {

Result run(const Point& point, const Listeners& listeners) {
  if (point.machine.variation.core_share < 1 || point.machine.variation.memory_share < 1) {
    Point shared = point;
    shared.machine = with_other_tenants(point.machine);
    return run(shared, listeners);
  }
  if (point.workload.executed && point.build->calls_mpi())
    return cluster::simulate(point, listeners);
  if (point.workload.executed) return executing::execute(point, listeners);
  if (spmd::is_distributed(point)) return distributed::simulate(point, listeners);
  if (needs_survey(point)) {
    Point surveyed = point;
    survey(surveyed);
    return run(surveyed, listeners);
  }
  if (point.plan) return adaptive::simulate_with_policies(point, listeners);
  return reading::NodeRun(point, listeners).finish();
}

}  // namespace

Result simulate(const Point& point, const Listeners& listeners) {
  Result result = run(point, listeners);
  if (result.ok) check_memory_size(point, result);
  return result;
}

std::optional<std::string> sharing_key(const Point& point) {
  const Fidelity fidelity = point.settings.fidelity;
  // Turns in a team hang on the caches, and an exact result must not hang on the other points.
  if (!point.workload.executed || point.build->calls_mpi() || point.plan ||
      (point.settings.threads > 1 && fidelity != Fidelity::Auto && fidelity != Fidelity::Sampled))
    return {};
  return point.build->linked.path + executing::following_key(with_other_tenants(point.machine));
}

SharedRun simulate_together(std::vector<Point> points, bool shares_clock) {
  const std::vector<Point> given = points;
  for (Point& point : points) point.machine = with_other_tenants(point.machine);
  executing::Following following{std::span(points).subspan(1), shares_clock};
  SharedRun run{{executing::execute(points.front(), {}, &following)}};
  std::ranges::move(following.results, std::back_inserter(run.results));
  run.has_read_clock = following.has_read_clock;
  for (std::size_t index = 0; index < run.results.size(); ++index) {
    if (run.results[index].ok) check_memory_size(given[index], run.results[index]);
  }
  return run;
}

}  // namespace loopcast
