// What the schedules whose threads draw from one shared range have in common.
#pragma once

#include <algorithm>
#include <cmath>

#include "models/policy/schedule.hpp"

namespace loopcast::policy {

inline std::int64_t divide_up(std::int64_t a, std::int64_t b) {
  return a / b + (a % b > 0 ? 1 : 0);
}

/// The iterations that are not yet dealt. The user's chunk is a lower limit on every size.
class Remaining {
 public:
  explicit Remaining(std::int64_t chunk) : least_(std::max<std::int64_t>(chunk, 1)) {}

  void reset(std::int64_t iterations) {
    next_ = 0;
    end_ = std::max<std::int64_t>(iterations, 0);
  }
  std::int64_t count() const { return end_ - next_; }
  std::int64_t least() const { return least_; }

  Chunk take(std::int64_t size) {
    const std::int64_t first = next_;
    next_ += std::min(std::max(size, least_), count());
    return {first, next_};
  }
  /// Rounds up, but not for an error of rounding.
  Chunk take_about(double size) {
    return take(size < count() ? static_cast<std::int64_t>(std::ceil(size - 1e-9)) : count());
  }

 private:
  std::int64_t least_;
  std::int64_t next_ = 0;
  std::int64_t end_ = 0;
};

}  // namespace loopcast::policy
