// What leaves a core's private caches on its way through coherence, the shared caches and memory.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "models/cache/directory.hpp"
#include "models/cache/homes.hpp"

namespace loopcast::cost {

class SharedPath {
 public:
  /// `paths` is as for `Directory`, and its caches from `first_level` on are the shared ones.
  /// Without `units` there is no coherence.
  SharedPath(const std::vector<std::vector<Cache*>>& paths, int first_level,
             const std::optional<Blocks>& units, Homes& homes);

  void select(int core, const Tally& tally);
  /// It may overwrite them.
  void take(std::span<Request> requests);
  void take(std::span<const Run> runs);

  void new_phase();
  /// What a request passes through. The directory takes about as long as four caches.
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
