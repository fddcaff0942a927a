#include "sim/distributed/distributed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/distributed/node_shares.hpp"
#include "sim/distributed/profile.hpp"
#include "sim/distributed/replay.hpp"
#include "sim/distributed/sums.hpp"
#include "sim/read/survey.hpp"

namespace loopcast::distributed {
namespace {

// Up to both of these, each rank has its caches simulated.
constexpr int most_distinct_ranks = 16;
constexpr std::uint64_t most_distinct_accesses = 100'000'000;
// `contention=auto` shares every link up to both of these.
constexpr int most_shared_ranks = 256;
constexpr double most_shared_messages = 40'000;
/// SimGrid keeps a table of all pairs of nodes.
constexpr int most_shared_nodes = 8192;
/// With fewer events than this, all time steps are played.
constexpr double few_events = 20'000;
/// Time steps repeat once their length changes by less than this share.
constexpr double steady = 2e-3;

/// The loop over time whose repetitions hold the most events, and the fewest that any rank has.
struct Repetition {
  int loop = -1;
  Index times = 0;
  double events = 0;
};

Repetition longest_repetition(const Scripts& all) {
  std::map<int, Repetition> loops;
  std::map<int, std::vector<int>>
      counts;  // By loop and script. All must have passed over it alike.
  for (std::size_t at = 0; at < all.scripts.size(); ++at) {
    for (const ScriptStep& event : all.scripts[at].events) {
      if (event.kind != ScriptStep::Kind::Repeat) continue;
      Repetition& found =
          loops.try_emplace(event.what, Repetition{event.what, event.times}).first->second;
      found.times = std::min(found.times, event.times);
      found.events += static_cast<double>(event.times) * event.other * all.scripts[at].ranks;
      counts[event.what].resize(all.scripts.size());
      ++counts[event.what][at];
    }
  }
  Repetition longest;
  for (const auto& [loop, found] : loops) {
    const auto [fewest, most] = std::ranges::minmax(counts[loop]);
    if (fewest == most && found.events > longest.events) longest = found;
  }
  return longest.events > few_events ? longest : Repetition{};
}

/// Plays more and more time steps until further ones take equally long, and extrapolates.
Ledger play(const Stage& stage, engine::Fabric& fabric, const Repetition& repetition,
            std::vector<std::string>& notes) {
  const auto with = [&](Index times) {
    return replay(stage, fabric, {repetition.loop, repetition.times - times});
  };
  if (repetition.times < 8) return with(repetition.times);
  Ledger earlier = with(0);
  double last_step_s = -1;
  for (Index before = 0, times = 1; 2 * times < repetition.times;
       before = std::exchange(times, 2 * times)) {
    Ledger ledger = with(times);
    const auto more = static_cast<double>(times - before);
    const double step_s = (ledger.end_s() - earlier.end_s()) / more;
    if (std::abs(step_s - std::exchange(last_step_s, step_s)) <= steady * step_s) {
      ledger.extrapolate(earlier, static_cast<double>(repetition.times - times) / more);
      notes.push_back(fmt::format("the last {} time steps were taken to repeat those before them",
                                  repetition.times - times));
      return ledger;
    }
    earlier = std::move(ledger);
  }
  return with(repetition.times);
}

/// Settles `contention`. A trial without any tells how many messages there are, and between whom.
std::unique_ptr<engine::Fabric> choose_fabric(const Stage& stage, const Repetition& repetition,
                                              std::string& contention) {
  if (contention == "none") return engine::make_free_fabric();
  const bool asked = contention == "full";
  if (asked && stage.nodes[stage.nodes.size() - 2] >= most_shared_nodes) {
    throw Error(stage.where,
                fmt::format("contention=full takes at most {} nodes", most_shared_nodes),
                "use contention=sender");
  }
  if (asked || (contention == "auto" && stage.spmd.communication.ranks <= most_shared_ranks)) {
    engine::NodePairs pairs;
    const Ledger trial =
        replay(stage, *engine::make_free_fabric(),
               {repetition.loop, std::max<Index>(repetition.times - 4, 0), nullptr, &pairs});
    double messages = 0;
    for (const auto& nest : trial.nests) {
      for (int purpose = 0; purpose < PurposeCount; ++purpose)
        messages += nest[Ledger::Messages + purpose];
    }
    contention = "full";
    if (pairs.empty()) return engine::make_queued_fabric(stage.network, false);
    if (asked || messages <= most_shared_messages) {
      if (auto fabric = engine::make_shared_fabric(stage.network, pairs)) return fabric;
    }
  }
  if (contention != "queued") contention = "sender";
  return engine::make_queued_fabric(stage.network, contention == "queued");
}

Ledger play_traced(const Stage& stage, engine::Fabric& fabric, Timeline& timeline) {
  timeline.begin(timeline_header(stage.spmd));
  Ledger ledger = replay(stage, fabric, {.timeline = &timeline});
  timeline.end(ledger.end_s());
  return ledger;
}

/// The ranks' own work: counts are summed, and times are means.
Result merge_work(const Scripts& all, double slowdown) {
  const Result& first = all.scripts[0].work;
  Result result{.fidelity = first.fidelity, .levels = first.levels};
  for (const Script& script : all.scripts) {
    add_result(result, script.work, script.ranks,
               slowdown / static_cast<double>(all.of_rank.size()));
    for (const std::string& note : script.work.notes) {
      if (std::ranges::count(result.notes, note) == 0) result.notes.push_back(note);
    }
  }
  return result;
}

/// One row for each thread of each listed rank. Its inspector is no useful work.
void list_threads(const Scripts& all, const Result& mean, Result& result) {
  double useful_s = 0;
  for (const ThreadResult& thread : mean.threads) useful_s += thread.useful_s;
  if (mean.time_s > 0) {
    result.parallel_efficiency = useful_s / static_cast<double>(mean.threads.size()) / mean.time_s *
                                 result.distributed->times.compute_s / result.time_s;
  }
  result.threads.clear();
  for (const RankResult& rank : result.distributed->by_rank) {
    const Result& work = all.of(rank.rank).work;
    for (ThreadResult thread : work.threads) {
      thread.thread = static_cast<int>(result.threads.size());
      thread.useful_s *= work.time_s > 0 ? rank.times.compute_s / work.time_s : 0;
      thread.synchronization_s += rank.times.communicate_s + rank.times.inspect_s;
      thread.idle_s = std::max(
          result.time_s - thread.useful_s - thread.synchronization_s - thread.fork_join_s, 0.0);
      result.threads.push_back(std::move(thread));
    }
  }
}

}  // namespace

Result simulate(const Point& point, const Listeners& listeners) {
  Point node = point;
  const std::uint64_t accesses = survey(node);
  spmd::Spmd spmd = spmd::distribute(node, spmd::Target::Simulation);
  const ir::Program& program = node.workload.program = spmd.program;
  const Location where = program.locate(program.functions[program.entry].position);
  const Settings& settings = point.settings;
  const int ranks = settings.ranks.count;
  std::vector<std::string>& notes = spmd.notes;
  const int per_node = ranks_per_node(point, 1, where, notes);
  node.machine = with_parts_of_caches(point.machine, per_node, settings.threads);
  node.machine.memory.domain_bytes_per_s /=
      std::clamp(point.machine.memory.cores_per_domain / settings.threads, 1, per_node);
  const double slowdown = crowding(point, per_node, notes);

  const bool reuse = spmd.uniform &&
                     (ranks > most_distinct_ranks || accesses > most_distinct_accesses) &&
                     settings.fidelity != Fidelity::Reference;
  const Listeners progress{.progress = listeners.progress};
  const Scripts scripts = record_scripts(spmd, node, progress, reuse);
  if (std::ssize(scripts.scripts) < ranks) {
    notes.push_back(
        fmt::format("the caches of {} ranks were simulated; the others run the same loop bounds, "
                    "on shifted addresses",
                    scripts.scripts.size()));
  }
  cost::NetworkModel network(point.machine);
  ActionWriter actions(spmd.communication, scripts, point.machine, network);
  Stage stage{spmd, scripts, network, actions, {}, slowdown, where};
  for (int rank = 0; rank < ranks; ++rank) stage.nodes.push_back(rank / per_node);
  stage.nodes.push_back(cost::host_node);
  const Repetition repetition = longest_repetition(scripts);
  std::string contention = settings.ranks.contention;
  const auto fabric = choose_fabric(stage, repetition, contention);
  const Ledger ledger = listeners.timeline != nullptr
                            ? play_traced(stage, *fabric, *listeners.timeline)
                            : play(stage, *fabric, repetition, notes);

  Result result = merge_work(scripts, slowdown);
  const Result work = result;
  const std::size_t own_causes = result.causes.size();
  add_profile(spmd, ledger, stage.nodes, result);
  // The work's causes also cover the inspector's code, which has a cause of its own.
  for (std::size_t at = 0; at < own_causes; ++at) {
    result.causes[at].time_s *= result.distributed->times.compute_s / work.time_s;
  }
  list_threads(scripts, work, result);
  result.distributed->contention = contention;
  result.distributed->nodes = stage.nodes[ranks - 1] + 1;
  result.counts.accesses = accesses;
  result.notes.insert(result.notes.end(), notes.begin(), notes.end());
  sort_result(result);
  return result;
}

}  // namespace loopcast::distributed
