// When a search has to stop and say what it has: at the end of its time budget, or on Ctrl-C.
#pragma once

#include <chrono>
#include <limits>
#include <string>

namespace loopcast {

class Deadline {
 public:
  /// Only an interrupt ends it.
  Deadline() = default;
  /// So many seconds from now.
  explicit Deadline(double budget_s) : budget_s_(budget_s) {}

  bool has_budget() const { return budget_s_ < std::numeric_limits<double>::infinity(); }
  double left_s() const;
  bool has_passed() const { return left_s() == 0; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double budget_s_ = std::numeric_limits<double>::infinity();
};

/// From now on, the first Ctrl-C makes every deadline pass, and only a second ends the process.
void pass_deadlines_on_interrupt();
bool was_interrupted();
/// Why a deadline has passed, as a clause.
std::string why_stopped();

}  // namespace loopcast
