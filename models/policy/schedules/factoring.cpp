// Practical factoring (Hummel, Schonberg and Flynn): batch j has P chunks of N / (P 2^(j+1)).
#include "models/policy/schedules/remaining.hpp"
#include "models/policy/schedules/schedules.hpp"

namespace loopcast::policy {
namespace {

class Factoring final : public Schedule {
 public:
  explicit Factoring(std::int64_t chunk) : remaining_(chunk) {}

  void begin(std::int64_t iterations, int threads) override {
    remaining_.reset(iterations);
    threads_ = threads;
    size_ = divide_up(iterations, threads);
    left_in_batch_ = 0;
  }

  Chunk next(int /*thread*/, double /*previous_s*/) override {
    if (left_in_batch_ == 0) {
      size_ = divide_up(size_, 2);
      left_in_batch_ = threads_;
    }
    --left_in_batch_;
    return remaining_.take(size_);
  }

 private:
  Remaining remaining_;
  int threads_ = 1;
  int left_in_batch_ = 0;
  std::int64_t size_ = 1;
};

}  // namespace

std::unique_ptr<Schedule> make_factoring(std::int64_t chunk) {
  return std::make_unique<Factoring>(chunk);
}

}  // namespace loopcast::policy
