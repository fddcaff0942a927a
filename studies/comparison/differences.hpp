// What else, besides the program, differs between two sets of results.
#pragma once

#include <string>
#include <vector>

#include "studies/comparison/point_match.hpp"

namespace loopcast::comparison {

/// A note on each thing that could explain a change in time, and on what cannot be compared.
std::vector<std::string> differences(const SavedRun& before, const SavedRun& after,
                                     const std::vector<PointPair>& pairs);

}  // namespace loopcast::comparison
