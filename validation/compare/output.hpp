// A comparison in each output format.
#pragma once

#include <string>

#include "validation/compare/comparison.hpp"

namespace loopcast {

/// CSV holds only the points; `comparison_summary` has the rest.
std::string render_comparison(const Experiment& experiment, const Comparison& comparison,
                              Format format);

/// The loops that add most to the error, the errors, and how the predicted best settings ran.
std::string comparison_summary(const Experiment& experiment, const Comparison& comparison);

/// The measured times alone, as `measured:` reads them.
std::string measurements_csv(const Experiment& experiment, const Comparison& comparison);

/// `label_table`, less the columns that the names of the cases make needless.
Table short_labels(const Experiment& experiment, const std::vector<PointResult>& points);

}  // namespace loopcast
