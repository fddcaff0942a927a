// How long a thread runs before the others get a turn. Turns grow while threads leave each other
// alone, and shrink to a few accesses while they fight over a line.
#pragma once

#include <cstdint>
#include <vector>

#include "platforms/machine.hpp"
#include "sim/node/meter.hpp"

namespace loopcast::node {

class Turns {
 public:
  explicit Turns(const Machine& machine) : machine_(machine) {}

  /// A phase starts.
  void reset(int threads);
  /// More threads start in the middle of a phase.
  void grow(int threads);
  std::uint64_t length(int thread) const {
    return members_.size() == 1 ? no_limit : members_[thread].length;
  }
  /// The thread has done `work`, which gave `segment`.
  void observe(int thread, std::uint64_t work, const Segment& segment);

 private:
  struct Member {
    std::uint64_t length = 0;
    std::uint64_t fights_seen = 0;
    int truce = 0;  ///< The quiet turns that must yet pass before they grow again.
    bool has_fought = false;
  };

  const Machine& machine_;
  std::vector<Member> members_;
  std::uint64_t fights_ = 0;
};

}  // namespace loopcast::node
