#include "studies/advice/losses.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace loopcast::advice {

double memory_time(const Result& result, const std::vector<Cause>& all) {
  double time_s = time_in(all, {"memory latency", "memory bandwidth", "remote memory", "TLB"});
  for (std::size_t level = 1; level < result.levels.size(); ++level)
    time_s += time_in(all, {result.levels[level]});
  return time_s;
}

double core_time(const std::vector<Cause>& all) {
  return time_in(all, {"arithmetic", "dependences", "loads and stores", "loop overhead"});
}

double elapsed(const LoopResult& loop, double mean_s) {
  const double working_s = loop.time_s - time_in(loop.causes, {"serial"});
  return working_s > 0 ? std::min(mean_s / working_s, 1.0) * loop.time_s : 0;
}

std::string percent(double part, double whole) {
  return fmt::format("{:.0f}%", whole > 0 ? 100 * part / whole : 0);
}

std::vector<Location> places_of(const Loops& loops) {
  std::vector<Location> places;
  places.reserve(loops.size());
  for (const LoopResult* loop : loops) places.push_back({loop->file, loop->line});
  return places;
}

const LoopResult* loop_result(const Result& result, int id) {
  const auto found = std::find_if(result.loops.begin(), result.loops.end(),
                                  [&](const LoopResult& loop) { return loop.id == id; });
  return found == result.loops.end() ? nullptr : &*found;
}

Loops enclosing(const Result& result, const LoopResult& loop) {
  Loops chain;
  // In a recursion, a loop can have first run inside itself.
  for (const LoopResult* outer = &loop; outer != nullptr && std::ranges::count(chain, outer) == 0;
       outer = loop_result(result, outer->parent))
    chain.push_back(outer);
  return chain;
}

bool is_innermost(const Result& result, const LoopResult& loop) {
  return std::ranges::count(result.loops, loop.id, &LoopResult::parent) == 0;
}

const LoopResult* innermost_with(const Result& result, const Amount& amount) {
  double most = 0;
  for (const LoopResult& loop : result.loops) most = std::max(most, amount(loop));
  const LoopResult* found = nullptr;
  std::pair<std::size_t, double> best;
  for (const LoopResult& loop : result.loops) {
    if (2 * amount(loop) <= most) continue;
    const std::pair rank{enclosing(result, loop).size(), amount(loop)};
    if (rank <= best) continue;
    found = &loop;
    best = rank;
  }
  return found;
}

Loops losing_most(const Result& result, const Amount& lost_s, double share) {
  constexpr std::size_t most_loops = 3;
  std::vector<std::pair<double, const LoopResult*>> ranked;  // By what each loses itself.
  for (const LoopResult& loop : result.loops) {
    double own_s = lost_s(loop);
    for (const LoopResult& inner : result.loops)
      own_s -= own_s > 0 && inner.parent == loop.id ? lost_s(inner) : 0;
    if (own_s > 0) ranked.emplace_back(own_s, &loop);
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
  Loops loops;
  for (const auto& [own_s, loop] : ranked) {
    if (loops.size() == most_loops || 4 * own_s < ranked[0].first) break;
    const auto nests_with = [&, one = loop](const LoopResult* other) {
      return std::ranges::count(one->outer_loops, other->id) > 0 ||
             std::ranges::count(other->outer_loops, one->id) > 0;
    };
    if (std::ranges::none_of(loops, nests_with)) loops.push_back(loop);
  }
  return sum_over(loops, lost_s) >= share * result.time_s ? loops : Loops();
}

double sum_over(const Loops& loops, const Amount& amount) {
  double sum = 0;
  for (const LoopResult* loop : loops) sum += amount(*loop);
  return sum;
}

const std::string& main_cause(const LoopResult& loop) {
  return loop.causes.at(loop.causes[0].name == "serial" ? 1 : 0).name;
}

std::int64_t trip_count(const LoopResult& loop) {
  return static_cast<std::int64_t>(loop.iterations / std::max<std::uint64_t>(loop.executions, 1));
}

std::function<bool(const Result&, const Result&)> mostly_by_cutting(std::string_view cause) {
  return [cause](const Result& before, const Result& after) {
    return time_in(before.causes, {cause}) - time_in(after.causes, {cause}) >=
           (before.time_s - after.time_s) / 2;
  };
}

}  // namespace loopcast::advice
