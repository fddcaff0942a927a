// The other threads idle during a loop that could be parallel: share it out.
#include <fmt/core.h>

#include <algorithm>

#include "studies/advice/rules.hpp"
#include "studies/advice/sharing.hpp"

namespace loopcast::advice {
namespace {

constexpr std::size_t most_loops_alone = 3;

}  // namespace

Findings serial_loop(Study& study) {
  const Result& result = study.result();
  if (study.threads() == 1 || time_in(result.causes, {"serial"}) < least_gain * result.time_s)
    return {};
  const double fork_join_s = study.point().machine.runtime.fork_join.at(study.threads());
  Loops loops;
  double time_s = 0;
  for (const LoopResult& loop : result.loops) {
    const bool is_serial = time_in(loop.causes, {"serial"}) > 0.45 * loop.time_s;
    if (!is_serial || loop.time_s < least_gain / 3 * result.time_s || runs_in_team(study, loop) ||
        !can_share(study.verdict(loop.id)))
      continue;
    // Each time, it must save more than its team costs.
    if (loop.time_s < 2 * fork_join_s * static_cast<double>(loop.executions)) continue;
    const LoopResult* outer = loop_result(result, loop.parent);
    while (outer != nullptr && !can_share(study.verdict(outer->id)))
      outer = loop_result(result, outer->parent);
    if (outer != nullptr) continue;
    loops.push_back(&loop);
    time_s += loop.time_s;
  }
  std::stable_sort(loops.begin(), loops.end(),
                   [](auto* a, auto* b) { return a->time_s > b->time_s; });
  const auto evidence = [&](const char* subject, double part_s) {
    return fmt::format(
        "{} no dependence that forbids threads, yet one thread spends {} of the run there while {} "
        "idle",
        subject, percent(part_s, result.time_s), study.threads() - 1);
  };
  Findings findings;
  for (const LoopResult* loop : loops) {
    if (findings.size() == most_loops_alone || loop->time_s < least_gain * result.time_s) break;
    findings.push_back({places_of({loop}),
                        evidence("the loop has", loop->time_s),
                        {shared_out(study, {*study.verdict(loop->id)})}});
  }
  if (loops.size() > 1) {
    Reports reports;
    for (const LoopResult* loop : loops) {
      if (std::ranges::count(reports, loop->id, &dependence::LoopReport::loop) == 0)
        reports.push_back(*study.verdict(loop->id));
    }
    Remedy remedy = shared_out(study, reports);
    if (remedy.edits.empty())
      remedy = {"share them out; `loopcast parallelize` says what that needs",
                {"parallelize=auto"}};
    findings.push_back({places_of(loops), evidence("these loops have", time_s), {remedy}});
  }
  return findings;
}

}  // namespace loopcast::advice
