// How much other programs, and a hypervisor, take from the processors that a measurement uses.
#pragma once

#include <vector>

namespace loopcast {

/// With more foreign work than this, a measurement is not to be trusted.
constexpr double busy_cores = 0.25;

/// Counts from its construction.
class LoadMeter {
 public:
  /// By the system's numbers.
  explicit LoadMeter(std::vector<int> processors);

  double elapsed_s() const;
  /// The mean number of those processors that others kept busy. Children that have ended are ours.
  double foreign_cores() const;

 private:
  std::vector<int> processors_;
  double start_s_;
  double foreign_before_s_;
};

}  // namespace loopcast
