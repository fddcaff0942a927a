// Plays the ranks' scripts against each other over a network.
#pragma once

#include "sim/distributed/actions.hpp"
#include "sim/engine/fabric.hpp"

namespace loopcast::distributed {

/// Up to so many ranks, the traffic of each pair is kept.
inline constexpr int most_paired_ranks = 128;

struct Stage {
  const spmd::Spmd& spmd;
  const Scripts& scripts;
  cost::NetworkModel& network;
  ActionWriter& actions;
  std::vector<int> nodes;  ///< By rank, and then the host's.
  double slowdown = 1;     ///< Of all computation, where ranks take turns on cores.
  Location where;
};

struct ReplayOptions {
  int shortened_loop = -1;
  Index left_out = 0;  ///< Repetitions of that loop.
  Timeline* timeline = nullptr;
  engine::NodePairs* pairs = nullptr;  ///< Gets the nodes that talk.
};

Ledger replay(const Stage& stage, engine::Fabric& fabric, const ReplayOptions& options);

}  // namespace loopcast::distributed
