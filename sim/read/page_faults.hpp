// The page faults of a program that is read, which has no real pages.
#pragma once

#include "sim/read/program/process.hpp"

namespace loopcast::reading {

/// Each array has so many fresh bytes: all, if it is static and the whole of `main` is timed, and
/// otherwise those that the timed part allocates. Its first misses are taken to be the first
/// touches of these, so that the faults fall on the loops and threads that make them, sampled or
/// not.
class PageFaults {
 public:
  explicit PageFaults(Process& process);

  /// The timed part begins.
  void start();
  /// Before the thread's turn is timed: the sites that had faults in it, with their seconds.
  std::vector<std::pair<int, double>> take(const Thread& thread);

 private:
  struct Fresh {
    double bytes = 0;
    double byte_s = 0;
    int field = cost::MemoryReads;  ///< The count of the lines that use them up.
  };

  void add(int storage, double bytes, std::uint64_t block_bytes);

  Process& process_;
  bool counts_ = false;
  std::vector<Fresh> fresh_;                    ///< By array.
  std::map<int, std::vector<int>> allocating_;  ///< By storage: the counters of the parts that do.
};

}  // namespace loopcast::reading
