// The messages of an exchange among all ranks, from the library's own index sets.
#pragma once

#include <span>

#include "sim/distributed/script.hpp"

namespace loopcast::distributed {

struct Parcel {
  int from = 0, to = 0;
  std::uint64_t bytes = 0;
  Index pieces = 0;         ///< Stretches of memory that are copied one by one.
  Index entries = 0;        ///< Of the index sets that ask for it.
  Index request_words = 0;  ///< In the message that carries those.
  std::vector<std::pair<int, std::uint64_t>> arrays;  ///< Each with its bytes.
};

struct Pattern {
  struct Rank {
    std::vector<Parcel> receives;
    std::vector<const Parcel*> sends;
    Index collected = 0, remote_reads = 0, remote_assignments = 0;
  };

  std::vector<Rank> ranks;
};

Pattern find_pattern(const distribution::Communication& communication, const Scripts& scripts,
                     const Instance& instance);

}  // namespace loopcast::distributed
