// What a running program consists of: its threads, and all that they share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "models/core/branch_predictor.hpp"
#include "sim/node/memory_port.hpp"
#include "sim/node/roster.hpp"
#include "sim/node/statistics.hpp"
#include "sim/read/program/code.hpp"
#include "sim/read/program/objects.hpp"
#include "sim/read/program/sampling_budget.hpp"

namespace loopcast::reading {

using node::no_limit;
using node::Statistics;

/// An irregular loop is looked at after so much work, and is then worth sampling the caches in.
inline constexpr std::uint64_t irregular_work = 1 << 20;

/// Where a thread waits for the sampler: at the head of a loop, or for its next chunk of one. Inner
/// places compare greater.
struct Parking {
  int loop = 0;
  bool at_head = true;

  auto operator<=>(const Parking&) const = default;
};

struct Thread : node::Thread, node::Activity {
  int next = 0;  ///< Instruction.
  std::vector<std::int64_t> registers;
  std::vector<int> published;            ///< Shared registers that the others have yet to see.
  std::map<int, std::int64_t> declared;  ///< Its own objects, by storage.
  std::uint64_t work_limit = no_limit;   ///< Its turn ends at so much work.
  std::optional<Parking> parked;
  int in_windows = -1;  ///< The loop whose caches are being sampled around it.
  std::optional<cost::BranchPredictor> predictor;  ///< From its first branch on data.
};

/// Memory that has been allocated and not yet touched, and whose page faults are still to come.
struct FreshMemory {
  struct Allocations {
    std::uint64_t count = 0, fresh_bytes = 0;  ///< In this turn.
    std::uint64_t last_fresh_bytes = 0;        ///< What the last got from the system.
  };

  std::map<int, Allocations> allocations;  ///< By storage.
  std::uint64_t untouched_bytes = 0;
};

/// `NodeRun` makes one process for a run, after it has compiled the program, and lends it to the
/// interpreter and its helpers. The references and the machine's figures never change. The node
/// keeps `roster` and `port` up to date, and adds to `threads` through the `Description`.
struct Process {
  const ir::Program& program;
  const skeleton::Skeleton& skeleton;
  const Code& code;
  Objects objects;
  const Core& core;
  cost::Prefetcher prefetcher;
  std::int64_t way_bytes = 0;  ///< Of the first cache; 0 if it has one set.

  bool batches = true;  ///< The reference runs nests and indirect loops one iteration at a time.
  std::deque<Thread> threads;
  int max_threads = 1;     ///< The team that a region gets unless it says otherwise.
  std::uint64_t turn = 0;  ///< How often the interpreter has been entered.
  FreshMemory fresh;
  SamplingBudget budget;
  /// By loop: whether it is, or is in, an irregular one whose caches are sampled. Nothing skips
  /// there.
  std::vector<char> windowed = std::vector<char>(code.loops.size());

  node::Roster roster;
  node::MemoryPort port;
  node::Extrapolation extrapolation;

  /// Changes whenever an iteration may not be repeated by the next.
  std::uint64_t version() const {
    return extrapolation.disturbances + objects.version() + fresh.untouched_bytes;
  }
};

}  // namespace loopcast::reading
