#include "models/cost/cache/memory_system.hpp"

#include <algorithm>
#include <cstdlib>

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
      const std::int64_t stride = std::abs(stream.stride);
      const std::int64_t step = stride == 0 ? trips : std::max<std::int64_t>(page / stride, 1);
      for (std::int64_t at = 0; at < trips; at += step)
        homes_.touch(stream.address_at(at), domain_);
      homes_.touch(stream.address_at(trips - 1), domain_);
    }
  }

  bool repeats(const Mark& /*mark*/) override { return true; }

 private:
  void take(std::span<const Event> events) override {
    if (homes_.domains() == 1) return;
    for (const Event event : events) homes_.touch(event >> kAddressShift, domain_);
  }

  Homes& homes_;
  int domain_ = 0;
};

}  // namespace

std::unique_ptr<MemorySystem> make_untimed_memory(Homes& homes) {
  return std::make_unique<UntimedMemory>(homes);
}

int private_levels(const Machine& machine) {
  return static_cast<int>(std::ranges::count_if(machine.caches, [&](const CacheLevel& level) {
    return level.shared_by == machine.caches.front().shared_by;
  }));
}

int largest_line(const Machine& machine) {
  return machine.caches.empty() ? kWordBytes : machine.caches.back().line_bytes;
}

}  // namespace loopcast::cost
