// The same cores can run fewer ranks of more threads, or the other way round.
#include <fmt/core.h>

#include <algorithm>

#include "studies/advice/rules.hpp"

namespace loopcast::advice {

Findings rank_split(Study& study) {
  const Result& result = study.result();
  if (!result.distributed || result.distributed->calls.empty()) return {};
  const DistributedResult& run = *result.distributed;
  const int threads = study.threads(), cores = run.ranks * threads;
  const double in_mpi_s = run.times.communicate_s;
  const double in_teams_s = time_in(result.causes, {"serial", "fork/join", "barrier", "imbalance",
                                                    "coherence", "locks", "remote memory"});
  if (in_mpi_s + in_teams_s < 0.1 * result.time_s) return {};
  std::vector<int> more, fewer;
  for (int count = 1; count <= std::min(cores / run.nodes, study.point().machine.cores); ++count) {
    if (count != threads && cores / run.nodes % count == 0)
      (count > threads ? more : fewer).push_back(count);
  }
  if (std::ranges::none_of(result.loops, &LoopResult::parallel)) more.clear();
  if (in_mpi_s > in_teams_s) std::swap(more, fewer);
  std::ranges::copy(more, std::back_inserter(fewer));
  const CallResult& call = run.calls.front();
  Finding finding{
      .places = {{call.file, call.line}},
      .evidence = fmt::format(
          "{} ranks of {} thread{} spend {} of the run in MPI, and lose {} within their teams",
          run.ranks, threads, threads == 1 ? "" : "s", percent(in_mpi_s, result.time_s),
          percent(in_teams_s, result.time_s)),
      // A program whose size is given for each rank solves another problem on other ranks.
      .bears_out =
          [](const Result& before, const Result& after) {
            const auto work = [](const Result& each) {
              return each.flops > 0 ? each.flops : static_cast<double>(each.counts.accesses);
            };
            return work(after) > 0.75 * work(before);
          },
      .stake_s = std::max(in_mpi_s, in_teams_s)};
  for (const int count : fewer) {
    finding.remedies.push_back(
        {fmt::format("run {} rank{} of {} thread{} on the same cores", cores / count,
                     cores == count ? "" : "s", count, count == 1 ? "" : "s"),
         {fmt::format("ranks={}", cores / count), fmt::format("threads={}", count),
          fmt::format("ranks_per_node={}", cores / run.nodes / count)}});
  }
  return {finding};
}

}  // namespace loopcast::advice
