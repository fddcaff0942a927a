#include "studies/advice/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"

namespace loopcast::advice {
namespace {

Remedy with_loop_setting(const Loops& loops, const char* key, const std::string& value,
                         const std::string& text) {
  Remedy remedy{text + (loops.size() > 1 ? "s" : "")};
  for (const LoopResult* loop : loops)
    remedy.sets.push_back(fmt::format("loops.{}.{}={}", loop->label, key, value));
  return remedy;
}

}  // namespace

Remedy with_schedule(const Loops& loops, const std::string& schedule) {
  return with_loop_setting(loops, "schedule", schedule,
                           "write schedule(" + join(split(schedule, ','), ", ") + ") on the loop");
}

std::vector<Remedy> with_fewer_threads(const Loops& loops, int threads) {
  std::int64_t most = 1;
  for (const LoopResult* loop : loops) most = std::max(most, trip_count(*loop));
  std::vector<int> counts;
  for (int count = 1; count < threads / 2; count *= threads > 16 ? 4 : 2) counts.push_back(count);
  if (threads > 1) counts.push_back(threads / 2);
  std::vector<Remedy> remedies;
  for (const int count : counts) {
    if (count > most) break;
    remedies.push_back(with_loop_setting(
        loops, "threads", std::to_string(count),
        fmt::format("write num_threads({}) on the `omp parallel` of the loop", count)));
  }
  if (!remedies.empty()) {
    remedies[0].text =
        fmt::format("run the loop{} serially: drop the `omp parallel`, or write num_threads(1)",
                    loops.size() > 1 ? "s" : "");
  }
  return remedies;
}

Remedy leaving_out(std::initializer_list<Cost> costs, const Loops& loops, std::string text) {
  std::vector<std::string_view> names;
  for (const Cost cost : costs) names.push_back(cost_names.at(static_cast<std::size_t>(cost)));
  const std::string set =
      "without=" + (names.size() > 1 ? '[' + join(names, ",") + ']' : std::string(names[0]));
  Remedy remedy{.text = std::move(text), .is_bound = true};
  for (const LoopResult* loop : loops)
    remedy.sets.push_back(fmt::format("loops.{}.{}", loop->label, set));
  if (loops.empty()) remedy.sets = {set};
  return remedy;
}

}  // namespace loopcast::advice
