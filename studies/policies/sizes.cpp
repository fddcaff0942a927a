#include "studies/policies/sizes.hpp"

#include <algorithm>
#include <bit>

#include "sim/read/node_run.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/ir/bounds.hpp"

namespace loopcast::adaptive {
namespace {

using ir::ExprPtr;

/// Null if `stmt` holds no loop.
ExprPtr iterations_in(const ir::Program& program, const ir::Stmt& stmt, const ir::Stmt& region) {
  ExprPtr inside;
  for (const ir::Stmt& child : stmt.body) {
    if (const ExprPtr own = iterations_in(program, child, region))
      inside = inside ? (inside + own).expr : own;
  }
  if (stmt.kind != ir::Stmt::Kind::Loop) return inside;
  const ExprPtr trips = stmt.loop.counted ? ir::trips_of(*stmt.loop.counted).expr : nullptr;
  if (!trips || !is_known_before(program, trips, region)) return inside ? inside : ir::Long(1).expr;
  return inside ? (trips * inside).expr : trips;
}

}  // namespace

ExprPtr size_before(const ir::Program& program, const ir::Stmt& region) {
  const ExprPtr size = iterations_in(program, region, region);
  return size ? size : ir::Long(1).expr;
}

std::map<int, std::vector<SizeClass>> survey_sizes(const Point& point,
                                                   const std::map<int, ExprPtr>& sizes) {
  if (sizes.empty()) return {};
  Point serial{point.machine, point.workload};
  const std::vector<Region> regions = find_regions(serial.workload.program);
  for (const auto& [index, size] : sizes) {
    surround(*regions[index].stmt, index,
             {.trips = circumstances_of(serial.workload.program, regions[index], {}).trips,
              .work = size});
  }
  std::map<std::pair<int, int>, SizeClass> found;  // By region and highest bit.
  const Listeners none;
  reading::NodeRun run(serial, none, {.timed = false});
  while (const auto call = run.resume()) {
    run.answer(0, true);
    if (static_cast<Hook>(call->id) != Hook::Decide || !run.started()) continue;
    const std::int64_t size = call->arguments[4];
    const std::pair<int, int> key(call->arguments[0],
                                  std::bit_width(static_cast<std::uint64_t>(size)));
    SizeClass& own = found.try_emplace(key, SizeClass{size}).first->second;
    own.least = std::min(own.least, size);
    ++own.executions;
    own.size += (static_cast<double>(size) - own.size) / own.executions;
    own.trips += (static_cast<double>(call->arguments[1]) - own.trips) / own.executions;
  }
  std::map<int, std::vector<SizeClass>> classes;
  for (const auto& [key, own] : found) classes[key.first].push_back(own);
  return classes;
}

}  // namespace loopcast::adaptive
