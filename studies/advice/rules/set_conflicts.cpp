// Rows or arrays that lie a power of two apart fall in the same cache sets: pad them.
#include <fmt/core.h>

#include <algorithm>

#include "common/quantity.hpp"
#include "studies/advice/padding.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {
namespace {

/// The array's innermost loop with most of its misses.
std::vector<Location> place_of(const Result& result, const ArrayResult& array, std::size_t level) {
  const LoopResult* blamed = innermost_with(result, [&](const LoopResult& loop) {
    double misses = 0;
    for (const ArrayResult& part : loop.arrays) {
      if (part.name == array.name) misses += static_cast<double>(part.counts.misses.at(level));
    }
    return misses;
  });
  return blamed != nullptr ? places_of({blamed}) : std::vector<Location>{};
}

}  // namespace

Findings set_conflicts(Study& study) {
  const Result& result = study.result();
  if (memory_time(result, result.causes) < least_gain * result.time_s || result.arrays.empty())
    return {};
  Findings findings;
  for (std::size_t level = 0; level < result.levels.size(); ++level) {
    const CacheLevel& cache = study.point().machine.caches[level];
    const ArrayResult& worst = *std::max_element(
        result.arrays.begin(), result.arrays.end(), [&](const auto& a, const auto& b) {
          return a.counts.misses.at(level) < b.counts.misses.at(level);
        });
    const double fetches = static_cast<double>(worst.counts.misses[level]) * cache.line_bytes /
                           static_cast<double>(std::max<std::uint64_t>(worst.bytes, 1));
    if (fetches < 1.3) continue;
    const std::uint64_t way_bytes = cache.sets() * cache.line_bytes;
    std::vector<Location> places = place_of(result, worst, level);
    if (places.empty()) continue;
    Finding& finding = findings.emplace_back(Finding{std::move(places)});
    finding.evidence = fmt::format(
        "{} is fetched into {} {} times over, and addresses {} apart compete there for {} way{}",
        worst.name, cache.name, format_number(fetches, 2), format_size(way_bytes), cache.ways,
        cache.ways == 1 ? "" : "s");
    // Only placement changes, so the misses that a remedy saves here were conflicts.
    finding.bears_out = [level](const Result& before, const Result& after) {
      return after.counts.misses[level] < before.counts.misses[level] / 10 * 9;
    };
    if (auto rows = padded_rows(study.program(), worst.name, cache.line_bytes))
      finding.remedies.push_back(*rows);
    if (result.arrays.size() < 2) continue;
    // One line staggers arrays that are walked in step; a share of a way parts them widely.
    for (const std::uint64_t lines :
         {std::uint64_t{1}, (cache.sets() / result.arrays.size()) | 1}) {
      const std::uint64_t bytes =
          study.point().settings.placement.padding_bytes + lines * cache.line_bytes;
      finding.remedies.push_back(
          {fmt::format("pad the arrays apart: leave {} bytes free after each", bytes),
           {fmt::format("padding={}", bytes)}});
    }
  }
  return findings;
}

}  // namespace loopcast::advice
