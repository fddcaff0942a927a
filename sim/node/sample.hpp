// What a site did in the turns that were traced, from which its other turns are estimated.
#pragma once

#include <vector>

#include "models/memory/memory_model.hpp"
#include "sim/node/memory_port.hpp"
#include "sim/node/source.hpp"
#include "sim/node/thread.hpp"

namespace loopcast::node {

/// What a site has counted in the present turn, whether traced or not.
struct Amount {
  double accesses = 0;
  double branches = 0;  ///< Those that a predictor has to foretell.

  double size() const { return accesses + branches; }
};

Amount amount_of(const Site& site, const Activity& activity);

struct Sample {
  Amount amount;
  std::vector<double> runs;          ///< Its executions, and the runs of each part.
  std::vector<double> counts;        ///< Those of each of the site's slots in turn.
  std::vector<double> domain_bytes;  ///< As in `cost::Tally`.

  /// Takes in the present turn. The site had `share` of its traffic to memory.
  void add_turn(const Site& own, const Activity& activity, const Amount& turn, double share,
                int width);
  void add(const Sample& other, double weight);
  /// Adds to the present turn the misses and mispredictions that this amount would have had here.
  /// `remainders` carry fractions from turn to turn.
  void estimate(const Site& own, Activity& activity, const Amount& turn, int width,
                std::vector<double>& remainders) const;
};

/// Work that was estimated before its own rates were known.
struct Debt {
  Amount amount;
  std::vector<double> given;  ///< As `Sample::counts`: what it has had so far.

  /// `borrowed` is null if the turn got no misses at all.
  void add(const Amount& turn, const Sample* borrowed);
  /// Corrects the present turn of the site by what `rates` would have given. False if that turn has
  /// too few misses to take back all that is due.
  bool repay(const Sample& rates, const Site& own, Activity& activity, int width);
};

/// Compares samples by what their misses would cost.
class Appraiser {
 public:
  Appraiser(const Machine& machine, Source& source)
      : machine_(machine), source_(source), memory_(machine) {}

  /// Seconds for each unit of `work`'s size, with the rates of misses that `rates` has, while so
  /// many threads share the memory.
  double unit_s(int site, const Sample& work, const Sample& rates, int threads);

 private:
  const Machine& machine_;
  Source& source_;
  cost::MemoryModel memory_;
};

}  // namespace loopcast::node
