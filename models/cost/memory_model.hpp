// What a site's misses cost one core that has the memory system to itself.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/cost/cache/event.hpp"
#include "models/cost/core_model.hpp"

namespace loopcast::cost {

class MemoryModel {
 public:
  explicit MemoryModel(const Machine& machine);

  /// Takes in one of the site's slots.
  void add(Pattern pattern, const std::uint64_t* counters);
  bool has_misses() const { return !idle_; }
  /// Adds the site's time, for the core and the slots taken in, to `by_cause`, and returns it. The
  /// next site starts afresh.
  double settle(const CoreTime& core, double* by_cause);

 private:
  /// A cache past the first, or memory.
  struct Source {
    int cause = 0;
    double latency_s = 0;
    double byte_s = 0;
    double line_bytes = 0;  ///< What it sends at a time.

    // Lines of the site at hand.
    std::array<double, 3> served{};  ///< By pattern.
    double written_bytes = 0;
  };

  void charge(const Source& source, double overlap);
  void charge_remote(double overlap);

  const Machine& machine_;
  int levels_;
  std::vector<Source> sources_;
  bool idle_ = true;
  std::array<double, 3> remote_s_{}, tlb_misses_{};  ///< By pattern.
  double shared_s_ = 0, contended_s_ = 0;
  std::vector<double> overlapping_, blocking_;  ///< Seconds, by cause.
};

}  // namespace loopcast::cost
