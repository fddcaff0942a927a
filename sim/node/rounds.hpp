// A worksharing loop of equal chunks, as rounds of one chunk for each thread, which can be skipped.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/policy/schedule.hpp"

namespace loopcast::node {

class Rounds {
 public:
  /// `schedule` has begun, and must deal alike if it begins again with whole rounds fewer.
  Rounds(policy::Schedule& schedule, std::int64_t iterations, std::int64_t chunk, int threads)
      : schedule_(&schedule),
        iterations_(iterations),
        size_(chunk * threads),
        count_((iterations - 1) / size_ + 1),
        start_(count_),
        stop_(count_ - 1),
        taken_(threads) {}

  std::int64_t count() const { return count_; }
  /// The first iteration of the last round.
  std::int64_t last_start() const { return (count_ - 1) * size_; }
  /// The rounds that are left when the team next stops; 0 if it never does.
  std::int64_t stop() const { return stop_; }
  void stop_at(std::int64_t left) { stop_ = left; }
  /// Whether any thread may take any chunk.
  bool shared() const { return schedule_->shared(); }
  bool stops(int thread) const {
    return stop_ > 0 &&
           start_ - (shared() ? all_taken_ / std::ssize(taken_) : taken_[thread]) <= stop_;
  }

  policy::Chunk next(int thread) {
    ++taken_[thread];
    ++all_taken_;
    const policy::Chunk chunk = schedule_->next(thread, 0);
    const std::int64_t skipped = (count_ - start_) * size_;
    return {chunk.begin + skipped, chunk.end + skipped};
  }

  /// With the whole team stopped.
  void jump_to(std::int64_t left) {
    start_ = left;
    all_taken_ = 0;
    std::ranges::fill(taken_, 0);
    schedule_->begin(iterations_ - (count_ - left) * size_, static_cast<int>(taken_.size()));
  }

  bool steered = false;  ///< A plan decides where it stops.

 private:
  policy::Schedule* schedule_;
  std::int64_t iterations_, size_, count_;
  std::int64_t start_, stop_;
  std::vector<std::int64_t> taken_;  ///< Since `start_`, by thread.
  std::int64_t all_taken_ = 0;
};

}  // namespace loopcast::node
