// Functions that run in forked children, each within its own limits, started as work comes.
#pragma once

#include <cstdint>
#include <list>

#include "common/process.hpp"

namespace loopcast {

/// 0 stands for no limit.
struct Limits {
  double time_s = 0;
  std::uint64_t memory_bytes = 0;  ///< Resident and not inherited, with what the child starts.
};

/// Runs functions in forked processes, so that a crash or a passed limit costs only one of them. A
/// sweep runs each of its points in this way.
///
/// The owner calls `start` for each job, and calls `wait` in a loop until `size` is 0. The two may
/// be mixed freely. The pool has no queue: `start` forks at once, so it is the owner who bounds the
/// number of jobs. A job sees memory as it was at its `start`, and only the string that it returns
/// comes back. Limits are enforced and output is read only inside `wait`, which reports each
/// finished job exactly once.
class ForkPool {
 public:
  struct Finished {
    std::size_t index = 0;
    ForkedResult result;
    bool passed_limit = false;
  };

  ForkPool();
  /// Ends the children that still run.
  ~ForkPool();

  void start(std::size_t index, const std::function<std::string()>& work, Limits limits = {});
  std::size_t size() const;
  /// Returns the jobs that have ended, which may be none. It waits until a child writes or ends, or
  /// until the file descriptor `also` can be read, but no longer than a second or `most_s`.
  std::vector<Finished> wait(int also = -1, double most_s = 1);

 private:
  struct Job;
  std::list<Job> running_;
};

}  // namespace loopcast
