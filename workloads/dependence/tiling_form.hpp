// What tiling does with the statements between the loops of a nest.
#pragma once

#include <set>
#include <vector>

namespace loopcast::dependence {

/// Unless this says otherwise, they move to nests of their own, before and after the tiled one.
struct TilingForm {
  /// By loop but the last: the statements before the next loop are run again for every tile.
  std::vector<bool> repeats;
  /// The statements after an inner loop stay in the nest. They run in the tile that would hold the
  /// iteration after that loop's last, and likewise for the loops inside it. These must step by 1.
  bool sinks = false;
  /// Whether scalars may be kept in memory across the tiles of the innermost loop.
  bool may_carry = false;
  std::set<int> carried;  ///< The variables that must be, as the analysis finds them.
};

}  // namespace loopcast::dependence
