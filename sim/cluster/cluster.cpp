#include "sim/cluster/cluster.hpp"

#include <fmt/format.h>

#include "models/memory/sharing.hpp"
#include "sim/cluster/failures.hpp"
#include "sim/cluster/totals.hpp"
#include "sim/execute/deferred_timeline.hpp"

namespace loopcast::cluster {
namespace {

using engine::smpi::World;

/// `contention=auto` has the solver share the links up to so many ranks.
constexpr int most_shared_ranks = 64;
/// For that, all routes are found beforehand.
constexpr int most_shared_nodes = 1024;
/// A poll that finds nothing takes so much of a message's latency inside a node.
constexpr double poll_share = 0.1;

std::string contention_for(const Point& point, const Placement& placement) {
  const std::string& asked = point.settings.ranks.contention;
  if (asked == "full" && placement.nodes.back() >= most_shared_nodes)
    throw Error({},
                fmt::format("for a program that calls MPI, contention=full takes at most {} nodes",
                            most_shared_nodes),
                "use contention=queued");
  return asked != "auto"                                   ? asked
         : point.settings.ranks.count <= most_shared_ranks ? "full"
                                                           : "queued";
}

Result failed(const World::Ending& ending, const std::deque<Actor>& actors) {
  try {
    if (ending.thrown) std::rethrow_exception(ending.thrown);
    throw ending.kind == World::Ending::Kind::Deadlock ? deadlock_of(actors)
                                                       : fault_of(ending, actors);
  } catch (const RankFailure& failure) {
    return failure.result;
  } catch (const EndlessPolling&) {
    return {.ok = false, .failure = one_line(deadlock_of(actors))};
  } catch (const Error& error) {
    return {.ok = false, .failure = one_line(error)};
  }
}

Result run(const Point& point, const Listeners& listeners, executing::Overlay& files,
           executing::Streams& streams) {
  std::vector<std::string> notes;
  const int ranks = point.settings.ranks.count;
  const Placement placement = place_ranks(point, notes);
  const std::string contention = contention_for(point, placement);
  Processes processes(point, placement, listeners, files, streams);
  std::optional<executing::DeferredTimeline> timeline;
  if (listeners.timeline != nullptr) timeline.emplace(*listeners.timeline);
  Stage stage{point,
              placement,
              processes,
              cost::NetworkModel(point.machine),
              Accounts(ranks, timeline ? &*timeline : nullptr),
              Polling(poll_share * point.machine.network.node.latency_s)};
  std::deque<Actor> actors;
  for (int rank = 0; rank < ranks; ++rank) actors.emplace_back(stage, rank);

  const cost::Homes homes(point.machine, false);
  const cost::Resources resources(point.machine, homes);
  const World::Setup setup{
      .machine = &point.machine,
      .network = &stage.network,
      .nodes = placement.nodes,
      .memories = static_cast<int>(placement.sharers.size()),
      .delivered = [&](double demand) { return resources.delivered(0, demand); },
      .contention = contention,
      .algorithms = point.settings.ranks.algorithms,
      .dummy = processes.dummy(),
      .on_message =
          [&](const engine::smpi::Flight& flight) {
            stage.accounts.fly(flight, World::now());
            stage.polling.note_progress(flight.arrival_s);
            processes.check_limits(actors[flight.from].where());
          }};
  Totals totals(ranks);
  const World::Ending ending =
      World::run(setup, [&](int rank) { totals.add(rank, actors[rank].run()); });
  if (ending.kind != World::Ending::Kind::Finished) return failed(ending, actors);

  Result result = std::move(totals).result();
  result.distributed = stage.accounts.summary(placement.nodes);
  result.distributed->contention = contention;
  result.notes.insert(result.notes.end(), notes.begin(), notes.end());
  if (timeline) timeline->replay(stage.accounts.timeline_header(), World::now());
  return result;
}

}  // namespace

Result simulate(const Point& point, const Listeners& listeners) {
  return executing::with_files(point, listeners,
                               [&](executing::Overlay& files, executing::Streams& streams) {
                                 return run(point, listeners, files, streams);
                               });
}

}  // namespace loopcast::cluster
