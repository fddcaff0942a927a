// A team that leaves cores free can have more cache and memory to itself, or sit closer together.
#include <fmt/core.h>

#include "studies/advice/rules.hpp"

namespace loopcast::advice {

Findings binding(Study& study) {
  const Machine& machine = study.point().machine;
  const Result& result = study.result();
  const bool has_parts =
      machine.domains() > 1 || (!machine.caches.empty() && machine.caches.back().shared_by > 1 &&
                                machine.caches.back().shared_by < machine.cores);
  if (study.threads() < 2 || study.threads() >= machine.cores || !has_parts || result.distributed)
    return {};
  const bool is_close = study.point().settings.bind == Binding::Close;
  const auto lost = [&](const std::vector<Cause>& causes) {
    return is_close ? memory_time(result, causes) : time_in(causes, {"coherence", "remote memory"});
  };
  const LoopResult* const loop = innermost_with(
      result, [&](const LoopResult& each) { return each.parallel ? lost(each.causes) : 0; });
  if (loop == nullptr || lost(result.causes) < 0.15 * result.time_s) return {};
  const std::string other = is_close ? "spread" : "close";
  return {{.places = places_of({loop}),
           .evidence =
               fmt::format("{} threads on {} of the {} cores spend {} of the run waiting for {}",
                           study.threads(), is_close ? "neighbouring ones" : "distant ones",
                           machine.cores, percent(lost(result.causes), result.time_s),
                           is_close ? "data" : "each other's data"),
           .remedies = {{fmt::format("{}: OMP_PLACES=cores OMP_PROC_BIND={}",
                                     is_close ? "spread them over the node's caches and memories"
                                              : "put them side by side",
                                     other),
                         {"bind=" + other}}},
           .stake_s = lost(result.causes) / 2}};
}

}  // namespace loopcast::advice
