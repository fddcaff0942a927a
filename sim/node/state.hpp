// The threads of a node, and what all of its parts know of them.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "models/cache/memory_system.hpp"

namespace loopcast::node {

inline constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

/// What is being simulated counts for nothing while a sampler makes its estimate.
struct SampleWeight {
  double weight = 1;
  bool places_only = false;  ///< It passes by the caches, and only touches its pages.
  /// The present turn's counts hold an estimate, or work that only placed pages.
  bool is_made_up = false;
};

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

/// The counters in one slot.
inline int slot_width(const Machine& machine) {
  return cost::field_of(static_cast<int>(machine.caches.size()), cost::Misses);
}

struct State {
  std::vector<Thread*> roster;  ///< By number. The source owns them.
  int team = 1;                 ///< Only the first so many threads may be running.
  bool alone = true;            ///< No other thread could run.
  int slot_width = 0;
  cost::MemorySystem* memory = nullptr;
  /// Grows when something happens that rules out skipping to a later iteration.
  std::uint64_t events = 0;
  SampleWeight sample;  ///< For all threads. It applies only in the statistics.
};

}  // namespace loopcast::node
