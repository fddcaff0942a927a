// The page faults of a program that is read, which has no real pages.
#pragma once

#include "sim/node/node.hpp"
#include "sim/read/program/process.hpp"

namespace loopcast::reading {

/// Each array has so many fresh bytes: all, if it is static and the whole of `main` is timed, and
/// otherwise those that the timed part allocates. Its first misses are taken to be the first
/// touches of these, so that the faults fall on the loops and threads that make them, sampled or
/// not.
class PageFaults {
 public:
  PageFaults(const Machine& machine, Process& process);

  /// The timed part begins.
  void start();
  /// Looks at the thread's counts, before its turn is timed.
  void count(const Thread& thread);
  /// After that.
  void charge(const Thread& thread, node::Clocks& clocks);

 private:
  struct Fresh {
    double bytes = 0;
    double byte_s = 0;
    int field = cost::MemoryReads;  ///< The count of the lines that use them up.
  };

  void add(int storage, double bytes, std::uint64_t block_bytes);

  const Machine& machine_;
  Process& process_;
  bool counts_ = false;
  std::vector<Fresh> fresh_;                    ///< By array.
  std::map<int, std::vector<int>> allocating_;  ///< By storage: the counters of the parts that do.
  std::vector<std::pair<int, double>> due_;     ///< Sites and seconds.
};

}  // namespace loopcast::reading
