#include "models/cache/memory_system.hpp"

#include <algorithm>
#include <cstdlib>

#include "models/cache/nest_walker.hpp"

namespace loopcast::cost {
namespace {

class UntimedMemory final : public MemorySystem {
 public:
  explicit UntimedMemory(Homes& homes) : homes_(homes) {}

  void select(int core, const Tally& /*tally*/) override { domain_ = homes_.domain_of(core); }

  void walk(std::span<const Stream> streams, std::int64_t trips) override {
    if (homes_.domains() == 1) return;
    const auto page = static_cast<std::int64_t>(homes_.page_bytes());
    for (const Stream& stream : streams) {
      const std::uint64_t last = stream.address_at(trips - 1);
      if (std::abs(stream.stride) <= page) {
        homes_.touch(std::min(stream.address, last), std::max(stream.address, last), domain_);
        continue;
      }
      for (std::int64_t at = 0; at < trips; ++at) homes_.touch(stream.address_at(at), domain_);
    }
  }

  /// One core touches all, so the order does not matter.
  void walk_nest(Nest nest) override {
    if (homes_.domains() == 1) return;
    for_each_access(nest, [&](const NestItem& access, const ByLevel& trips) {
      std::uint64_t lowest = access.address;
      steps_.clear();
      for (int level = 0; level < most_nest_levels; ++level) {
        const std::int64_t stride = access.strides[level];
        if (stride < 0) lowest += stride * (trips[level] - 1);
        if (stride != 0 && trips[level] > 1) steps_.emplace_back(std::abs(stride), trips[level]);
      }
      std::ranges::sort(steps_);
      std::uint64_t length = 0;  // Of a stretch that passes over no page.
      std::span steps(steps_);
      for (; !steps.empty() && steps[0].first <= length + homes_.page_bytes();
           steps = steps.subspan(1))
        length += steps[0].first * (steps[0].second - 1);
      touch(lowest, length, steps);
    });
  }

  bool repeats(const Mark& /*mark*/) override { return true; }

 private:
  using Steps = std::pair<std::uint64_t, std::uint64_t>;  ///< Their bytes, and how many.

  void touch(std::uint64_t first, std::uint64_t length, std::span<const Steps> steps) {
    if (steps.empty()) return homes_.touch(first, first + length, domain_);
    for (std::uint64_t at = 0; at < steps.back().second; ++at)
      touch(first + at * steps.back().first, length, steps.first(steps.size() - 1));
  }

  void take(std::span<const Request> requests) override {
    if (homes_.domains() == 1) return;
    for (const Request request : requests) homes_.touch(request >> address_shift, domain_);
  }

  Homes& homes_;
  int domain_ = 0;
  std::vector<Steps> steps_;
};

}  // namespace

void MemorySystem::walk_nest(Nest nest) { NestWalker(*this).walk(nest); }

std::unique_ptr<MemorySystem> make_untimed_memory(Homes& homes) {
  return std::make_unique<UntimedMemory>(homes);
}

int private_levels(const Machine& machine) {
  return static_cast<int>(std::ranges::count_if(machine.caches, [&](const CacheLevel& level) {
    return level.shared_by == machine.caches.front().shared_by;
  }));
}

bool is_scattered(const Machine& machine, const CacheLevel& level) {
  return machine.memory.scattered_pages && &level != &machine.caches.front() &&
         level.size_bytes / level.ways > machine.memory.large_page_bytes();
}

int largest_line(const Machine& machine) {
  return machine.caches.empty() ? word_bytes : machine.caches.back().line_bytes;
}

int first_line(const Machine& machine) {
  return machine.caches.empty() ? word_bytes : machine.caches.front().line_bytes;
}

std::int64_t way_bytes(const Machine& machine) {
  if (machine.caches.empty() || machine.caches.front().sets() == 1) return 0;
  return static_cast<std::int64_t>(machine.caches.front().size_bytes) / machine.caches.front().ways;
}

}  // namespace loopcast::cost
