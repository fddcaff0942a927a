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
  /// Waits until a child has news or `also` can be read, but no longer than a second or `most_s`.
  std::vector<Finished> wait(int also = -1, double most_s = 1);

 private:
  struct Job;
  std::list<Job> running_;
};

}  // namespace loopcast
