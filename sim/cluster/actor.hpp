// The actor that stands for one rank in SMPI.
#pragma once

#include "sim/cluster/accounts.hpp"
#include "sim/cluster/polling.hpp"
#include "sim/cluster/processes.hpp"

namespace loopcast::cluster {

/// What all actors work with.
struct Stage {
  const Point& point;
  const Placement& placement;
  Processes& processes;
  cost::NetworkModel network;
  Accounts accounts;
  Polling polling;
  engine::smpi::Handles handles;
};

/// Thrown when all ranks wait, and some of them by polling.
struct EndlessPolling : std::exception {};

/// Stands for one rank inside SMPI, while the rank's code runs in a process of its own.
/// `cluster::simulate` makes one for each rank, and `World::run` calls each one's `run` once.
///
/// `run` repeats three steps. The rank's process runs ahead to its next MPI call, while simulated
/// time stands still. The actor then lets the time pass that this work was predicted to take. Last,
/// it makes the call in SMPI, and tells the process how long that took.
///
/// The actors outlive the simulation, so that the message about a deadlock can ask each one where
/// it was waiting.
class Actor final : public engine::smpi::Caller {
 public:
  Actor(Stage& stage, int rank);

  /// Returns when the rank has ended. Throws RankFailure if it has failed.
  Result run();

  bool has_ended() const { return has_ended_; }
  /// The call that it is in, or was in last; null before the first.
  const CallResult* call() const { return site_ < 0 ? nullptr : &stage_.accounts.call_at(site_); }
  const Location& where() const { return place_; }
  std::vector<engine::smpi::Calls::Partner> awaited() const { return calls_.awaited(); }
  bool is_in_collective() const { return role_ == engine::smpi::Role::Collective; }

  long near(long address) const override;
  long far(long address) const override;
  long invoke(long function, const engine::smpi::Words& words) override;
  long allocate(std::uint64_t bytes) override {
    return ask(executing::Port::Reply::Allocate, static_cast<long>(bytes));
  }
  void release(long address) override { ask(executing::Port::Reply::Release, address); }
  void note_send(int to, std::uint64_t bytes) override;
  void pause_probe() override { pause_poll(true); }

 private:
  void resume();
  void compute(double until_s);
  void make_call();
  engine::smpi::Calls::Outcome call_smpi();
  long ask(executing::Port::Reply reply, long value);
  void pause_poll(bool may_skip);

  Stage& stage_;
  int rank_;
  executing::Port& port_;
  engine::smpi::Calls calls_;
  int site_ = -1;
  engine::smpi::Role role_ = engine::smpi::Role::Local;
  Location place_;
  Polling::Streak streak_;
  bool has_ended_ = false;
};

/// Thrown with the result of a rank that has failed.
struct RankFailure : std::exception {
  explicit RankFailure(Result given) : result(std::move(given)) {}
  Result result;
};

}  // namespace loopcast::cluster
