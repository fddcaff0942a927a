// k-ary selection among all the other schedules, after Auto4OMP (Mohammed, Korndörfer, Eleliemy and
// Ciorba). It selects again when the imbalance has moved by more than ten points.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "models/policy/schedules/schedules.hpp"
#include "models/policy/schemes.hpp"

namespace loopcast::policy {
namespace {

constexpr double imbalance_margin = 0.1;
/// So many executions in a row must pass the margin, so that one interruption starts no trials.
constexpr int executions_to_convince = 2;

/// Auto4OMP's expert chunk: N / (2^(f+1) P), where f = floor(0.618 log2(N / P)).
std::int64_t expert_chunk(std::int64_t iterations, int threads) {
  const double share = std::max(1.0, static_cast<double>(iterations) / threads);
  const double halvings = std::floor(0.618 * std::log2(share)) + 1;
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(share / std::exp2(halvings)));
}

/// Every row of the table but this schedule's own.
std::vector<std::int64_t> portfolio() {
  std::vector<std::int64_t> rows;
  for (std::int64_t row = 0; row < std::ssize(schedule_kinds()); ++row) {
    if (schedule_kinds()[row].make != make_automatic) rows.push_back(row);
  }
  return rows;
}

class Automatic final : public Schedule {
 public:
  explicit Automatic(std::int64_t chunk) : chunk_(chunk), selection_(Scheme::Kary, portfolio()) {}

  void begin(std::int64_t iterations, int threads) override {
    const Choice before = choice_;
    // The first execution only warms the caches, or the first candidate would pay for that.
    choice_ = warm_ ? selection_.decide({iterations, threads, round_}) : Choice{0, Phase::Trial};
    if (choice_.phase == Phase::Settled) choice_.phase = Phase::Watching;
    const ScheduleKind& kind = schedule_kinds()[choice_.value];
    std::int64_t chunk = chunk_;
    if (chunk == 0 && kind.make == make_dynamic) chunk = expert_chunk(iterations, threads);
    const bool same = current_ && choice_.value == before.value;
    if (!same || choice_.phase != before.phase) usual_imbalance_.reset();
    if (!same || chunk != current_chunk_) current_ = kind.make(current_chunk_ = chunk);
    current_->begin(iterations, threads);
    busy_s_.assign(threads, 0);
  }

  Chunk next(int thread, double previous_s) override {
    busy_s_[thread] += previous_s;
    return current_->next(thread, previous_s);
  }

  void end(double elapsed_s) override {
    current_->end(elapsed_s);
    if (!std::exchange(warm_, true)) return;
    if (choice_.phase == Phase::Trial) return selection_.observe({elapsed_s});
    const double now = imbalance();
    if (!usual_imbalance_) usual_imbalance_ = now;
    unusual_ = std::abs(now - *usual_imbalance_) > imbalance_margin ? unusual_ + 1 : 0;
    if (unusual_ == executions_to_convince) ++round_;
  }

  bool shared() const override { return !current_ || current_->shared(); }
  bool adaptive() const override { return true; }
  std::optional<Choice> selected() const override { return choice_; }

 private:
  /// (max - mean) / max * P / (P - 1): 0 if all threads were equally busy, 1 if just one was.
  double imbalance() const {
    const auto threads = static_cast<double>(busy_s_.size());
    const double most = *std::ranges::max_element(busy_s_);
    if (threads == 1 || most <= 0) return 0;
    const double mean = std::accumulate(busy_s_.begin(), busy_s_.end(), 0.0) / threads;
    return (most - mean) / most * threads / (threads - 1);
  }

  std::int64_t chunk_;
  Selection selection_;
  std::uint64_t round_ = 0;  ///< Raised to make `selection_` start afresh.
  bool warm_ = false;
  Choice choice_;
  std::unique_ptr<Schedule> current_;
  std::int64_t current_chunk_ = 0;
  std::vector<double> busy_s_;
  std::optional<double> usual_imbalance_;
  int unusual_ = 0;
};

}  // namespace

std::unique_ptr<Schedule> make_automatic(std::int64_t chunk) {
  return std::make_unique<Automatic>(chunk);
}

}  // namespace loopcast::policy
