#include "sim/distributed/replay.hpp"

#include <algorithm>

#include "sim/distributed/states.hpp"
#include "sim/engine/messages.hpp"

namespace loopcast::distributed {
namespace {

class Replay {
 public:
  Replay(const Stage& stage, engine::Fabric& fabric, const ReplayOptions& options)
      : stage_(stage),
        communication_(stage.spmd.communication),
        options_(options),
        timeline_(options.timeline),
        messages_(stage.network, fabric, stage.nodes, options.pairs),
        processes_(stage.nodes.size()),
        keeps_pairs_(communication_.ranks <= most_paired_ranks) {
    ledger_.ranks.resize(processes_.size());
    ledger_.nests.resize(communication_.nests + 1);
  }

  Ledger run() {
    for (int process = 0; process < std::ssize(processes_); ++process) {
      processes_[process].nest = communication_.nests;
      stage_.actions.add_transfers(process, true, processes_[process].actions);
    }
    messages_.run([this](int process) { resume(process); }, stage_.where);
    return std::move(ledger_);
  }

 private:
  struct Process {
    Actions actions;
    std::size_t action = 0, event = 0;
    Index repeats = -1;  ///< Left of the Repeat that is running.
    bool leaving = false;
    int nest = 0;
    std::vector<int> instances;  ///< By exchange: the one that it last started.
  };

  double& clock(int process) { return ledger_.ranks[process][Ledger::End]; }

  void spend(int process, Use use, double seconds) {
    if (seconds <= 0) return;
    const double begin_s = clock(process);
    clock(process) += seconds;
    ledger_.ranks[process][use] += seconds;
    if (process == communication_.ranks) return;
    ledger_.nests[processes_[process].nest][use] += seconds;
    if (timeline_ != nullptr && use != Startup) {
      timeline_->state(process, begin_s, clock(process), state_of(use), {});
    }
  }

  void add_pair(int nest, int array, int from, int to, double bytes, double wait_s) {
    auto& row = ledger_.pairs[{nest, array, from, to}];
    ++row[Ledger::PairMessages];
    row[Ledger::PairBytes] += bytes;
    row[Ledger::PairWait] += wait_s;
  }

  void send(int process, const Action& action) {
    spend(process, action.use, action.seconds);
    const double now_s = clock(process);
    spend(process, action.use, messages_.send(process, action.peer, action.bytes, now_s) - now_s);
    auto& nest = ledger_.nests[processes_[process].nest];
    const auto bytes = static_cast<double>(action.bytes);
    ++nest[Ledger::Messages + static_cast<int>(action.purpose)];
    nest[Ledger::Bytes + static_cast<int>(action.purpose)] += bytes;
    if (action.purpose != Data) return;
    ++ledger_.ranks[process][Ledger::SentMessages];
    ledger_.ranks[process][Ledger::SentBytes] += bytes;
  }

  void complete(int process, const Action& wait, const engine::Completion& done) {
    const double waited_s = std::max(done.ready_s - clock(process), 0.0);
    spend(process, wait.use == Communicate ? Wait : wait.use == In ? InWait : wait.use, waited_s);
    if (!done.received) return;
    const auto* parcel = static_cast<const Parcel*>(done.label);
    const double unpack_s =
        parcel != nullptr ? stage_.network.packing_s(parcel->pieces, parcel->bytes) : 0;
    spend(process, wait.use, done.overhead_s + unpack_s);
    if (timeline_ != nullptr && std::max(process, done.peer) < communication_.ranks) {
      timeline_->message(done.peer, process, done.sent_s, clock(process), done.bytes);
    }
    if (!keeps_pairs_) return;
    const int nest = processes_[process].nest;
    const auto bytes = static_cast<double>(done.bytes);
    if (wait.array >= 0) add_pair(nest, wait.array, done.peer, process, bytes, waited_s);
    if (parcel == nullptr) return;
    for (const auto& [array, part] : parcel->arrays) {
      const auto own = static_cast<double>(part);
      add_pair(nest, array, done.peer, process, own, waited_s * own / bytes);
    }
  }

