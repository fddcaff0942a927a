// A communication schedule: which places go to each rank, and which are filled from each. It counts
// in elements, so it serves any type, and either end of a transfer may be in pieces.
#pragma once

#include <vector>

#include "models/distribution/inspector.hpp"

namespace loopcast::distribution {

/// One message.
struct Transfer {
  struct Part {
    int array = 0;
    std::vector<Piece> places;
  };

  int peer = 0;
  std::vector<Part> parts;
};

struct Schedule {
  std::vector<Transfer> sends, receives;
};

/// `wanted` is what `rank` asks of others, and `served` what they ask of it.
Schedule make_schedule(Inspector& inspector, int rank, const Requests& wanted,
                       const Requests& served);

}  // namespace loopcast::distribution
