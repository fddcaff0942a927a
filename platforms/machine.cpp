#include "platforms/machine.hpp"

#include <algorithm>

namespace loopcast {

double ThreadCurve::at(int threads) const {
  if (points.empty()) return 0;
  if (points.size() == 1 || threads <= points.front().first) return points.front().second;
  std::size_t upper = 1;
  while (upper + 1 < points.size() && points[upper].first < threads) ++upper;
  const auto [low_threads, low_s] = points[upper - 1];
  const auto [high_threads, high_s] = points[upper];
  const double time_s =
      low_s + (high_s - low_s) * (threads - low_threads) / (high_threads - low_threads);
  // A last step down is noise in a measurement, and must not lead to zero.
  return threads > high_threads ? std::max(time_s, high_s) : time_s;
}

}  // namespace loopcast
