// Finds each point's rows in a file of measurements.
#pragma once

#include "validation/compare/comparison.hpp"
#include "validation/compare/measured_file.hpp"

namespace loopcast {

/// A row belongs to the points that agree with it in `case` and in every column that names one of
/// their settings. Throws Error if no row has a point, or if a point has rows that are not repeats.
Comparison compare_with_file(const Experiment& experiment, std::vector<PointResult> points,
                             const MeasuredFile& file);

}  // namespace loopcast
