// Dependences through memory that no compiler can see: updates of elements that data pick.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace loopcast::cost {

/// An update waits for the last one of the same element, and for any that has left the core's
/// window. This follows the longest chain that they make.
class UpdateChains {
 public:
  explicit UpdateChains(int window) : in_window_(std::max(window / instructions_per_update, 1)) {}

  /// Whether an update of this address makes that chain longer by waiting for its element.
  bool lengthens(std::uint64_t address) {
    Last& last = lasts_[address * 0x9e3779b97f4a7c15 >> 56];
    retired_ = std::max(retired_, in_window_[next_]);
    const bool waits = last.address == address && last.depth > retired_;
    last = {address, 1 + (waits ? last.depth : retired_)};
    in_window_[next_] = last.depth;
    next_ = next_ + 1 < in_window_.size() ? next_ + 1 : 0;
    return last.depth > std::exchange(longest_, std::max(longest_, last.depth)) && waits;
  }

  /// Later updates wait for none of the earlier ones.
  void restart() { retired_ = longest_; }

 private:
  static constexpr int instructions_per_update = 6;

  struct Last {
    std::uint64_t address = 0, depth = 0;
  };

  std::array<Last, 256> lasts_{};
  std::vector<std::uint64_t> in_window_;  ///< The depths of the last updates, as a ring.
  std::size_t next_ = 0;
  std::uint64_t retired_ = 0, longest_ = 0;
};

}  // namespace loopcast::cost
