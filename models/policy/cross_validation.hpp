// How well thread allocation does on loops that it was not trained on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "models/policy/allocation.hpp"

namespace loopcast::policy {

/// The speed-up reached over the best possible. Where more threads would have gained, or where
/// they were taken, a choice that gains nothing counts as 0.
double efficiency(const Speedups& speedups, int threads);

struct Score {
  double efficiency = 0;  ///< The mean over the examples.
  double best = 0;        ///< How many got their best count.
  double good = 0;        ///< How many more had an efficiency over 80%.
};

// Each choice is scored at the nearest count that was measured for its example.

/// Every example gets the same count.
Score score_fixed(std::span<const Example> examples, int threads);
Score leave_one_out(std::span<const Example> examples, Method method);
/// Each example is judged by the examples of the other workloads.
Score leave_workload_out(std::span<const Example> examples, Method method);
/// Each is judged by `training` others, drawn at random; the mean of so many draws.
Score train_on_some(std::span<const Example> examples, Method method, std::size_t training,
                    int draws, std::uint64_t seed);

}  // namespace loopcast::policy
