// Turns what a thread has counted into time, through the core and memory models.
#pragma once

#include <map>
#include <random>
#include <vector>

#include "models/core/core_model.hpp"
#include "models/memory/memory_model.hpp"
#include "sim/node/source.hpp"
#include "sim/node/statistics.hpp"
#include "sim/node/waivers.hpp"
#include "workloads/point.hpp"

namespace loopcast::node {

/// What a thread did between two pauses, with the machine to itself.
struct Segment {
  struct Share {
    int site = 0;
    double seconds = 0;
    double traffic = 0;  ///< Lines that left the private caches.
  };

  double seconds = 0;
  double occupied_s = 0, draws = 0;  ///< As in `cost::Needs`.
  double floats = 0;                 ///< Instructions on reals.
  std::vector<Share> shares;
  std::vector<std::uint64_t> counts;  ///< All its slots together, as simulated.
  /// For each share in turn, the misses in each cache up to its end, as simulated.
  std::vector<std::uint64_t> share_misses;
  double weight = 1;  ///< It is in the seconds, but not in the counts.
};

/// The node has one, and calls `read` at the end of each turn. It empties the thread's `Activity`,
/// prices each site that the turn touched, and adds counts and seconds to the statistics. It keeps
/// each site's last price, since the threads of a team mostly count alike.
class Meter {
 public:
  Meter(const Point& point, Source& source, const Roster& roster, const MemoryPort& port,
        Extrapolation& extrapolation, Statistics& stats, Waivers& waivers);

  /// Moves the thread's counts, and their time, into the statistics. The result lasts until the
  /// next call.
  const Segment& read(Thread& thread, Activity& activity);

 private:
  /// A site's last counts, and what they cost. The threads of a team mostly count alike.
  struct Costing {
    std::vector<std::uint64_t> work;    ///< The entries, and the runs of each part.
    std::vector<std::uint64_t> misses;  ///< The number and the counters of each slot that has any.
    cost::CoreTime core;
    double seconds = 0, occupied_s = 0;
    std::vector<double> by_cause;
  };

  /// The turns of one thread at one site that an estimate will stand for.
  struct SampledTurns {
    std::vector<std::uint64_t> work;
    std::map<int, std::vector<std::uint64_t>> misses;  ///< By slot.
    double seconds = 0;
  };

  void note_team();
  double slowdown(const Thread& thread);
  /// Leaves them in `misses_` too.
  double take_slots(const Site& site, Activity& activity);
  cost::CoreTime core_time(int site, std::span<const std::uint64_t> work);
  /// Of `work_` and `misses_`.
  const Costing& costing(int site);
  void add(SampledTurns& sampled, const Costing& turn) const;
  /// Misses overlap with work only within a turn, and an estimate sums many turns. This gives how
  /// much longer the turns took apart than they would together, and forgets them.
  double unevenness(int site, const Thread& thread);
  /// As it counts in the statistics.
  std::uint64_t weighted(std::uint64_t count) const;

  const Point& point_;
  Source& source_;
  const Roster& roster_;
  const MemoryPort& port_;
  Extrapolation& extrapolation_;
  Statistics& stats_;
  Waivers& waivers_;
  cost::MemoryModel memory_;
  int traffic_field_;
  int team_ = 1;                   ///< That which the costings are for.
  std::vector<Costing> costings_;  ///< By site.
  std::vector<std::uint64_t> work_, misses_;
  std::vector<std::uint64_t> untimed_;  ///< The part of the segment's counts that is not timed.
  std::map<std::pair<int, int>, SampledTurns> sampled_turns_;  ///< By thread and site.
  std::mt19937_64 noise_;
  Segment segment_;
};

}  // namespace loopcast::node
