// How long a site takes when every access hits the first cache.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/cost/causes.hpp"
#include "models/cost/instruction_cost.hpp"
#include "models/cost/outer_loops.hpp"

namespace loopcast::cost {

struct CoreTime {
  double busy_s = 0;  ///< Misses can overlap this.
  CauseId bound = Arithmetic;
  double start_s = 0;  ///< Entering and leaving the loop.
  double branch_s = 0;
  double instructions = 0, trips = 0;
  /// In a vectorized outer loop, so many iterations share a visit to a line or a page. There are
  /// still `least_visits`.
  double sharing = 1, least_visits = 0;
};

class CoreModel {
 public:
  /// `measured_s`, if given, stands for the estimate of one iteration.
  CoreModel(const Site& site, const Site* parent, const skeleton::Skeleton& skeleton,
            const Machine& machine, const Compiler& compiler, const OuterVector& outer,
            std::optional<double> measured_s);

  /// `counters` say how often the site and each of its parts ran.
  CoreTime time(const std::uint64_t* counters) const;
  int lanes() const { return lanes_ * outer_lanes_; }

 private:
  /// One trip round the loop, in scalar or in vector form.
  struct Trip {
    Usage usage;
    double chain_cycles = 0;  ///< What it adds to the longest chain of dependent instructions.
    double path_cycles = 0;   ///< The longest chain inside it.
  };

  Trip price(const LoopBody& body, const skeleton::Skeleton& skeleton, const Machine& machine,
             const Compiler& compiler, int lanes);
  double cycles_of(const Trip& trip) const;
  double waiting_cycles(const Trip& trip, double trips, double entries) const;

  const Site& site_;
  const Core& core_;
  std::optional<double> measured_s_;
  int lanes_ = 1, outer_lanes_ = 1;
  double visits_per_trip_ = 0;
  double unroll_ = 1;
  bool flattened_ = false;  ///< The compiler unrolls it completely.
  Trip scalar_, vector_;
  std::vector<Usage> parts_;  ///< The first is in `scalar_`.
  Usage hoisted_;
};

}  // namespace loopcast::cost
