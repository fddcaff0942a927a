// Costs that a simulation can leave out, to show the most that removing them could gain.
#pragma once

#include <array>
#include <bitset>
#include <map>
#include <string_view>
#include <vector>

namespace loopcast {

enum class Cost {
  Allocation,
  Divides,
  FalseSharing,
  Locks,
  Mispredictions,
  PageFaults,
  Rand,
  ScalarCode,
  Scheduling,
  SerialWork,
  Strides,
  Subnormals,
};

/// As the setting `without` spells them.
inline constexpr std::array<std::string_view, 12> cost_names{
    "allocation", "divides",     "false-sharing", "locks",       "mispredictions", "page-faults",
    "rand",       "scalar-code", "scheduling",    "serial-work", "strides",        "subnormals"};

using Costs = std::bitset<cost_names.size()>;

struct Waived {
  Costs everywhere;
  std::map<int, Costs> in_loops;  ///< By the loop's id. It holds for all that runs inside.
  /// What the time of each rank's own work is multiplied by; empty for 1. In a rank's process, only
  /// its own is left.
  std::vector<double> paces;

  bool any() const { return everywhere.any() || !in_loops.empty(); }
};

}  // namespace loopcast
