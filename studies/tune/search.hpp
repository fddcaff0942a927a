// Finds the fastest of many points by running few of them.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace loopcast::tune {

struct Space {
  /// By axis and level: where the level lies from 0 to 1, or NaN if it is in no order.
  std::vector<std::vector<double>> positions;
  std::vector<std::vector<int>> points;  ///< A level for each axis.
};

/// The times of the points with these indices; infinite for one that fails. The search ends if
/// there are fewer times than indices.
using Evaluate = std::function<std::vector<double>(const std::vector<std::size_t>& indices)>;

/// Evaluates point 0 and a spread-out sample, and then those from which a Gaussian process expects
/// the most improvement: `budget` points in all, none twice. The seed decides everything. If the
/// budget covers the space, all points are evaluated at once, unless the search `may_stop` early.
void search(const Space& space, std::size_t budget, std::uint64_t seed, const Evaluate& evaluate,
            bool may_stop = false);

}  // namespace loopcast::tune
