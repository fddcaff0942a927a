// Adaptive factoring (Banicescu and Liu). With each thread's mean m and variance v of the time of
// an iteration, D = sum(v / m) and T = 1 / sum(1 / m), a thread gets
// (D + 2TR - sqrt(D^2 + 4DTR)) / 2m of the R iterations left.
#include <vector>

#include "models/policy/schedules/remaining.hpp"
#include "models/policy/schedules/schedules.hpp"

namespace loopcast::policy {
namespace {

class AdaptiveFactoring final : public Schedule {
 public:
  explicit AdaptiveFactoring(std::int64_t chunk) : remaining_(chunk) {}

  void begin(std::int64_t iterations, int threads) override {
    remaining_.reset(iterations);
    if (std::ssize(workers_) != threads) workers_.assign(threads, {});
    // A short loop must not be used up by the chunks that only gather samples.
    first_size_ = std::min<std::int64_t>(100, iterations / threads / 16);
  }

  Chunk next(int thread, double previous_s) override {
    Worker& worker = workers_[thread];
    if (worker.running > 0 && previous_s > 0) {
      ++worker.samples;
      worker.iterations += worker.running;
      worker.time_s += previous_s;
      worker.squares += previous_s * previous_s / worker.running;
    }
    const bool informed = worker.samples >= 2 && remaining_.count() > 0;
    const Chunk chunk =
        informed ? remaining_.take_about(size(worker)) : remaining_.take(first_size_);
    worker.running = chunk.end - chunk.begin;
    return chunk;
  }

  bool adaptive() const override { return true; }

 private:
  struct Worker {
    double samples = 0, iterations = 0, time_s = 0;
    double squares = 0;  ///< The sum of each chunk's squared time over its size.
    std::int64_t running = 0;

    double mean() const { return time_s / iterations; }
    /// The mean of n independent iterations has 1/n of one iteration's variance.
    double variance() const { return std::max(0.0, squares - time_s * mean()) / (samples - 1); }
  };

  double size(const Worker& own) const {
    double spread = 0;
    double speed = 0;
    for (const Worker& other : workers_) {
      const Worker& worker = other.samples >= 2 ? other : own;
      spread += worker.variance() / worker.mean();
      speed += 1 / worker.mean();
    }
    const double left_s = remaining_.count() / speed;
    return (spread + 2 * left_s - std::sqrt(spread * spread + 4 * spread * left_s)) /
           (2 * own.mean());
  }

  Remaining remaining_;
  std::int64_t first_size_ = 1;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<Schedule> make_adaptive_factoring(std::int64_t chunk) {
  return std::make_unique<AdaptiveFactoring>(chunk);
}

}  // namespace loopcast::policy
