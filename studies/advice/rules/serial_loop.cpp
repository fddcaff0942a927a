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
  Loops loops;
  double time_s = 0;
  for (const LoopResult& loop : result.loops) {
    const bool is_serial = time_in(loop.causes, {"serial"}) > 0.45 * loop.time_s;
    if (!is_serial || loop.time_s < least_gain / 3 * result.time_s || runs_in_team(study, loop) ||
        !can_share(study.verdict(loop.id)))
      continue;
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
    findings.push_back(
        {places_of(loops),
         evidence("these loops have", time_s),
         {{"share them out; `loopcast parallelize` writes the directives", {"parallelize=auto"}}}});
  }
  return findings;
}

}  // namespace loopcast::advice
