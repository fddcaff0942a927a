// Turns what a thread has counted into time, through the core and memory models.
#pragma once

#include <map>
#include <optional>
#include <random>
#include <vector>

#include "models/cost/core_model.hpp"
#include "models/cost/memory_model.hpp"
#include "sim/exec/books.hpp"
#include "sim/exec/state.hpp"
#include "sim/point.hpp"

namespace loopcast::exec {

/// What a thread did between two pauses, with the machine to itself.
struct Segment {
  struct Share {
    int site = 0;
    double seconds = 0;
    double traffic = 0;  ///< Lines that left the private caches.
  };

  double seconds = 0;
  std::vector<Share> shares;
  std::vector<std::uint64_t> counts;  ///< All its slots together, as simulated.
  double weight = 1;                  ///< It is in the seconds, but not in the counts.
};

class Meter {
 public:
  Meter(const Point& point, State& state, Books& books);

  /// Moves the thread's counts, and their time, into the books. The result lasts until the next
  /// call.
  const Segment& read(Thread& thread);
  /// The source's accesses in one run of the part that has this counter.
  double accesses(int counter) const { return accesses_[counter]; }
  int lanes(int site) const { return cores_[site] ? cores_[site]->lanes() : 1; }

 private:
  /// A site's last counts, and what they cost. The threads of a team mostly count alike.
  struct Costing {
    std::vector<std::uint64_t> work;    ///< The entries, and the runs of each part.
    std::vector<std::uint64_t> misses;  ///< The number and the counters of each slot that has any.
    cost::CoreTime core;
    double seconds = 0;
    std::vector<double> by_cause;
  };

  /// The turns of one thread at one site that an estimate will stand for.
  struct Glimpse {
    std::vector<std::uint64_t> work;
    std::map<int, std::vector<std::uint64_t>> misses;  ///< By slot.
    double seconds = 0;
  };

  const cost::CoreModel& core(int site);
  double slowdown(const Thread& thread);
  /// Leaves them in `misses_` too.
  double take_slots(int site, Thread& thread);
  /// Of `work_` and `misses_`.
  const Costing& costing(int site, const Thread& thread);
  void add(Glimpse& glimpse, const Costing& turn) const;
  /// Misses overlap with work only within a turn, and an estimate sums many turns. This gives how
  /// much longer the turns took apart than they would together, and forgets them.
  double unevenness(int site, const Thread& thread);
  /// As it counts in the books.
  std::uint64_t booked(std::uint64_t count) const;

  const Point& point_;
  State& state_;
  Books& books_;
  cost::Compiler compiler_;
  std::vector<cost::OuterVector> outer_vectors_;
  std::vector<std::optional<cost::CoreModel>> cores_;  ///< By site.
  cost::MemoryModel memory_;
  int traffic_field_;
  std::vector<double> accesses_;
  std::vector<Costing> costings_;  ///< By site.
  std::vector<std::uint64_t> work_, misses_;
  std::map<std::pair<int, int>, Glimpse> glimpses_;  ///< By thread and site.
  std::mt19937_64 noise_;
  Segment segment_;
};

}  // namespace loopcast::exec
