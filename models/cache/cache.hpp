// One copy of one cache, or a TLB, on the fast path. It takes single requests, which search one set
// each, or runs, for which it keeps each band of sets in whichever form has lately been cheaper.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/cache/band.hpp"
#include "models/cache/set_pass.hpp"
#include "models/cache/stage.hpp"

namespace loopcast::cost {

/// What is larger is unlikely to stay in the host's own caches, and is worth prefetching.
inline constexpr std::uint64_t host_cache_bytes = 256 << 10;

/// The contents of one physical cache or TLB. The fast memory system makes one when a core that
/// uses it is first selected, and keeps it for the whole run. Cores that share a cache share the
/// object.
///
/// It starts empty. `extend` must have covered an address before any request uses it. Each call of
/// `take` passes one batch through the cache, counts its misses, and yields the requests that go on
/// to the next level. Between batches, the `Directory` may `snoop` lines away, and `save` and
/// `matches` may compare the contents at two moments.
class Cache {
 public:
  /// `stage` gives the shape and the policies. It can take runs only if it has `blocks`.
  explicit Cache(const Stage& stage, std::optional<Blocks> blocks = {});

  /// Returns the requests for the next level. They lie in `out`, and last until that is used again.
  std::span<Request> take(std::span<const Request> requests, std::vector<Request>& out,
                          const Tally& tally);
  /// Appends the runs for the next level to `out`.
  void take(std::span<const Run> runs, RunList& out, const Tally& tally);
  /// Removes, or else cleans, some units of a block of `units`, which may be larger than lines.
  /// Returns those in which there was anything to do.
  Lines snoop(const Blocks& units, std::uint64_t block, Lines lines, bool remove);
  /// Addresses below `end` may now be used.
  void extend(std::uint64_t end);

  /// Gives direct access to the sets, for a caller that searches them itself. The cache must not be
  /// `is_wide`.
  Stage& in_sets();
  /// The cache must have more than two ways.
  PassFunction pass_function() const;
  bool is_wide() const { return wide_; }

  std::uint64_t changes() const { return stage_.changes; }
  std::uint64_t lines() const { return stage_.sets * stage_.ways; }
  /// Appends the number of the block of `units` for each line that it holds, at least once.
  void list_blocks(const Blocks& units, std::vector<std::uint64_t>& out) const;
  /// What `save` copies at most, roughly.
  std::uint64_t bytes() const { return stage_.sets * stage_.pitch * (wide_ ? 8 : 4); }
  void save(std::vector<std::uint64_t>& out) const;
  /// Whether it is as it was when it was saved.
  bool matches(std::span<const std::uint64_t> saved) const;

 private:
  struct Form {
    std::unique_ptr<Band> band;  ///< Made at its first use.
    bool listed = true;          ///< The band holds the lines, and the sets do not.
    std::int32_t credit = 0;     ///< What a band would have saved, since there last was one.
  };

  void allocate();
  template <class Visit>
  auto with_sets(std::size_t band, Visit&& visit) const;
  std::size_t band_of(std::uint64_t block) const;
  /// Blocks of one band differ by multiples of this.
  std::size_t band_step() const { return stage_.frames.key != 0 ? 1 : forms_.size(); }
  Band& band_in(Form& form) const;
  void list(std::size_t band, std::vector<Band::Item>& items) const;
  void unlist(std::size_t band);
  void unlist_all();
  Run* take_in_sets(const Run& run, std::size_t band, Run* out);
  void prefetch(std::span<const Run> runs) const;
  template <bool plain>
  void take_in_bands(std::span<const Run> runs, RunList& onward);
  bool snoop_set(std::uint64_t line, bool remove);

  Stage stage_;
  StageFunction function_ = nullptr;
  bool wide_ = false;  ///< Entries have 64 bits rather than 32.
  std::unique_ptr<void, decltype(&std::free)> entries_{nullptr, std::free};

  Blocks blocks_;
  std::vector<Form> forms_;
  std::size_t listed_ = 0;  ///< Bands.
};

}  // namespace loopcast::cost
