// OpenMP's three schedules, dealt as GCC and libgomp deal them.
#include <algorithm>
#include <vector>

#include "models/policy/schedules/schedules.hpp"

namespace loopcast::policy {
namespace {

class Static final : public Schedule {
 public:
  explicit Static(std::int64_t chunk) : chunk_(chunk) {}

  void begin(std::int64_t iterations, int threads) override {
    iterations_ = iterations;
    taken_.assign(threads, 0);
  }

  Chunk next(int thread, double /*previous_s*/) override {
    const auto threads = static_cast<std::int64_t>(taken_.size());
    const std::int64_t round = taken_[thread]++;
    if (chunk_ > 0) {
      const std::int64_t index = round * threads + thread;
      if (index > (iterations_ - 1) / chunk_) return {};
      const std::int64_t first = index * chunk_;
      return {first, first + std::min(chunk_, iterations_ - first)};
    }
    if (round > 0) return {};
    // The first threads each take one of the iterations that are left over.
    const std::int64_t share = iterations_ / threads;
    const std::int64_t extra = iterations_ % threads;
    const std::int64_t first = share * thread + std::min<std::int64_t>(thread, extra);
    return {first, first + share + (thread < extra ? 1 : 0)};
  }

  bool shared() const override { return false; }

 private:
  std::int64_t chunk_;
  std::int64_t iterations_ = 0;
  std::vector<std::int64_t> taken_;
};

class SelfScheduling final : public Schedule {
 public:
  SelfScheduling(std::int64_t chunk, bool guided)
      : chunk_(std::max<std::int64_t>(chunk, 1)), guided_(guided) {}

  void begin(std::int64_t iterations, int threads) override {
    iterations_ = iterations;
    threads_ = threads;
    next_ = 0;
  }

  Chunk next(int /*thread*/, double /*previous_s*/) override {
    const std::int64_t left = iterations_ - next_;
    const std::int64_t share = guided_ && left > 0 ? (left - 1) / threads_ + 1 : 0;
    const std::int64_t first = next_;
    next_ += std::min(std::max(chunk_, share), left);
    return {first, next_};
  }

 private:
  std::int64_t chunk_;
  bool guided_;
  std::int64_t iterations_ = 0;
  int threads_ = 1;
  std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<Schedule> make_static(std::int64_t chunk) {
  return std::make_unique<Static>(chunk);
}

std::unique_ptr<Schedule> make_dynamic(std::int64_t chunk) {
  return std::make_unique<SelfScheduling>(chunk, false);
}

std::unique_ptr<Schedule> make_guided(std::int64_t chunk) {
  return std::make_unique<SelfScheduling>(chunk, true);
}

}  // namespace loopcast::policy
