// Turns a loop whose moving references share one stride, of at most a line, into runs.
//
// Such references pass through each place of a block in the same order, that of their offsets in
// their blocks. If the lines in use fit their sets, a reference's visit to a line counts as one
// access, and its visit to a block as one run. A reference that does not move is repeated often
// enough never to become the oldest. The first and last iterations are made in full only where two
// references start or end at one place.
#pragma once

#include <array>
#include <span>

#include "models/cache/run.hpp"

namespace loopcast::cost {

class RunStepper {
 public:
  /// `ways` are the first cache's.
  RunStepper(const Blocks& blocks, int ways) : blocks_(blocks), ways_(ways) {}

  /// The stride of those that move, if it is one that may suit; else 0.
  std::int64_t common_stride(std::span<const Stream> streams) const;
  /// Appends the loop's runs, unless it would crowd a set.
  bool walk(std::span<const Stream> streams, std::int64_t trips, std::int64_t stride, RunList& out);

 private:
  static constexpr std::size_t most_streams = 64;

  struct Mover {
    std::uint64_t first, last;  ///< Addresses.
    Request tag;
    std::uint64_t lead;  ///< Those that are further into their blocks come first.
  };

  /// Of a mover, as it goes through its blocks.
  struct Cursor {
    Run run;
    Lines last_lines;
    std::int64_t blocks;  ///< Still to come after this one.
  };

  void add_still(const Stream& stream);
  /// The most lines that the movers may want in one set at a time; 0 if each has its set to itself.
  int crowd() const;
  void drop_followers(bool rises);
  void play(bool rises, bool ends_in_full, RunList& list);

  Blocks blocks_;
  int ways_;
  std::array<Mover, most_streams> movers_{};
  std::array<Run, most_streams> stills_{};
  int mover_count_ = 0, still_count_ = 0;
  Lines still_places_ = 0;
  int still_depth_ = 0;  ///< No set holds more of the still lines.
};

}  // namespace loopcast::cost
