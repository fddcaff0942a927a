// A simulated thread, and what it has counted.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "sim/node/extrapolation.hpp"

namespace loopcast::node {

inline constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

struct Group;

/// Each source of work adds whatever it takes to run one.
struct Thread {
  int number = 0;  ///< In the node.
  int core = 0;
  Group* group = nullptr;  ///< Its innermost team.
  int rank = 0;            ///< Its number in that team.
  /// A second of its time is 1 / `peers` seconds of the run's: the product of its teams' sizes.
  double peers = 1;
  std::uint64_t work = 0;  ///< Accesses, iterations and branches so far.
  SampleWeight sample;
};

/// What a thread has done since it was last timed.
struct Activity {
  std::vector<std::uint64_t> counters, slots, domain_bytes;
  std::vector<int> touched;      ///< Sites.
  std::vector<char> is_touched;  ///< By site.

  void touch(int site) {
    if (is_touched[site] != 0) return;
    is_touched[site] = 1;
    touched.push_back(site);
  }
};

}  // namespace loopcast::node
