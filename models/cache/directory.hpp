// Keeps the caches of several cores coherent. It remembers who may hold each line, only so that it
// need not search everyone.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/cache/cache.hpp"
#include "models/cache/overflow.hpp"

namespace loopcast::cost {

/// The coherence protocol of the fast path. `SharedPath` makes one if the run uses several cores,
/// and keeps it as long as the caches.
///
/// Every batch of requests that leaves a core's private caches goes through `take` before it
/// reaches the shared ones. `take` cleans or removes the copies in other cores' caches, and counts
/// the transfers and invalidations. The owner calls `tidy` between batches to bound the table's
/// size, and `new_phase` whenever the threads synchronize. A *phase* is the time between two such
/// calls, and only a line that moves between writers within one phase counts as false sharing.
class Directory {
 public:
  /// `paths` has each core's caches, innermost first, and is empty for a core that is not yet in
  /// use. It must outlive this object. `units` has the largest line size of any level.
  Directory(const std::vector<std::vector<Cache*>>& paths, const Blocks& units)
      : paths_(paths), units_(units) {}

  /// Acts on what leaves `core`'s private caches. Returns the requests that go on, in the same
  /// place.
  std::span<Request> take(std::span<Request> requests, int core, const Tally& tally);
  void take(std::span<const Run> runs, RunList& out, int core, const Tally& tally);
  /// Now and then, forgets the blocks that no cache holds, unless they were written in this phase.
  /// If too many are left, they go to the overflow. No line may be on its way from one cache to
  /// another.
  void tidy() {
    if (used_ > tidy_at_) used_ > most_blocks ? spill() : forget_absent();
  }
  void new_phase() {
    ++phase_;
    overflow_.new_phase();
  }
  /// Transfers and invalidations so far.
  std::uint64_t requests() const { return requests_; }

 private:
  /// The table grows to 2^20 entries.
  static constexpr std::size_t most_blocks = 400'000;

  /// What one core may have of a block.
  struct Claim {
    Lines alone = 0;  ///< No other core has these.
    Lines dirty = 0;
    int core = 0;
    std::uint32_t next = 0;  ///< In `claims_`; 0 for none.
  };

  struct Block {
    std::uint64_t key = 0;  ///< Its number plus 1; 0 for a free entry.
    Claim first;            ///< That of the core that came last.
    Lines claimed = 0;      ///< Those that may be in some claim.
    Lines shared = 0;
    std::uint64_t sharers = 0;  ///< A bit for each core, modulo 64, that may have shared lines.
    Lines written = 0;
    std::uint32_t phase = 0;  ///< In which they were written.
    int lodger = 0;
    Lines lodged = 0;  ///< They may be dirty in that core's last cache, and are in no other.
  };

  std::size_t first_place(std::uint64_t number) const;
  std::size_t place_of(std::uint64_t number) const;
  Block& find(std::uint64_t number);
  void grow();
  void forget_absent();
  void spill();
  /// Calls `visit` with the claims of other cores, if any may be on these lines. Returns the
  /// core's.
  template <class Visit>
  Claim& visit_claims(Block& block, Lines lines, int core, Visit&& visit);
  /// Returns the lines that another core had dirty. With `to_own`, the core owns them before any
  /// other runs, so that who holds them now need not be mixed up with the block's sharers.
  Lines fetch(std::uint64_t number, Lines lines, int core, bool to_own);
  /// As `fetch`, but also from the writers that only the overflow knows of.
  Lines fetch_anywhere(std::uint64_t number, Lines lines, int core, bool to_own);
  void note_cleaned(Block& block, Claim& other, Lines lines, int core);
  void own(std::uint64_t number, Lines lines, int core, std::uint64_t* counters);
  Lines snoop(std::uint64_t number, Lines lines, int other, int core, bool remove);
  /// Returns those that any sharer held.
  Lines remove_shared(const Block& block, Lines lines, int core);

  const std::vector<std::vector<Cache*>>& paths_;
  Blocks units_;
  std::vector<Block> blocks_{64};  ///< A hash table, so that far strides take no more memory.
  std::size_t used_ = 0, tidy_at_ = 0;
  std::vector<Claim> claims_{1};
  Overflow overflow_;
  std::uint32_t phase_ = 1;
  std::uint64_t requests_ = 0;
};

}  // namespace loopcast::cost
