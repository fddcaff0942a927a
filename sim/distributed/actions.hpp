// Spells out each event of a rank's script as time spent, sends, receives and waits.
#pragma once

#include <optional>

#include "models/network/network.hpp"
#include "sim/distributed/ledger.hpp"
#include "sim/distributed/patterns.hpp"

namespace loopcast::distributed {

struct Action {
  enum class Kind : std::uint8_t { Spend, Send, Receive, Wait };

  Kind kind = Kind::Spend;
  Use use = Compute;  ///< For Wait, that of the overheads; the waiting itself has its own.
  Purpose purpose = Data;
  int peer = 0;
  int array = -1;  ///< Of a single element.
  std::uint64_t bytes = 0;
  double seconds = 0;
  const Parcel* parcel = nullptr;
};
using Actions = std::vector<Action>;

class ActionWriter {
 public:
  ActionWriter(const distribution::Communication& communication, const Scripts& scripts,
               const Machine& machine, const cost::NetworkModel& network);

  const Pattern& pattern(int instance);
  void add_event(int rank, const ScriptStep& event, Actions& out);
  /// The transfers with the host, before or after the run. The host is process
  /// `communication.ranks`.
  void add_transfers(int process, bool inward, Actions& out) const;

 private:
  void add_collective(distribution::Collective collective, int rank, int root, std::uint64_t bytes,
                      Purpose purpose, Actions& out) const;
  void add_scheduling(int rank, const Pattern::Rank& own, Actions& out) const;
  void add_start(int rank, const ScriptStep& event, Actions& out);

  const distribution::Communication& communication_;
  const Scripts& scripts_;
  const Machine& machine_;
  const cost::NetworkModel& network_;
  std::vector<std::optional<Pattern>> patterns_;
};

}  // namespace loopcast::distributed