  /// False if the process has to stop.
  bool act(int process, const Action& action) {
    switch (action.kind) {
      case Action::Kind::Spend:
        spend(process, action.use, action.seconds);
        break;
      case Action::Kind::Send:
        send(process, action);
        break;
      case Action::Kind::Receive:
        messages_.receive(process, action.peer, clock(process), action.parcel);
        break;
      case Action::Kind::Wait:
        if (!messages_.wait(process, completions_)) return false;
        for (const engine::Completion& done : completions_) complete(process, action, done);
    }
    return true;
  }

  void enter(int rank, int nest) {
    auto& row = ledger_.nests[nest];
    if (rank == 0) ++row[Ledger::Executions];
    for (const int instance : processes_[rank].instances) {
      if (instance < 0 || nest_of(instance) != nest) continue;
      const Pattern::Rank& own = stage_.actions.pattern(instance).ranks[rank];
      row[Ledger::RemoteReads] += static_cast<double>(own.remote_reads);
      row[Ledger::RemoteAssignments] += static_cast<double>(own.remote_assignments);
    }
    if (timeline_ != nullptr) timeline_->enter(rank, clock(rank), nest);
  }

  int nest_of(int instance) const {
    return communication_.exchanges[stage_.scripts.instances[instance].exchange].nest;
  }

  void take(int rank, const ScriptStep& event) {
    Process& own = processes_[rank];
    const bool exchanges =
        event.kind == ScriptStep::Kind::Start || event.kind == ScriptStep::Kind::Finish;
    own.nest = exchanges ? nest_of(event.what) : event.nest < 0 ? communication_.nests : event.nest;
    switch (event.kind) {
      case ScriptStep::Kind::Compute:
      case ScriptStep::Kind::Inspect:
        return spend(rank, event.kind == ScriptStep::Kind::Compute ? Compute : Collect,
                     event.seconds * stage_.slowdown);
      case ScriptStep::Kind::Enter:
        return enter(rank, event.nest);
      case ScriptStep::Kind::Leave:
        if (timeline_ != nullptr) timeline_->leave(rank, clock(rank), event.nest);
        return;
      case ScriptStep::Kind::Repeat:
        if (own.repeats < 0) {
          own.repeats =
              event.times - (event.what == options_.shortened_loop ? options_.left_out : 0);
        }
        if (own.repeats-- > 0) own.event -= event.other + 1;
        return;
      case ScriptStep::Kind::Start:
        own.instances.resize(communication_.exchanges.size(), -1);
        own.instances[stage_.scripts.instances[event.what].exchange] = event.what;
        break;
      case ScriptStep::Kind::Receive:
        ++ledger_.nests[own.nest][Ledger::RemoteReads];
        if (event.first) ++ledger_.nests[own.nest][Ledger::RemoteAssignments];
        break;
      default:
        break;
    }
    stage_.actions.add_event(rank, event, own.actions);
  }

  void resume(int process) {
    Process& own = processes_[process];
    const std::size_t events =
        process < communication_.ranks ? stage_.scripts.of(process).events.size() : 0;
    for (;;) {
      for (; own.action < own.actions.size(); ++own.action) {
        if (!act(process, own.actions[own.action])) return;
      }
      own.actions.clear();
      own.action = 0;
      if (own.event < events) {
        take(process, stage_.scripts.of(process).events[own.event++]);
      } else if (!std::exchange(own.leaving, true)) {
        own.nest = communication_.nests;
        stage_.actions.add_transfers(process, false, own.actions);
      } else {
        return;
      }
    }
  }

  const Stage& stage_;
  const distribution::Communication& communication_;
  const ReplayOptions& options_;
  Timeline* timeline_;
  engine::Messages messages_;
  std::vector<Process> processes_;
  const bool keeps_pairs_;
  Ledger ledger_;
  std::vector<engine::Completion> completions_;
};

}  // namespace

Ledger replay(const Stage& stage, engine::Fabric& fabric, const ReplayOptions& options) {
  return Replay(stage, fabric, options).run();
}

}  // namespace loopcast::distributed
