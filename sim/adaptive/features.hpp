// What thread allocation knows of a parallel region before it runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/policy/allocation.hpp"
#include "sim/point.hpp"

namespace loopcast::adaptive {

struct RegionFeatures {
  std::string label;
  /// None for a region that never runs, or whose team the source or the settings fix.
  std::optional<policy::Features> features;
};

/// By index in `find_regions`. Trip counts are read off the program, with each enclosing counter at
/// the middle of its range. Only where a bound comes from memory does a simulation count them.
std::vector<RegionFeatures> features_of(const Point& point);

}  // namespace loopcast::adaptive
