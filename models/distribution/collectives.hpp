// Collective operations as the messages that each rank sends and receives, for any number of ranks.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "models/distribution/communication.hpp"

namespace loopcast::distribution {

/// A send and a receive that go on together; the next round waits for both. An allgather's buffer
/// has one block for each rank, and a row of blocks may wrap round its end. Others have one block.
struct Round {
  int to = -1, from = -1;  ///< -1 for none.
  bool combines = false;   ///< What arrives is combined with the buffer, not stored over it.
  int first_sent = 0, first_received = 0, blocks = 1;
};

struct Algorithm {
  std::string_view name;
  /// With the root at rank 0.
  std::vector<Round> (*rounds)(int rank, int ranks);
};

/// The default comes first.
std::span<const Algorithm> algorithms_of(Collective collective);

std::vector<Round> rounds_of(const Communication& communication, Collective collective, int rank,
                             int root = 0);

}  // namespace loopcast::distribution
