#include "sim/distributed/actions.hpp"

#include "models/distribution/collectives.hpp"

namespace loopcast::distributed {
namespace {

using distribution::Collective;
using ActionKind = Action::Kind;

Action spend(Use use, double seconds) { return {.use = use, .seconds = seconds}; }

}  // namespace

ActionWriter::ActionWriter(const distribution::Communication& communication, const Scripts& scripts,
                           const Machine& machine, const cost::NetworkModel& network)
    : communication_(communication),
      scripts_(scripts),
      machine_(machine),
      network_(network),
      patterns_(scripts.instances.size()) {}

const Pattern& ActionWriter::pattern(int instance) {
  std::optional<Pattern>& known = patterns_[instance];
  if (!known) known = find_pattern(communication_, scripts_, scripts_.instances[instance]);
  return *known;
}

void ActionWriter::add_collective(Collective collective, int rank, int root, std::uint64_t bytes,
                                  Purpose purpose, Actions& out) const {
  const Use use = purpose == Inspector ? Schedule : Communicate;
  for (const distribution::Round& round : rounds_of(communication_, collective, rank, root)) {
    if (round.from >= 0) out.push_back({ActionKind::Receive, use, purpose, round.from});
    if (round.to >= 0)
      out.push_back({ActionKind::Send, use, purpose, round.to, -1, bytes * round.blocks});
    out.push_back({ActionKind::Wait, use});
    if (round.combines && round.from >= 0) out.push_back(spend(use, network_.packing_s(2, bytes)));
  }
}

/// Ranks learn from an allgather of bitmaps who will ask things of them, and then the requests go.
void ActionWriter::add_scheduling(int rank, const Pattern::Rank& own, Actions& out) const {
  const LibraryCosts& costs = machine_.network.library;
  Index entries = own.collected;
  for (const Parcel& parcel : own.receives) entries += parcel.entries;
  for (const Parcel* parcel : own.sends) entries += parcel->entries;
  const double cycle_s = 1 / machine_.core.clock_hz;
  out.push_back(spend(Collect, static_cast<double>(own.collected) * costs.inspect * cycle_s));
  add_collective(Collective::AllGather, rank, 0, (communication_.ranks + 7) / 8, Inspector, out);
  for (const Parcel* parcel : own.sends)
    out.push_back({ActionKind::Receive, Schedule, Inspector, parcel->to});
  for (const Parcel& parcel : own.receives) {
    out.push_back({ActionKind::Send, Schedule, Inspector, parcel.from, -1,
                   parcel.request_words * sizeof(Index)});
  }
  out.push_back({ActionKind::Wait, Schedule});
  out.push_back(spend(Schedule, static_cast<double>(entries) * costs.schedule * cycle_s));
}

void ActionWriter::add_start(int rank, const ScriptStep& event, Actions& out) {
  const Pattern::Rank& own = pattern(event.what).ranks[rank];
  const bool compiled = communication_.exchanges[scripts_.instances[event.what].exchange].compiled;
  if (compiled && own.sends.empty() && own.receives.empty()) return;
  if (!compiled && event.other != 0) add_scheduling(rank, own, out);
  out.push_back(spend(Communicate, machine_.network.library.exchange / machine_.core.clock_hz));
  for (const Parcel& parcel : own.receives) {
    out.push_back({.kind = ActionKind::Receive, .peer = parcel.from, .parcel = &parcel});
  }
  for (const Parcel* parcel : own.sends) {
    out.push_back({ActionKind::Send, Communicate, Data, parcel->to, -1, parcel->bytes,
                   network_.packing_s(parcel->pieces, parcel->bytes), parcel});
  }
}

void ActionWriter::add_event(int rank, const ScriptStep& event, Actions& out) {
  const auto element_bytes = [&] {
    return static_cast<std::uint64_t>(communication_.arrays[event.what].element_bytes);
  };
  switch (event.kind) {
    case ScriptStep::Kind::Start:
      return add_start(rank, event, out);
    case ScriptStep::Kind::Finish:
      return out.push_back({ActionKind::Wait, Communicate});
    case ScriptStep::Kind::Send:
      out.push_back(
          {ActionKind::Send, Communicate, Data, event.other, event.what, element_bytes()});
      return out.push_back({ActionKind::Wait, Communicate});
    case ScriptStep::Kind::Receive:
      out.push_back({ActionKind::Receive, Communicate, Data, event.other});
      return out.push_back({.kind = ActionKind::Wait, .use = Communicate, .array = event.what});
    case ScriptStep::Kind::Broadcast:
      return add_collective(Collective::Broadcast, rank, event.other, element_bytes(), Broadcast,
                            out);
    case ScriptStep::Kind::Reduce: {
      const distribution::Reduction& reduction = communication_.reductions[event.what];
      return add_collective(Collective::AllReduce, rank, 0,
                            reduction.count * reduction.element_bytes, Reduction, out);
    }
    default:
      return;
  }
}

/// The host serves one rank after another, with one message for each array.
void ActionWriter::add_transfers(int process, bool inward, Actions& out) const {
  const bool is_host = process == communication_.ranks;
  const Use use = inward ? In : Out;
  if (inward) out.push_back(spend(Startup, machine_.network.startup_s));
  for (const distribution::ArrayShape& array : communication_.arrays) {
    if (!(inward ? array.from_host : array.to_host)) continue;
    for (int rank = is_host ? 0 : process; rank < (is_host ? communication_.ranks : process + 1);
         ++rank) {
      const auto bytes =
          static_cast<std::uint64_t>(array.layout.owned_count(rank) * array.element_bytes);
      if (bytes == 0) continue;
      out.push_back({is_host == inward ? ActionKind::Send : ActionKind::Receive, use, Host,
                     is_host ? rank : communication_.ranks, -1, bytes});
      out.push_back({ActionKind::Wait, use});
    }
  }
}

}  // namespace loopcast::distributed
