// Order statistics for comparing predictions with measurements.
#pragma once

#include <optional>
#include <vector>

namespace loopcast {

/// Linear between neighbouring values, of which there must be at least one. 0.5 is the median.
double quantile(std::vector<double> values, double share);

/// One of the values: the least of up to four, the second of up to eight, and so on. Interference
/// only ever adds time, so this estimates an undisturbed run; unlike a minimum, it ignores a freak.
double lower_quartile(std::vector<double> values);

/// Spearman's coefficient, with tied values sharing their mean rank. There is none for fewer than
/// two pairs, or if either side is constant.
std::optional<double> rank_correlation(const std::vector<double>& a, const std::vector<double>& b);

}  // namespace loopcast
