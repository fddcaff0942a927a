#include "workloads/adaptive/profile.hpp"

#include <algorithm>

#include "workloads/adaptive/regions.hpp"

namespace loopcast::adaptive {
namespace {

constexpr std::string_view probe_name = "probe ";
/// A loop with fewer iterations would be over before a guard had finished its trials.
constexpr std::uint64_t fewest_time_steps = 10;

}  // namespace

int add_probe(Plan& plan, int key, const std::string& label) {
  return plan.add({}, {label, std::string(probe_name) + std::to_string(key)});
}

void add_probes(Point& point, Plan& plan) {
  int index = 0;
  for (const Region& region : find_regions(point.workload.program)) {
    surround(*region.stmt, add_probe(plan, index++, region.label),
             circumstances_of(point.workload.program, region, point.settings));
  }
}

std::map<int, ProbedTime> region_times(const Result& result) {
  std::map<int, ProbedTime> times;
  for (const Decision& decision : result.decisions) {
    if (!decision.policy.starts_with(probe_name) || decision.executions == 0) continue;
    ProbedTime& time = times[std::stoi(decision.policy.substr(probe_name.size()))];
    time = {decision.elapsed_s / decision.executions,
            decision.elapsed_s / std::max(decision.iterations, decision.executions),
            time.all_executions + decision.executions};
  }
  return times;
}

const LoopResult* time_step_of(const std::vector<int>& enclosing, const Result& profiled) {
  const LoopResult* step = nullptr;
  for (const int loop : enclosing) {
    const auto found = std::ranges::find(profiled.loops, loop, &LoopResult::id);
    if (found != profiled.loops.end()) step = &*found;
    if (step != nullptr && step->iterations >= fewest_time_steps) break;
  }
  return step;
}

}  // namespace loopcast::adaptive
