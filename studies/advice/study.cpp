#include "studies/advice/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/quantity.hpp"
#include "common/text.hpp"
#include "studies/experiment/input.hpp"

namespace loopcast::advice {
namespace {

/// A loop is also tried alone if it has this share of what all the loops lose.
constexpr double least_share_alone = 0.25;

std::string key_of(const Remedy& remedy) {
  return join(remedy.sets, "\n") + (remedy.edit ? '\0' + remedy.text : "");
}

Remedy with_loop_setting(const Loops& loops, const char* key, const std::string& value,
                         const std::string& clause) {
  Remedy remedy{fmt::format("write {} on the loop{}", clause, loops.size() > 1 ? "s" : "")};
  for (const LoopResult* loop : loops)
    remedy.sets.push_back(fmt::format("loops.{}.{}={}", loop->label, key, value));
  return remedy;
}

}  // namespace

Study::Study(PointResult run, Backend backend, RunOptions options, std::size_t most_simulations)
    : run_(std::move(run)),
      backend_(std::move(backend)),
      options_(std::move(options)),
      most_simulations_(most_simulations),
      point_(options_.resolver->resolve(spec())) {
  results_[""] = result();
  options_.tolerant = true;
  options_.describe = false;
}

int Study::line_bytes() const {
  return point_.machine.caches.empty() ? 64 : point_.machine.caches.back().line_bytes;
}

const dependence::LoopReport* Study::verdict(int loop) {
  if (!verdicts_) verdicts_ = dependence::analyze_loops(point_.workload);
  const auto found = std::find_if(verdicts_->begin(), verdicts_->end(),
                                  [&](const auto& report) { return report.loop == loop; });
  return found == verdicts_->end() ? nullptr : &*found;
}

std::vector<Result> Study::simulate(const std::vector<Remedy>& remedies) {
  std::vector<const Remedy*> untried;
  std::vector<PointSpec> specs;
  std::set<std::string> keys;
  for (const Remedy& remedy : remedies) {
    if (simulations() + untried.size() >= most_simulations_ || options_.deadline.has_passed())
      break;
    if (has_simulated(remedy) || !keys.insert(key_of(remedy)).second) continue;
    untried.push_back(&remedy);
    specs.push_back(spec());
    for (const std::string& text : remedy.sets) specs.back().assign(parse_set(text));
  }
  RunOptions options = options_;
  options.edit = [&](std::size_t index, Point& point) {
    if (untried[index]->edit) untried[index]->edit(point);
  };
  for (PointResult& point : run_points(specs, backend_, options)) {
    results_[key_of(*untried[point.index])] = std::move(point.result);
  }
  std::vector<Result> results;
  results.reserve(remedies.size());
  for (const Remedy& remedy : remedies)
    results.push_back(has_simulated(remedy) ? results_.at(key_of(remedy)) : Result{.ok = false});
  return results;
}

bool Study::has_simulated(const Remedy& remedy) const { return results_.contains(key_of(remedy)); }

std::vector<Loops> Study::losing(Causes causes, double share) const {
  Loops all;
  double lost_s = 0;
  for (const LoopResult& loop : result().loops) {
    const double time_s = time_in(loop.causes, causes);
    if (threads() == 1 || !loop.parallel || time_s < share * loop.time_s ||
        time_s < least_gain / 10 * result().time_s)
      continue;
    all.push_back(&loop);
    lost_s += time_s;
  }
  if (lost_s < least_gain * result().time_s) return {};
  std::stable_sort(all.begin(), all.end(), [&](auto* a, auto* b) {
    return time_in(a->causes, causes) > time_in(b->causes, causes);
  });
  std::vector<Loops> groups;
  for (const LoopResult* loop : all) {
    const double own_s = time_in(loop->causes, causes);
    if (own_s >= least_gain * result().time_s && own_s >= least_share_alone * lost_s)
      groups.push_back({loop});
  }
  if (all.size() > 1) groups.push_back(all);
  return groups;
}

std::string Study::loss_in_words(const std::string& what, const Loops& loops, Causes causes) const {
  double lost_s = 0, time_s = 0;
  for (const LoopResult* loop : loops) {
    lost_s += time_in(loop->causes, causes);
    time_s += loop->time_s;
  }
  return fmt::format("{} takes {} of the {} {} on {} threads", what, percent(lost_s, time_s),
                     loops.size() > 1 ? fmt::format("{} loops'", loops.size()) : "loop's",
                     format_time(time_s), threads());
}

double memory_time(const Result& result, const std::vector<Cause>& all) {
  double time_s = time_in(all, {"memory latency", "memory bandwidth", "remote memory", "TLB"});
  for (std::size_t level = 1; level < result.levels.size(); ++level)
    time_s += time_in(all, {result.levels[level]});
  return time_s;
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

const LoopResult* innermost_with(const Result& result,
                                 const std::function<double(const LoopResult&)>& amount) {
  double most = 0;
  for (const LoopResult& loop : result.loops) most = std::max(most, amount(loop));
  const LoopResult* found = nullptr;
  std::pair<int, double> best;
  for (const LoopResult& loop : result.loops) {
    std::pair<int, double> rank{0, amount(loop)};
    for (const LoopResult* outer = &loop; outer != nullptr;
         outer = loop_result(result, outer->parent))
      ++rank.first;
    if (2 * rank.second > most && rank > best) {
      found = &loop;
      best = rank;
    }
  }
  return found;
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

Remedy with_schedule(const Loops& loops, const std::string& schedule) {
  return with_loop_setting(loops, "schedule", schedule,
                           "schedule(" + join(split(schedule, ','), ", ") + ")");
}

std::vector<Remedy> with_fewer_threads(const Loops& loops, int threads) {
  std::vector<Remedy> remedies;
  for (int count = 1; count <= threads / 2; count *= threads > 16 ? 4 : 2) {
    remedies.push_back(with_loop_setting(loops, "threads", std::to_string(count),
                                         fmt::format("num_threads({})", count)));
  }
  if (!remedies.empty()) {
    remedies[0].text =
        fmt::format("run the loop{} serially: drop the `omp parallel`, or write num_threads(1)",
                    loops.size() > 1 ? "s" : "");
  }
  if (threads > 16) {
    remedies.push_back(with_loop_setting(loops, "threads", std::to_string(threads / 2),
                                         fmt::format("num_threads({})", threads / 2)));
  }
  return remedies;
}

}  // namespace loopcast::advice
