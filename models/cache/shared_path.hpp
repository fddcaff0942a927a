// What leaves a core's private caches on its way through coherence, the shared caches and memory.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "models/cache/directory.hpp"
#include "models/cache/homes.hpp"

namespace loopcast::cost {

/// The second half of the fast memory system, which owns one. After `select` has named a core, the
/// `PrivatePath` calls `take` with each batch that leaves that core's private caches. The batch
/// passes through the directory, the shared caches and memory before `take` returns. Nothing is
/// buffered here, so there is nothing to finish.
class SharedPath {
 public:
  /// `paths` is as for `Directory`, and its caches from `first_level` on are the shared ones.
  /// Without `units` there is no coherence.
  SharedPath(const std::vector<std::vector<Cache*>>& paths, int first_level,
             const std::optional<Blocks>& units, Homes& homes);

  void select(int core, const Tally& tally);
  /// The requests may be overwritten.
  void take(std::span<Request> requests);
  void take(std::span<const Run> runs);

  void new_phase();
  /// The host's cost of one request, in passes through a cache. The directory counts as four.
  std::size_t stages() const { return caches_.size() + (directory_ ? 4 : 0); }
  /// Transfers and invalidations so far.
  std::uint64_t coherence_requests() const { return directory_ ? directory_->requests() : 0; }

 private:
  const std::vector<std::vector<Cache*>>& paths_;
  int first_level_;
  std::optional<Directory> directory_;
  Homes& homes_;

  int core_ = 0;
  Tally tally_;
  std::span<Cache* const> caches_;
  std::array<std::vector<Request>, 2> requests_;
  std::array<RunList, 2> runs_;
};

}  // namespace loopcast::cost
