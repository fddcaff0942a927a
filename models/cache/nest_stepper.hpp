// Takes a nest through the fast caches, with two shortcuts for each of its loops:
// - A stretch of iterations whose lines fit the first cache is replaced by its footprint.
// - Iterations that touch the same lines as the last, and have left the caches as they found them,
//   are only counted.
#pragma once

#include "models/cache/footprints.hpp"
#include "models/cache/memory_system.hpp"
#include "models/cache/nest_walker.hpp"

namespace loopcast::cost {

class NestStepper final : private NestWalker {
 public:
  /// `singles` are the memory's own.
  NestStepper(const Machine& machine, int domains, MemorySystem& memory, RequestBuffer& singles);

  void step(Nest nest, const Tally& tally);

 private:
  /// How many more iterations stay in the same lines hangs on these.
  struct Mover {
    const NestItem* access = nullptr;
    std::int64_t grain = 0;  ///< Inner loops move it by multiples of this, or by whole lines.
  };

  /// What has been worked out about one loop of the present nest.
  struct Loop : Footprints::Loop {
    std::uint64_t nest = 0;
    bool may_repeat = false;
    std::vector<Mover> movers;
    std::vector<Request> slots;
  };

  /// Whether looking for repeats has lately paid.
  struct Luck {
    std::int64_t marks = 0, skipped = 0;
    std::int64_t rest = 0, next_rest = 0;  ///< Chances to pass up.
  };

  Loop& prepared(const NestItem& item);
  void find_movers(const NestItem& item, Loop& loop) const;
  void walk_loop(const NestItem& item) override;
  void play(const NestItem& item, const Loop& loop, std::int64_t first, std::int64_t count);
  std::int64_t stay(const NestItem& item, const Loop& loop, std::int64_t iteration);
  void repeat(const NestItem& item, const Loop& loop, std::int64_t first, std::int64_t count);
  template <class Visit>
  void for_each_counter(const Loop& loop, Visit&& visit) const;

  std::unique_ptr<Footprints> footprints_;
  RequestBuffer& singles_;
  std::int64_t grain_;  ///< The smallest line or page.
  int domains_;
  Tally tally_;

  Nest nest_;
  std::uint64_t nests_ = 0;
  std::vector<Loop> loops_;  ///< By item.
  std::array<Luck, most_nest_levels> luck_;
  std::array<Mark, most_nest_levels> marks_;
  std::array<std::vector<std::uint64_t>, most_nest_levels> counts_;  ///< When each was made.
};

}  // namespace loopcast::cost
