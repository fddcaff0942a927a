// What one run took, and why. The simulator and the native backend both fill this.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/rank_results.hpp"

namespace loopcast {

/// Summed over cores.
struct Counts {
  std::uint64_t accesses = 0;
  std::vector<std::uint64_t> misses;       ///< By `Result::levels`; empty if not known (native).
  std::vector<std::uint64_t> write_backs;  ///< By level, and empty if not known.
  std::uint64_t tlb_misses = 0;
  std::uint64_t invalidations = 0;   ///< Lines taken from another core's cache by a write.
  std::uint64_t cache_to_cache = 0;  ///< Misses served by another core's dirty line.
  std::uint64_t false_sharing = 0;   ///< Invalidations of a line that keeps changing hands.
  std::uint64_t memory_bytes = 0;    ///< Read from and written to memory.
  std::uint64_t remote_bytes = 0;    ///< The part of them that is in another NUMA domain.
};

/// A share of the time, as a mean over threads. A run's or a loop's causes add up to its time.
struct Cause {
  std::string name;  ///< Such as "arithmetic", "L2", "memory bandwidth" or "imbalance".
  double time_s = 0;
};

struct ArrayResult {
  std::string name;
  std::uint64_t bytes = 0;
  Counts counts;
};

/// What was done that can cost more than it seems to. Summed over threads; 0 in a native run.
struct Operations {
  double flops = 0;
  double divider_s = 0;  ///< For which the unit for divisions and square roots was busy.
  double mispredictions = 0;
  double draws = 0;  ///< Calls of `rand`.
  double allocations = 0, frees = 0;
  double strided_misses = 0;  ///< In the first cache, by references that leap in even steps.

  void add(const Operations& other, double times = 1) {
    for (const auto member :
         {&Operations::flops, &Operations::divider_s, &Operations::mispredictions,
          &Operations::draws, &Operations::allocations, &Operations::frees,
          &Operations::strided_misses})
      this->*member += times * other.*member;
  }
};

/// One loop of the source, with everything that runs inside it.
struct LoopResult {
  int id = 0;                    ///< `ir::Loop::id`.
  int parent = -1;               ///< The id of the loop that it first ran inside, across calls.
  std::vector<int> outer_loops;  ///< The ids of all that it ever ran inside; empty in a native run.
  std::string label;
  std::string function;
  std::string file;
  int line = 0;
  bool parallel = false;  ///< Its iterations are shared out among threads.
  std::uint64_t executions = 0;
  std::uint64_t iterations = 0;
  double time_s = 0;    ///< Elapsed, with a parallel loop's fork, join and waiting.
  double useful_s = 0;  ///< Mean over the run's threads; over `time_s`, the efficiency.
  int vector_lanes = 1;
  Counts counts;
  std::vector<Cause> causes;        ///< Largest first.
  std::vector<ArrayResult> arrays;  ///< Worst first.
  Operations operations;
  std::string why_scalar;  ///< LLVM's reason for not vectorizing it, if it gave one.
};

/// A place where the program makes OpenMP tasks.
struct TaskResult {
  std::string file;
  int line = 0;
  std::uint64_t tasks = 0;
};

struct ThreadResult {
  int thread = 0;
  int core = 0;
  double useful_s = 0;
  double synchronization_s = 0;  ///< Barriers and locks, waiting included.
  double fork_join_s = 0;        ///< Fork, join and chunk hand-out.
  double idle_s = 0;
  Counts counts;
};

/// Time during which a routine was the innermost instrumented one.
struct RoutineResult {
  std::string name;
  double time_s = 0;
  std::vector<double> useful_s;  ///< By thread.
};

/// What an adaptive policy chose for a loop, and what came of it until the next decision.
struct Decision {
  std::string loop;    ///< Its label.
  std::string policy;  ///< As it was set: "tile=k-ary".
  std::string choice;  ///< Such as "64", "serial" or "factoring".
  bool trial = false;  ///< It was made only to be observed.
  double time_s = 0;   ///< Since the start of the run.
  /// The executions of the loop that were observed under it, and their sums.
  std::uint64_t executions = 0;
  std::uint64_t iterations = 0;
  double elapsed_s = 0;
};

struct Result {
  bool ok = true;
  std::string failure;   ///< Why not, if not `ok`.
  std::string fidelity;  ///< "exact", "sampled", "reference" or "native".
  std::string method;    ///< "read" or "execute".
  double time_s = 0;
  double parallel_efficiency = 1;
  std::optional<double> noise;      ///< Native runs: the relative uncertainty of `time_s`.
  std::vector<std::string> levels;  ///< The machine's cache names, innermost first.
  Counts counts;
  double flops = 0;           ///< Additions, multiplications and divisions; 0 if not known.
  std::vector<Cause> causes;  ///< Largest first: the first is what bounds the run.
  std::vector<LoopResult> loops;
  std::vector<ArrayResult> arrays;
  std::vector<ThreadResult> threads;
  std::vector<RoutineResult> routines;
  std::vector<Decision> decisions;  ///< In order of time.
  std::vector<std::string> notes;   ///< Whatever was assumed, skipped or approximated.
  std::optional<DistributedResult> distributed;
  /// What the reader had to guess, and the result hangs on. The notes say more.
  std::vector<std::string> guesses;
  std::string output;  ///< The end of what an executed program printed.
  /// By path, the digests of the user's files that it read; empty for one that it missed.
  std::map<std::string, std::string> files_read;
  std::vector<TaskResult> tasks;
};

}  // namespace loopcast
