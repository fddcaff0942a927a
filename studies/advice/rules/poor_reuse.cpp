// A nest brings the same data into a cache many times: tile it.
#include <fmt/core.h>

#include <algorithm>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"
#include "workloads/transform/tiling.hpp"

namespace loopcast::advice {
namespace {

constexpr std::size_t most_tiled_nests = 3;
constexpr int smallest_tile = 8;

/// How many times over one execution of the loop fetches its arrays into a level.
double fetches(const Study& study, const LoopResult& loop, std::size_t level) {
  double bytes = 1;
  for (const ArrayResult& array : loop.arrays) bytes += static_cast<double>(array.bytes);
  return static_cast<double>(loop.counts.misses.at(level)) *
         study.point().machine.caches[level].line_bytes / bytes /
         static_cast<double>(loop.executions);
}

}  // namespace

Findings poor_reuse(Study& study) {
  const Result& result = study.result();
  if (result.levels.empty()) return {};
  const auto could_gain = [&](const LoopResult& loop) {
    return trip_count(loop) >= 2 * smallest_tile &&
           memory_time(result, loop.causes) >= least_gain * result.time_s &&
           fetches(study, loop, 0) > 1.3;
  };
  if (std::none_of(result.loops.begin(), result.loops.end(), could_gain)) return {};
  Loops nests;
  for (const transform::TileableNest& nest :
       transform::find_tileable_nests(study.point().workload)) {
    const LoopResult* loop = loop_result(result, nest.loops[0]);
    if (loop != nullptr && could_gain(*loop)) nests.push_back(loop);
  }
  std::stable_sort(nests.begin(), nests.end(),
                   [](auto* a, auto* b) { return a->time_s > b->time_s; });
  nests.resize(std::min(nests.size(), most_tiled_nests));

  Findings findings;
  for (const LoopResult* loop : nests) {
    std::size_t level = 0;
    while (level + 1 < result.levels.size() && fetches(study, *loop, level + 1) > 2) ++level;
    Finding& finding = findings.emplace_back(
        Finding{places_of({loop}),
                fmt::format("the nest fetches its arrays into {} {} times over, and waits for data "
                            "for {} of its {}",
                            result.levels[level], format_number(fetches(study, *loop, level), 2),
                            percent(memory_time(result, loop->causes), loop->time_s),
                            format_time(loop->time_s))});
    for (int size = smallest_tile; size <= 128 && size < trip_count(*loop); size *= 2) {
      finding.remedies.push_back({fmt::format("tile the nest in blocks of {} iterations", size),
                                  {fmt::format("loops.{}.tile={}", loop->label, size)}});
    }
  }
  return findings;
}

}  // namespace loopcast::advice
