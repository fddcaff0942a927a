// Keeps the caches of several cores coherent. It remembers who may hold each line, only so that it
// need not search everyone.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/cost/cache/cache.hpp"
#include "models/cost/cache/sparse_table.hpp"

namespace loopcast::cost {

class Directory {
 public:
  /// `paths` has each core's caches, innermost first; none for a core that is not yet in use.
  /// A line of `unit_bytes` is the largest of any level.
  Directory(const std::vector<std::vector<Cache*>>& paths, int unit_bytes);

  /// Acts on what leaves `core`'s private caches. Returns the events that go on, in the same place.
  std::span<Event> take(std::span<Event> events, int core, const Tally& tally);
  void new_phase() { ++phase_; }
  /// Transfers and invalidations so far.
  std::uint64_t events() const { return events_; }

 private:
  /// Cores are stored plus 1, so that 0 is nobody.
  struct Line {
    std::uint16_t holder = 0;  ///< The only core that may have a copy, or `kSeveral`.
    std::uint16_t writer = 0;  ///< The only one that may have a dirty copy.
    std::uint32_t written_in = 0;
  };

  static constexpr std::uint16_t kSeveral = 0xffff;
  static constexpr int kLinesPerMask = 64;

  bool fetch(std::uint64_t unit, int core);
  void own(std::uint64_t unit, int core, std::uint64_t* counters);
  bool snoop(std::uint64_t unit, int other, int core, bool remove);

  const std::vector<std::vector<Cache*>>& paths_;
  int unit_shift_;
  SparseTable<Line> lines_;
  SparseTable<std::uint64_t> sharers_;  ///< A bit for each core, modulo 64, that shared a line.
  std::uint32_t phase_ = 1;
  std::uint64_t events_ = 0;
};

}  // namespace loopcast::cost
