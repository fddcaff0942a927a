// Sorts the turns of each site into strata, whose misses can stand for each other.
#pragma once

#include <deque>
#include <vector>

#include "models/cache/homes.hpp"
#include "sim/node/sample.hpp"

namespace loopcast::node {

/// A stratum counts as seen once so much of it has been traced.
inline constexpr double seen_size = 1000;

/// The turns of one site, on one NUMA domain, in executions of about one length, with one mix of
/// its parts.
struct Stratum {
  int site = 0;
  std::size_t number = 0;
  Sample known;  ///< From measuring, with the weight on what came last.
  Sample fresh;  ///< From the present window.
  Sample rough;  ///< From warming, for want of better.
  std::vector<double> remainders;
  double traced = 0, estimated = 0;  ///< Sizes.
  /// The size that has been estimated since it was last measured, over its threads' peers.
  double unchecked = 0;
  double unseen = 0;  ///< What it has added to `unseen_size_`.
  double patience =
      1;  ///< Grows with each window that it asks for, since windows may keep missing it.
  double spread = 0;  ///< By what share of its time its last windows differed.
  int windows = 0, threads = 1;

  // Turns of one kind may still differ in how often they miss the first cache. Each such *regime*
  // has a stratum, and the first keeps the list.
  double miss_rate = -1;  ///< That of the turn which began it.
  std::vector<Stratum*> regimes;
  std::vector<Stratum*> regime_of;  ///< By thread, as its last traced turn showed.
};

/// It is shown each turn with `begin_turn`, and then tells the stratum of each site in that turn.
class Strata {
 public:
  Strata(const Machine& machine, const Source& source, const Roster& roster,
         const cost::Homes& homes)
      : machine_(machine), source_(source), roster_(roster), homes_(homes) {}

  /// A turn that was `cut_short` had too small a budget to show how long its loops are.
  void begin_turn(const Thread& thread, const Activity& activity, bool cut_short, bool traced);
  Stratum& stratum_of(int site, const Thread& thread);
  const Sample* rates_for(const Stratum& stratum) const;

  std::deque<Stratum>& all() { return strata_; }
  bool has_site(std::size_t site) const {
    return site < of_site_.size() && !of_site_[site].empty();
  }

 private:
  struct Kind {
    int domain = 0;
    int length = 0;                   ///< Of its executions, in bits.
    std::uint64_t outer_lengths = 0;  ///< A digit for each loop around it.
    std::uint64_t busy_parts = 0;     ///< A bit for each that makes many of its accesses.
    bool places_pages = false;        ///< Those are local, and later turns may find theirs remote.

    bool operator==(const Kind&) const = default;
  };

  /// The last few executions of a loop by one thread, which may span turns.
  struct Recent {
    double entries = 0, trips = 0;
    double length = 0;  ///< Of those before them; 0 if there were none.
    /// Trips since the last turn that entered the loop, and in each execution up to that turn.
    std::uint64_t open_trips = 0, last_trips = 0;
  };

  /// The last turn of a site.
  struct Turn {
    Kind kind;
    bool has_told = false;  ///< Any has been large enough to show its kind.
    Stratum* first = nullptr;
  };

  void note_lengths(const Thread& thread);
  void note_regimes(const Thread& thread);
  Kind kind_of(int site, const Thread& thread) const;
  Stratum& first_of(int site, const Kind& kind);

  const Machine& machine_;
  const Source& source_;
  const Roster& roster_;
  const cost::Homes& homes_;
  std::deque<Stratum> strata_;
  std::vector<std::vector<std::pair<Kind, Stratum*>>> of_site_;
  std::vector<int> lengths_;  ///< By site, as the last turn that could tell had it; or -1.
  std::vector<std::vector<Recent>> recent_;  ///< By thread and site.
  std::uint64_t placed_pages_ = 0;
  // Of the turn in hand.
  const Activity* activity_ = nullptr;
  bool cut_short_ = false;
  std::vector<Turn> turns_;  ///< By site.
};

}  // namespace loopcast::node
