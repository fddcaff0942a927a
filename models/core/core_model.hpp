// How long a site takes when every access hits the first cache.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/core/causes.hpp"
#include "models/core/pipeline.hpp"
#include "models/core/usage.hpp"

namespace loopcast::cost {

struct CoreTime {
  double busy_s = 0;  ///< Misses can overlap this.
  CauseId bound = Arithmetic;
  /// The part of `busy_s` that the costliest branch adds, and the share of all iterations whose
  /// misses it can overlap.
  double uneven_s = 0, uneven_share = 1;
  double start_s = 0;  ///< Entering and leaving the loop.
  double branch_s = 0;
  double library_s = 0;
  double heap_s = 0, allocations = 0, frees = 0;  ///< The time is part of `library_s`.
  double divider_s = 0, mispredictions = 0;
  double units_s = 0;  ///< Of the busiest unit, in libraries too.
  double draws = 0;    ///< Calls of `rand`.
  double instructions = 0, floats = 0, trips = 0;
  /// In a vectorized outer loop, so many iterations share a visit to a line or a page. There are
  /// still `least_visits`.
  double sharing = 1, least_visits = 0;
};

/// All that the core knows of a site: a loop without the loops inside it, or code outside loops.
struct LoopCost {
  /// One trip round the loop, in scalar or in vector form.
  struct Trip {
    Usage usage;
    double chain_cycles = 0;  ///< What it adds to the longest chain of dependent instructions.
    double path_cycles = 0;   ///< The longest chain inside it.
    std::shared_ptr<Pipeline> pipeline;  ///< Only if the core has a `float_queue`.
  };

  /// Instructions that all run equally often.
  struct Part {
    Usage usage;              ///< That of the first part is in the trips.
    double chain_cycles = 0;  ///< What one run adds to the chain from trip to trip.
    /// For each branch that hangs on unknown data, the part that is its first arm.
    std::vector<int> uncertain_arms;
    double library_cycles = 0;  ///< In functions whose code is not seen. Nothing overlaps them.
    double draws = 0;  ///< Calls of `rand`, whose time without contention is in `library_cycles`.
    double allocations = 0, frees = 0,
           heap_cycles = 0;  ///< The cycles are in `library_cycles` too.
    double branches = 0;     ///< Conditional ones, but for the loop's own.

    bool mispredicted = false;  ///< It counts mispredicted branches, and has no instructions.

    void add_heap_calls(bool allocates, double calls, double cycles_each) {
      (allocates ? allocations : frees) += calls;
      heap_cycles += calls * cycles_each;
      library_cycles += calls * cycles_each;
    }
  };

  bool is_loop = false;
  bool shared_out = false;  ///< Each execution is a chunk, whose bounds must be found.
  bool innermost = true;
  bool flattened = false;        ///< The compiler unrolls it completely.
  bool exit_is_counted = false;  ///< Among the mispredicted branches, whenever it is one.
  int lanes = 1;                 ///< Iterations in a `vector` trip; 1 if there is none.
  int outer_lanes = 1;           ///< Iterations of a vectorized outer loop in each trip.
  int possible_lanes = 1;        ///< Of scalar code, if it were vectorized; 1 if not known.
  double unroll = 1;
  double visits_per_trip = 0;  ///< Lines that one vector covers.
  /// What a mispredicted branch waits for its condition, beyond the load that `branch_miss`
  /// includes.
  double condition_cycles = 0;
  Trip scalar, vector;
  Usage hoisted;                     ///< Once for each execution.
  std::vector<Part> parts;           ///< The first runs once an iteration.
  std::optional<double> measured_s;  ///< If given, it stands for the estimate of one iteration.
};

/// `runs` has the site's executions, and then how often each of its parts ran.
CoreTime core_time(const LoopCost& loop, const Core& core, std::span<const std::uint64_t> runs);

/// From one update of an element in memory to the next.
inline double update_cycles(const Core& core, bool is_real) {
  return core.store.latency_cycles + (is_real ? core.add : core.integer).latency_cycles;
}

/// For so many instructions of a standard library, whose code is full of branches and short chains.
double library_cycles(const Core& core, double instructions);

}  // namespace loopcast::cost
