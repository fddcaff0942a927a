// Neighbouring loops each bring the same arrays into the caches: fuse them.
#include <fmt/core.h>

#include <map>

#include "common/text.hpp"
#include "studies/advice/rules.hpp"
#include "workloads/rewrite/fusion.hpp"

namespace loopcast::advice {

Findings repeated_passes(Study& study) {
  const Result& result = study.result();
  const auto lost_s = [&](const LoopResult& loop) {
    return elapsed(
        loop, memory_time(result, loop.causes) + time_in(loop.causes, {"fork/join", "barrier"}));
  };
  const auto matters = [&](int id) {
    const LoopResult* const loop = loop_result(result, id);
    return loop != nullptr && lost_s(*loop) >= least_gain / 2 * result.time_s;
  };
  if (std::ranges::count_if(result.loops, matters, &LoopResult::id) < 2) return {};
  Findings findings;
  for (const rewrite::Fusion& fusion : rewrite::find_fusions(study.analysis(), matters)) {
    Loops loops;
    std::map<std::string, int> passes;
    std::vector<std::string> shared;
    for (const int id : fusion.loops) {
      for (const ArrayResult& array : loops.emplace_back(loop_result(result, id))->arrays) {
        if (++passes[array.name] == 2) shared.push_back(array.name);
      }
    }
    if (shared.empty() || !study.is_safe(fusion.edits)) continue;
    findings.push_back(
        {places_of(loops),
         fmt::format("{} loops in a row pass over {}, and spend {} of the run waiting",
                     loops.size(), join(shared, ", "),
                     percent(sum_over(loops, lost_s), result.time_s)),
         {{.text = "fuse them into one loop, which uses each element while it is in the cache",
           .edits = fusion.edits}}});
  }
  return findings;
}

}  // namespace loopcast::advice
