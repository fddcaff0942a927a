// A routine's parallel loops are no faster than on half the threads: cap their team.
#include <fmt/core.h>

#include <map>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {

Findings stops_scaling(Study& study) {
  const Result& result = study.result();
  const double shared_s = time_in(result.causes, {"fork/join", "barrier", "coherence", "locks"});
  if (study.threads() < 2 || (study.is_executed() && shared_s < 3 * least_gain * result.time_s))
    return {};
  const int half = study.threads() / 2;
  const Result fewer = study.simulate({{"", {fmt::format("threads={}", half)}}})[0];
  std::map<std::string, Loops> routines;
  for (const LoopResult& loop : study.result().loops) {
    const LoopResult* other = loop_result(fewer, loop.id);
    if (loop.parallel && other != nullptr && loop.time_s > 0.9 * other->time_s)
      routines[loop.function].push_back(&loop);
  }
  Findings findings;
  const LoopResult* const longest = innermost_with(
      result, [](const LoopResult& loop) { return loop.parallel ? loop.time_s : 0; });
  if (study.is_executed() && fewer.ok && fewer.time_s < result.time_s && longest != nullptr) {
    Finding& finding = findings.emplace_back(Finding{
        .places = places_of({longest}),
        .evidence =
            fmt::format("the run takes {} on {} threads and {} on {}, where they spend {} of it on "
                        "forks, barriers, locks and each other's lines",
                        format_time(fewer.time_s), half, format_time(result.time_s),
                        study.threads(), percent(shared_s, result.time_s)),
        .stake_s = 2 * (result.time_s - fewer.time_s)});
    for (int count = half; count >= std::max(half / 4, 1); count /= 2) {
      finding.remedies.push_back({fmt::format("use {} thread{}", count, count == 1 ? "" : "s"),
                                  {fmt::format("threads={}", count)}});
    }
  }
  for (const auto& [routine, loops] : routines) {
    double time_s = 0, fewer_s = 0;
    const LoopResult* slowest = loops[0];
    for (const LoopResult* loop : loops) {
      time_s += loop->time_s;
      fewer_s += loop_result(fewer, loop->id)->time_s;
      if (loop->time_s > slowest->time_s) slowest = loop;
    }
    if (time_s < least_gain * study.result().time_s || slowest->causes.empty()) continue;
    findings.push_back(
        {places_of(loops),
         fmt::format("in {}, {} {} on {} thread{} and {} on {}, where the main cause is {}",
                     routine, loops.size() > 1 ? "these loops take" : "the loop takes",
                     format_time(fewer_s), half, half == 1 ? "" : "s", format_time(time_s),
                     study.threads(), slowest->causes[0].name),
         with_fewer_threads(loops, study.threads())});
  }
  return findings;
}

}  // namespace loopcast::advice
