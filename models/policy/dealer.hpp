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

/// Puts a lock around a `Schedule`, and calls its `begin` and `end` at the right moments. The
/// native runtimes and the C interface make one for each loop, and keep it through all executions.
///
/// In each execution, every thread of the team calls `next` until it gets an empty chunk. The first
/// request begins the execution, and the last empty chunk ends it. No barrier is needed, since a
/// thread that is early for the next execution waits until this one has ended. The `log` may be
/// read only while no thread is asking.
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
