// Main memory: each page lives in the NUMA domain of the core that touches it first, unless
// pages are interleaved.
#pragma once

#include <cstdint>
#include <span>

#include "models/cache/frames.hpp"
#include "models/cache/page_table.hpp"
#include "models/cache/run.hpp"
#include "platforms/machine.hpp"
#include "platforms/topology.hpp"

namespace loopcast::cost {

class Homes {
 public:
  /// Without `several_cores`, every page is in the first domain.
  Homes(const Machine& machine, bool several_cores, std::uint64_t seed = 1,
        bool interleaves = false);

  int domains() const { return domains_; }
  int domain_of(int core) const { return domains_ == 1 ? 0 : core / cores_per_domain_; }
  std::uint64_t page_bytes() const { return std::uint64_t{1} << page_shift_; }
  std::uint64_t placed_pages() const { return pages_.placed(); }
  std::uint64_t effort() const { return pages_.effort(); }
  Frames frames(int level) const { return frames_[level]; }
  const Topology& topology() const { return topology_; }

  /// The domain of the page at `address`, which becomes `toucher` if it has none yet.
  int touch(std::uint64_t address, int toucher) {
    const std::uint64_t page = address >> page_shift_;
    return interleaves_ ? static_cast<int>(page % domains_) : pages_.touch(page, toucher);
  }
  /// Touches all the pages from one address up to another.
  void touch(std::uint64_t first, std::uint64_t last, int toucher) {
    if (!interleaves_) pages_.touch(first >> page_shift_, last >> page_shift_, toucher);
  }

  /// Counts what has passed all of `core`'s caches. It may overwrite the requests.
  void serve(std::span<Request> requests, int core, const Tally& tally);
  /// No run may span two pages.
  void serve(std::span<const Run> runs, int core, const Tally& tally);

 private:
  template <class Item>
  void serve_by_domain(std::span<const Item> items, int core, const Tally& tally);

  int domains_;
  bool interleaves_;
  int cores_per_domain_;
  int page_shift_;
  int line_bytes_;
  Topology topology_;
  PageTable pages_;
  std::vector<Frames> frames_;  ///< By cache.
};

}  // namespace loopcast::cost
