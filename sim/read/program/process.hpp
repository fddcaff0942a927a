// What a running program consists of: its threads, and all that they share.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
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

/// The effort of simulating is counted in accesses, iterations and branches. A sampling window
/// takes this much at least.
inline constexpr double minimum_effort = 1 << 15;
/// A thread's turn, which ends at each lock or chunk, takes about this much.
inline constexpr double turn_effort = 64;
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

  /// The work that is left to its turn.
  std::uint64_t room() const { return work_limit - std::min(work, work_limit); }
  // Of its present execution of a loop, so far. The iterations count as 1 at least.
  std::int64_t work_in(const LoopCode& loop) const {
    return static_cast<std::int64_t>(work) - registers[loop.entered];
  }
  std::int64_t iterations_in(const LoopCode& loop) const {
    return std::max<std::int64_t>(registers[loop.trips] - registers[loop.left], 1);
  }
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
  const Point& point;
  const skeleton::Skeleton& skeleton;
  const Code& code;
  const ir::Program& program = point.workload.program;
  const Machine& machine = point.machine;
  Objects objects{skeleton, program, point.settings.placement, cost::largest_line(machine)};
  cost::Prefetcher prefetcher{machine.core.prefetch_reach, machine.core.prefetch_training,
                              cost::first_line(machine)};
  std::int64_t way_bytes = cost::way_bytes(machine);  ///< Of the first cache; 0 if it has one set.

  bool batches = true;  ///< The reference runs nests and indirect loops one iteration at a time.
  std::deque<Thread> threads;
  int max_threads = point.settings.threads;  ///< The team that a region gets by default.
  std::uint64_t turn = 0;                    ///< How often the interpreter has been entered.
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
  /// Whether the thread passes by the caches, and only touches its pages.
  bool only_places(const Thread& thread) const {
    return thread.sample.places_only || extrapolation.sample.places_only;
  }
  /// What the loop and those inside it add to: counters, slots, and the bytes by NUMA domain.
  std::array<std::span<std::uint64_t>, 3> counts_of(const LoopCode& loop,
                                                    node::Activity& all) const {
    return {loop.counters.of(all.counters), loop.slots.of(all.slots, port.slot_width),
            all.domain_bytes};
  }
};

}  // namespace loopcast::reading
