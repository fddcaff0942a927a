// Adaptive weighted factoring in its variant C (Cariño and Banicescu): a thread gets w R / 2P of
// the R iterations left, where its weight w is its speed over the team's mean.
#include <vector>

#include "models/policy/schedules/remaining.hpp"
#include "models/policy/schedules/schedules.hpp"

namespace loopcast::policy {
namespace {

class WeightedFactoring final : public Schedule {
 public:
  explicit WeightedFactoring(std::int64_t chunk) : remaining_(chunk) {}

  void begin(std::int64_t iterations, int threads) override {
    remaining_.reset(iterations);
    if (std::ssize(workers_) != threads) workers_.assign(threads, {});
  }

  Chunk next(int thread, double previous_s) override {
    Worker& worker = workers_[thread];
    if (worker.running > 0 && previous_s > 0) {
      ++worker.samples;
      worker.time_s += worker.samples * previous_s;
      worker.iterations += worker.samples * worker.running;
    }
    const std::int64_t share = divide_up(remaining_.count(), 2 * std::ssize(workers_));
    const Chunk chunk = remaining_.take_about(share == 0 ? 0 : weight(worker) * share);
    worker.running = chunk.end - chunk.begin;
    return chunk;
  }

  bool adaptive() const override { return true; }

 private:
  /// Sample s counts s times in the sums, so that recent ones count most.
  struct Worker {
    double samples = 0, time_s = 0, iterations = 0;
    std::int64_t running = 0;
  };

  double weight(const Worker& own) const {
    if (own.samples == 0) return 1;
    double speeds = 0;
    int measured = 0;
    for (const Worker& worker : workers_) {
      if (worker.samples == 0) continue;
      speeds += worker.iterations / worker.time_s;
      ++measured;
    }
    return own.iterations / own.time_s * measured / speeds;
  }

  Remaining remaining_;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<Schedule> make_weighted_factoring(std::int64_t chunk) {
  return std::make_unique<WeightedFactoring>(chunk);
}

}  // namespace loopcast::policy
