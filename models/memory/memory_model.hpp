// What a site's misses cost one core that has the memory system to itself.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/cache/request.hpp"
#include "models/core/core_model.hpp"
#include "models/memory/pattern.hpp"

namespace loopcast::cost {

/// Turns counts of misses into time. It works on one *site* at a time, which is a loop without the
/// loops inside it. A site's counts are divided into *slots*, by array and by pattern of access.
///
/// The node's meter keeps one for the whole run. For each site that ran in a time slice, it calls
/// `add` for each of the site's slots and then `settle`. `occupied_s` describes that site until the
/// next `settle`. Delays from other threads are not included: see `Resources`. The machine must
/// outlive this object.
class MemoryModel {
 public:
  explicit MemoryModel(const Machine& machine);

  /// Takes in one of the site's slots.
  void add(const Slot& slot, const std::uint64_t* counters);
  /// Combines the core's time with that of the slots added since the last call. Adds the site's
  /// time to `by_cause`, and returns its total.
  double settle(CoreTime core, double* by_cause);
  /// The part of the last settled time in which another hardware thread could not have used the
  /// core's busiest unit, or its path to the outer caches.
  double occupied_s() const { return occupied_s_; }
  /// Says how many threads run from now on, and over how many copies of the last cache they are
  /// spread.
  void set_team(int threads, int copies);

 private:
  using ByPattern = std::array<double, 5>;

  /// A cache past the first, or memory.
  struct Source {
    int cause = 0;
    double latency_s = 0;
    double byte_s = 0;
    double line_bytes = 0;  ///< What it sends at a time.

    // For the site at hand.
    ByPattern served{};
    double written_bytes = 0;
  };

  /// How many of the `misses` of each pattern are under way at once, if the core allows `most`.
  ByPattern overlaps(const ByPattern& misses, const CoreTime& core, double most) const;
  void charge(Source& source, const CoreTime& core);
  double translation_s(const CoreTime& core, double from_memory);

  const Machine& machine_;
  int levels_;
  std::vector<Source> sources_;
  bool idle_ = true;
  ByPattern remote_s_{}, tlb_misses_{};
  double shared_s_ = 0, contended_s_ = 0, updates_s_ = 0, first_tlb_s_ = 0;
  double transfer_s_;
  double occupied_s_ = 0;
  std::vector<double> overlapping_, blocking_;  ///< Seconds, by cause.
};

}  // namespace loopcast::cost
