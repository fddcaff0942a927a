// Lets real threads share one schedule.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "models/policy/schedule.hpp"

namespace loopcast::policy {

struct Request {
  int thread = 0;
  int threads = 1;
  std::int64_t iterations = 0;
  double now_s = 0;  ///< On any clock that the threads share; only an adaptive schedule reads it.
};

struct Deal {
  Request request;
  Chunk chunk;
};

/// In each execution, every thread of the team asks until it gets an empty chunk. No barrier is
/// needed: a thread that is early for the next execution waits until this one has ended.
class Dealer {
 public:
  /// The first `most_logged` deals are kept.
  explicit Dealer(std::unique_ptr<Schedule> schedule, std::size_t most_logged = 0);

  Chunk next(const Request& request);

  bool needs_time() const { return needs_time_; }
  /// In the order in which they were served.
  const std::vector<Deal>& log() const { return log_; }

 private:
  struct Member {
    bool asked = false;
    bool done = false;
    double since_s = 0;
  };

  std::unique_ptr<Schedule> schedule_;
  bool needs_time_;
  std::size_t most_logged_;
  std::mutex mutex_;
  std::vector<Member> team_;  ///< Empty between executions.
  std::size_t working_ = 0;
  double began_s_ = 0;
  std::vector<Deal> log_;
};

}  // namespace loopcast::policy
