// What a run on several ranks sent, and where its time went.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace loopcast {

struct Traffic {
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
};

/// Inspection includes scheduling, and communication includes waiting.
struct RankTimes {
  double inspect_s = 0, schedule_s = 0, communicate_s = 0, wait_s = 0, compute_s = 0;
};

/// One array between two ranks. A message that carries two arrays counts for both, and they share
/// its waiting time by their bytes.
struct PairResult {
  std::string array;
  int from = 0, to = 0;
  Traffic traffic;
  double wait_s = 0;
};

/// A loop nest, or a lone statement, that touches distributed arrays.
struct NestResult {
  std::string label;
  int line = 0;
  std::string strategy;  ///< How its remote reads were found; empty if it can have none.
  RankTimes times;       ///< Means over ranks.
  Traffic traffic, broadcasts, reductions;
  std::uint64_t local_reads = 0, remote_reads = 0;
  std::uint64_t local_assignments = 0, remote_assignments = 0;  ///< By whether they read remotely.
  std::vector<PairResult> pairs;
};

/// A place where the program calls MPI.
struct CallResult {
  std::string function, file;
  int line = 0;
  std::uint64_t calls = 0;  ///< By all ranks.
  RankTimes times;          ///< Means over ranks. The computation is that since the call before.
  Traffic traffic;
};

struct PhaseTimes {
  double startup_s = 0, in_s = 0, in_wait_s = 0, execute_s = 0, out_s = 0;
};

struct RankResult {
  int rank = 0, node = 0;
  RankTimes times;
  PhaseTimes phases;
  Traffic sent;
};

struct LayoutResult {
  std::string array, layout, grid;
};

struct DistributedResult {
  int ranks = 1;
  int nodes = 0;           ///< That had any; 0 for a native run.
  std::string contention;  ///< The level that was simulated; empty for a native run.
  bool comparable = true;  ///< False if it was measured on more ranks than cores.
  RankTimes times;         ///< Means over ranks.
  PhaseTimes phases;       ///< Means over ranks.
  Traffic traffic;         ///< Array data between ranks, or the program's own sends.
  Traffic collectives, inspector, host;
  std::vector<LayoutResult> layouts;
  std::vector<NestResult> nests;
  std::vector<RankResult> by_rank;
  // Of a program that calls MPI itself.
  std::vector<CallResult> calls;  ///< The longest first.
  std::vector<PairResult> pairs;
};

}  // namespace loopcast
