// Trapezoid self-scheduling (Tzen and Ni): sizes fall in even steps from N / 2P to the chunk.
#include "models/policy/schedules/remaining.hpp"
#include "models/policy/schedules/schedules.hpp"

namespace loopcast::policy {
namespace {

class Trapezoid final : public Schedule {
 public:
  explicit Trapezoid(std::int64_t chunk) : remaining_(chunk) {}

  void begin(std::int64_t iterations, int threads) override {
    remaining_.reset(iterations);
    size_ = std::max<std::int64_t>(iterations / threads / 2, 1);
    const std::int64_t last = std::min(remaining_.least(), size_);
    const double chunks = std::max(2.0, std::ceil(2.0 * iterations / (size_ + last)));
    step_ = (size_ - last) / (static_cast<std::int64_t>(chunks) - 1);
  }

  Chunk next(int /*thread*/, double /*previous_s*/) override {
    const Chunk chunk = remaining_.take(size_);
    size_ = std::max<std::int64_t>(size_ - step_, 1);
    return chunk;
  }

 private:
  Remaining remaining_;
  std::int64_t size_ = 1;
  std::int64_t step_ = 0;
};

}  // namespace

std::unique_ptr<Schedule> make_trapezoid(std::int64_t chunk) {
  return std::make_unique<Trapezoid>(chunk);
}

}  // namespace loopcast::policy
