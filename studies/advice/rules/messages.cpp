// The ranks of an MPI program wait for the slowest, for each other in turn, or for many short
// messages.
#include <fmt/core.h>

#include <algorithm>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {
namespace {

constexpr double least_message_share = 0.05;
/// A longer message costs more for its bytes than for being one.
constexpr double most_small_bytes = 1024;
constexpr double fewest_calls_to_pack = 100;
/// No time at all would be taken for a figure that is not given.
constexpr double next_to_nothing = 1e-6;

/// Null unless several ranks call MPI.
const DistributedResult* ranks_of(const Study& study) {
  const std::optional<DistributedResult>& ranks = study.result().distributed;
  return ranks && ranks->ranks > 1 && !ranks->calls.empty() ? &*ranks : nullptr;
}

const RankResult& busiest(const DistributedResult& run) {
  return *std::ranges::max_element(run.by_rank, {},
                                   [](const RankResult& rank) { return rank.times.compute_s; });
}

const CallResult& longest_wait(const DistributedResult& run) {
  return *std::ranges::max_element(run.calls, {},
                                   [](const CallResult& call) { return call.times.wait_s; });
}

Remedy at_paces(std::vector<double> paces, std::string text) {
  return {.text = std::move(text),
          .edit = [paces = std::move(paces)](Point& point) { point.settings.waived.paces = paces; },
          .is_bound = true};
}

void drop_latency(Point& point) {
  Network& network = point.machine.network;
  network.send_overhead_s *= next_to_nothing;
  network.receive_overhead_s *= next_to_nothing;
  for (Transport* way : {static_cast<Transport*>(&network), &network.node}) {
    way->latency_s *= next_to_nothing;
    way->hop_latency_s *= next_to_nothing;
  }
}

}  // namespace

Findings rank_imbalance(Study& study) {
  const DistributedResult* const run = ranks_of(study);
  if (run == nullptr || !study.point().settings.waived.paces.empty()) return {};
  const Result& result = study.result();
  const RankResult& slowest = busiest(*run);
  const double lost_s = slowest.times.compute_s - run->times.compute_s;
  if (lost_s < least_message_share * result.time_s) return {};
  std::vector<double> paces(run->ranks, 1);
  for (const RankResult& rank : run->by_rank)
    paces[rank.rank] =
        run->times.compute_s / std::max(rank.times.compute_s, next_to_nothing * result.time_s);
  const CallResult& call = longest_wait(*run);
  Finding finding{
      .places = {{call.file, call.line}},
      .evidence = fmt::format("rank {} computes for {} and the mean rank for {}, so the others "
                              "wait in {} for {} of the run",
                              slowest.rank, format_time(slowest.times.compute_s),
                              format_time(run->times.compute_s), call.function,
                              percent(call.times.wait_s, result.time_s)),
      .remedies = {at_paces(paces,
                            "give the ranks equal work: divide the data by their cost, or deal "
                            "small blocks round in turn")},
      .stake_s = lost_s};
  if (const LoopResult* loop = innermost_with(result, &LoopResult::useful_s)) {
    finding.evidence += fmt::format("; most of the work is in {}", loop->label);
    finding.places.push_back({loop->file, loop->line});
  }
  return {finding};
}

/// Without the waiting, all would compute at once, and the messages would take what they take
/// between ranks that have nothing else to do.
Findings late_partners(Study& study) {
  const DistributedResult* const run = ranks_of(study);
  if (run == nullptr) return {};
  const double time_s = study.result().time_s, longest_s = busiest(*run).times.compute_s;
  const double lost_s = run->times.wait_s - (longest_s - run->times.compute_s);
  if (lost_s < least_message_share * time_s) return {};
  const CallResult& call = longest_wait(*run);
  Remedy remedy =
      at_paces(std::vector(run->ranks, next_to_nothing),
               "send as soon as the data are ready, in smaller pieces if the ranks form a "
               "pipeline; post MPI_Irecv early, and compute before you wait");
  remedy.adds_s = longest_s;
  return {{.places = {{call.file, call.line}},
           .evidence = fmt::format(
               "ranks wait in {} for {} of the run, for partners that come late; even the "
               "busiest rank computes for only {} of it",
               call.function, percent(call.times.wait_s, time_s), percent(longest_s, time_s)),
           .remedies = {remedy},
           .stake_s = lost_s}};
}

Findings small_messages(Study& study) {
  const DistributedResult* const run = ranks_of(study);
  if (run == nullptr) return {};
  const CallResult* worst = nullptr;
  for (const CallResult& call : run->calls) {
    const auto messages = static_cast<double>(call.traffic.messages);
    if (messages >= fewest_calls_to_pack * run->ranks / 2 &&
        static_cast<double>(call.traffic.bytes) <= most_small_bytes * messages &&
        (worst == nullptr || call.traffic.messages > worst->traffic.messages))
      worst = &call;
  }
  const double time_s = study.result().time_s;
  if (worst == nullptr || run->times.communicate_s < 3 * least_message_share * time_s) return {};
  return {
      {.places = {{worst->file, worst->line}},
       .evidence = fmt::format(
           "{} sends {} messages of {} on average, and the ranks spend {} of the run in MPI",
           worst->function, format_count(static_cast<double>(worst->traffic.messages)),
           format_size(worst->traffic.bytes / worst->traffic.messages),
           percent(run->times.communicate_s, time_s)),
       .remedies =
           {{.text =
                 "pack them into fewer and longer messages, with a buffer or a derived datatype",
             .edit = drop_latency,
             .is_bound = true}},
       .bears_out =
           [](const Result& before, const Result& after) {
             return after.time_s < (1 - 2 * least_message_share) * before.time_s;
           },
       .stake_s = run->times.communicate_s}};
}

}  // namespace loopcast::advice
