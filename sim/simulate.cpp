#include "sim/simulate.hpp"

#include <algorithm>

#include "sim/adaptive/prepare.hpp"
#include "sim/adaptive/simulated.hpp"
#include "sim/distributed/distributed.hpp"
#include "sim/exec/node_run.hpp"
#include "sim/spmd/spmd.hpp"
#include "workloads/ir/build.hpp"

namespace loopcast {
namespace {

bool has_unknown_extent(const ir::Variable& variable) {
  return variable.storage == ir::Variable::Storage::Argument && variable.type->is_array() &&
         !variable.type->extent;
}

Result run_to_end(exec::NodeRun& run) {
  while (run.resume()) run.answer(0, true);
  return run.result();
}

}  // namespace

std::uint64_t survey(Point& point) {
  const Listeners none;
  exec::NodeRun run(point, none, {.timed = false});
  const std::uint64_t accesses = run_to_end(run).counts.accesses;
  const auto touched = run.argument_bytes();
  std::vector<ir::Variable>& variables = point.workload.program.variables;
  for (int id = 0; id < std::ssize(variables); ++id) {
    if (!has_unknown_extent(variables[id])) continue;
    const ir::TypePtr element = variables[id].type->element;
    const std::int64_t row = std::max<std::int64_t>(element->bytes, 1);
    const auto bytes = static_cast<std::int64_t>(touched.contains(id) ? touched.at(id) : 0);
    variables[id].type = ir::array_of(
        element,
        ir::make_integer(std::max<std::int64_t>((bytes + row - 1) / row, 1), ir::long_type()));
  }
  return accesses;
}

Result simulate(const Point& point, const Listeners& listeners) {
  if (spmd::is_distributed(point) && !adaptive::needs_plan(point)) {
    return distributed::simulate(point, listeners);
  }
  if (std::ranges::any_of(point.workload.program.variables, has_unknown_extent)) {
    Point surveyed = point;
    survey(surveyed);
    return simulate(surveyed, listeners);
  }
  if (adaptive::needs_plan(point)) return simulate(adaptive::prepare(point, {}), listeners);
  if (point.plan) return adaptive::simulate_with_policies(point, listeners);
  exec::NodeRun run(point, listeners);
  return run_to_end(run);
}

}  // namespace loopcast
