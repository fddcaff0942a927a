#include "sim/distributed/profile.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace loopcast::distributed {
namespace {

std::uint64_t whole(double count) {
  return static_cast<std::uint64_t>(std::llround(std::max(count, 0.0)));
}

/// `row` has seconds by Use, summed over so many ranks.
RankTimes times_of(std::span<const double> row, int ranks) {
  return {(row[Collect] + row[Schedule]) / ranks, row[Schedule] / ranks,
          (row[Communicate] + row[Wait]) / ranks, row[Wait] / ranks, row[Compute] / ranks};
}

PhaseTimes phases_of(std::span<const double> row, int ranks) {
  const RankTimes times = times_of(row, ranks);
  return {row[Startup] / ranks, (row[In] + row[InWait]) / ranks, row[InWait] / ranks,
          times.inspect_s + times.communicate_s + times.compute_s, row[Out] / ranks};
}

Traffic traffic_of(std::span<const double> row, int purpose) {
  return {whole(row[Ledger::Messages + purpose]), whole(row[Ledger::Bytes + purpose])};
}

/// The nest's loop has counted its accesses to distributed arrays; the source says which share of
/// them are reads.
void count_local(const spmd::Spmd& spmd, const spmd::NestInfo& info, double executions,
                 const std::vector<LoopResult>& loops, NestResult& nest) {
  double reads = 0;
  double assignments = 0;
  for (const spmd::NestInfo::Tally& tally : info.tallies) {
    const auto loop = std::ranges::find(loops, tally.loop, &LoopResult::id);
    const double times = tally.loop < 0        ? executions
                         : loop != loops.end() ? static_cast<double>(loop->iterations)
                                               : 0;
    reads += tally.reads * times;
    assignments += tally.assignments * times;
  }
  const auto root = std::ranges::find(loops, info.loop, &LoopResult::id);
  if (root != loops.end() && reads + assignments > 0) {
    double accesses = 0;
    for (const ArrayResult& array : root->arrays) {
      if (std::ranges::count(spmd.layouts, array.name, &LayoutResult::array) == 0) continue;
      accesses += static_cast<double>(array.counts.accesses);
    }
    const double scale = accesses / (reads + assignments);
    reads *= scale;
    assignments *= scale;
  }
  nest.remote_assignments = std::min(nest.remote_assignments, whole(assignments));
  nest.local_reads = whole(reads - static_cast<double>(nest.remote_reads));
  nest.local_assignments = whole(assignments) - nest.remote_assignments;
}

void add_nests(const spmd::Spmd& spmd, const Ledger& ledger, const std::vector<LoopResult>& loops,
               DistributedResult& run) {
  for (std::size_t at = 0; at < spmd.nests.size(); ++at) {
    const spmd::NestInfo& info = spmd.nests[at];
    const auto& row = ledger.nests[at];
    NestResult nest{info.label,
                    info.line,
                    info.strategy,
                    times_of(row, run.ranks),
                    traffic_of(row, Data),
                    traffic_of(row, Broadcast),
                    traffic_of(row, Reduction)};
    nest.remote_reads = whole(row[Ledger::RemoteReads]);
    nest.remote_assignments = whole(row[Ledger::RemoteAssignments]);
    if (!loops.empty()) count_local(spmd, info, row[Ledger::Executions], loops, nest);
    run.nests.push_back(std::move(nest));
  }
  for (const auto& [key, row] : ledger.pairs) {
    const auto [nest, array, from, to] = key;
    run.nests.at(nest).pairs.push_back(
        {spmd.layouts[array].array,
         from,
         to,
         {whole(row[Ledger::PairMessages]), whole(row[Ledger::PairBytes])},
         row[Ledger::PairWait]});
  }
}

}  // namespace

std::vector<int> listed_ranks(int ranks) {
  constexpr int most_listed = 1024;
  std::vector<int> listed(std::min(ranks, most_listed));
  for (std::size_t at = 0; at < listed.size(); ++at)
    listed[at] = static_cast<int>(at * ranks / listed.size());
  return listed;
}

void add_profile(const spmd::Spmd& spmd, const Ledger& ledger, const std::vector<int>& nodes,
                 Result& result) {
  const int ranks = spmd.communication.ranks;
  std::array<double, Ledger::NestColumns> all{};
  for (const auto& row : ledger.nests) std::ranges::transform(all, row, all.begin(), std::plus());
  DistributedResult run{.ranks = ranks,
                        .times = times_of(all, ranks),
                        .phases = phases_of(all, ranks),
                        .traffic = traffic_of(all, Data),
                        .collectives = traffic_of(all, Broadcast),
                        .inspector = traffic_of(all, Inspector),
                        .host = traffic_of(all, Host),
                        .layouts = spmd.layouts};
  run.collectives.messages += traffic_of(all, Reduction).messages;
  run.collectives.bytes += traffic_of(all, Reduction).bytes;
  add_nests(spmd, ledger, result.loops, run);
  for (const int rank : listed_ranks(ranks)) {
    const auto& row = ledger.ranks[rank];
    run.by_rank.push_back({rank,
                           nodes[rank],
                           times_of(row, 1),
                           phases_of(row, 1),
                           {whole(row[Ledger::SentMessages]), whole(row[Ledger::SentBytes])}});
  }
  result.time_s = ledger.end_s();
  const PhaseTimes& phases = run.phases;
  const std::vector<Cause> causes{
      {"inspection", run.times.inspect_s},
      {"messages", run.times.communicate_s - run.times.wait_s},
      {"waiting for messages", run.times.wait_s},
      {"host transfers", phases.in_s + phases.out_s},
      {"start-up", phases.startup_s},
      {"rank imbalance",
       result.time_s - phases.startup_s - phases.in_s - phases.execute_s - phases.out_s}};
  result.causes.insert(result.causes.end(), causes.begin(), causes.end());
  result.distributed = std::move(run);
}

TimelineHeader timeline_header(const spmd::Spmd& spmd) {
  TimelineHeader header{.threads = spmd.communication.ranks, .ranks = true};
  for (const spmd::NestInfo& nest : spmd.nests) {
    header.scopes.push_back(
        {Scope::Kind::SerialLoop, nest.label, spmd.program.files[0].name, nest.line});
  }
  return header;
}

}  // namespace loopcast::distributed
