// Skips iterations that provably repeat earlier ones, and multiplies what those counted.
//
// A loop qualifies if its counter steers nothing, as that of time steps does. Iterations then
// repeat once the registers, the tracked memory and the caches are as they were.
#pragma once

#include <array>
#include <vector>

#include "sim/node/statistics.hpp"
#include "sim/read/program/process.hpp"

namespace loopcast::reading {

class Repeats {
 public:
  Repeats(Process& process, Statistics& stats)
      : process_(process), stats_(stats), watches_(process.code.loops.size()) {}

  /// At the head of a loop that holds no signal.
  void skip_equal(int index, Thread& thread);
  /// At the same place in an iteration of any other, with the whole team there and all its time
  /// in the statistics.
  void skip_across_phases(int index);

 private:
  struct Watch {
    // Which execution of the loop it is about.
    std::uint64_t turn = 0;
    std::int64_t entered = -1;

    bool armed = false;
    std::int64_t left = 0;    ///< Iterations, when it was armed.
    std::int64_t length = 1;  ///< It is armed anew after so many.
    int failures = 0, upsets = 0;

    // The state when it was armed.
    std::uint64_t version = 0, work = 0;
    std::vector<std::int64_t> registers;
    cost::Mark caches;
    std::array<std::vector<std::uint64_t>, 3> counts;  ///< See `Process::counts_of`.
    Statistics stats;
  };

  Watch& watch_of(int index, const Thread& thread);
  void arm(Watch& watch, const LoopCode& loop, Thread& thread, std::uint64_t worth);
  bool same_registers(const Watch& watch, const LoopCode& loop, Thread& thread);
  void skip(Watch& watch, const LoopCode& loop, Thread& thread);

  Process& process_;
  Statistics& stats_;
  std::vector<Watch> watches_;
};

}  // namespace loopcast::reading
