#include "studies/experiment/shared_runs.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/digest.hpp"
#include "common/process.hpp"
#include "common/text.hpp"
#include "studies/experiment/settings.hpp"
#include "views/results/json.hpp"

namespace loopcast {
namespace {

constexpr std::size_t fewest_points = 3, most_points = 32;
/// A program that only waits for its timer to tick does a little more or less on another machine.
constexpr double same_work = 1e-3;

bool may_differ(const Document& setting) {
  return setting.key == "machine.core.clock" ||
         std::ranges::any_of(std::array{"machine.caches.", "machine.memory.", "machine.tlb."},
                             [&](const char* start) { return setting.key.starts_with(start); });
}

std::uint64_t cached_bytes(const Machine& machine) {
  std::uint64_t bytes = 0;
  for (const CacheLevel& level : machine.caches) bytes += level.size_bytes;
  return bytes;
}

/// In another process, whose first line says whether the program read the clock.
SharedRun run_apart(const std::vector<Point>& points, bool is_output_wanted) {
  const ForkedResult outcome = run_forked([&] {
    const SharedRun run = simulate_together(points, !is_output_wanted);
    std::string text = run.has_read_clock ? "1\n" : "0\n";
    for (const Result& result : run.results) text += encode({.result = result});
    return text;
  });
  SharedRun run;
  if (!outcome.ok()) return run;
  const std::vector<std::string_view> lines = split(outcome.value, '\n');
  run.has_read_clock = lines.front() == "1";
  for (const std::string_view line : std::span(lines).subspan(1)) {
    PointResult point;
    if (line.empty()) continue;
    decode(line, point);
    run.results.push_back(std::move(point.result));
  }
  return run;
}

bool does_the_same(const Result& one, const Result& other) {
  const auto differs = [&](double a, double b) {
    return std::abs(a - b) > same_work * static_cast<double>(one.counts.accesses);
  };
  std::map<int, double> accesses;
  for (const LoopResult& loop : one.loops)
    accesses[loop.id] += static_cast<double>(loop.counts.accesses);
  for (const LoopResult& loop : other.loops)
    accesses[loop.id] -= static_cast<double>(loop.counts.accesses);
  return other.ok &&
         !differs(static_cast<double>(one.counts.accesses),
                  static_cast<double>(other.counts.accesses)) &&
         std::ranges::none_of(accesses, [&](const auto& loop) { return differs(loop.second, 0); });
}

}  // namespace

std::vector<std::vector<std::size_t>> find_shared_runs(
    const std::vector<PointSpec>& specs, Resolver& resolver,
    const std::function<bool(const Point&)>& suits) {
  std::map<std::string, std::vector<std::pair<std::uint64_t, std::size_t>>> alike;
  for (std::size_t index = 0; index < specs.size(); ++index) {
    const PointSpec& spec = specs[index];
    if (std::ranges::none_of(spec.settings, may_differ) || spec.find("time_limit") != nullptr ||
        resolver.is_costly(spec) || !resolver.workload(spec).executed)
      continue;
    const Point point = resolver.resolve(spec);
    std::optional<std::string> key = suits(point) ? sharing_key(point) : std::nullopt;
    if (!key) continue;
    for (const Document& setting : spec.settings)
      *key += may_differ(setting) ? "" : setting.key + digest_of(setting);
    alike[*key].emplace_back(cached_bytes(point.machine), index);
  }
  std::vector<std::vector<std::size_t>> runs;
  for (auto& [key, points] : alike) {
    // The first leads, and its caches take longest to warm.
    std::ranges::stable_sort(points, std::greater(), &std::pair<std::uint64_t, std::size_t>::first);
    for (std::size_t first = 0; first + fewest_points <= points.size(); first += most_points) {
      std::vector<std::size_t>& run = runs.emplace_back();
      for (std::size_t at = first; at < std::min(first + most_points, points.size()); ++at)
        run.push_back(points[at].second);
    }
  }
  return runs;
}

/// A program that reads the clock may act on it. So the points that are fastest and slowest also
/// run by themselves, and the others keep their results only if it does the same there.
std::vector<std::optional<Result>> run_shared(const std::vector<Point>& points,
                                              bool is_output_wanted) {
  SharedRun run = run_apart(points, is_output_wanted);
  std::vector<std::optional<Result>> results(run.results.begin(), run.results.end());
  results.resize(points.size());
  if (run.results.size() < points.size() || !run.has_read_clock) return results;
  const auto [fastest, slowest] = std::ranges::minmax_element(run.results, {}, &Result::time_s);
  const Result& leader = run.results.front();
  bool is_same = true;
  for (const auto witness : {fastest, slowest}) {
    if (!is_same || std::abs(witness->time_s / leader.time_s - 1) < same_work) continue;
    const auto index = witness - run.results.begin();
    const SharedRun alone = run_apart({points[index]}, is_output_wanted);
    is_same = !alone.results.empty() && does_the_same(leader, alone.results.front());
  }
  for (std::optional<Result>& result : std::span(results).subspan(1)) {
    result->output.clear();
    if (!is_same) result.reset();
  }
  return results;
}

}  // namespace loopcast
