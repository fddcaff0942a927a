// What a running program consists of: its threads, and all that they share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "models/core/branch_predictor.hpp"
#include "sim/node/state.hpp"
#include "sim/node/statistics.hpp"
#include "sim/read/program/code.hpp"
#include "sim/read/program/objects.hpp"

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

struct State : node::State {
  const ir::Program& program;
  const skeleton::Skeleton& skeleton;
  const Code& code;
  Objects objects;
  const Core& core;
  cost::Prefetcher prefetcher;
  std::int64_t way_bytes = 0;  ///< Of the first cache; 0 if it has one set.

  bool batches = true;  ///< The reference runs nests and indirect loops one iteration at a time.
  std::deque<Thread> threads;
  int max_threads = 1;  ///< The team that a region gets unless it says otherwise.
  std::uint64_t turn = 0;
  struct Allocations {
    std::uint64_t count = 0, fresh_bytes = 0;  ///< In this turn.
    std::uint64_t last_fresh_bytes = 0;        ///< What the last got from the system.
  };
  std::map<int, Allocations> allocations;  ///< By storage.
  std::uint64_t fresh_bytes = 0;           ///< That have yet to be touched for the first time.
  bool may_sample = false, sampling = false;
  /// What the timed part has cost the host, in about nanoseconds, as of the last heartbeat; what a
  /// unit of work has lately cost; and how much may be spent on careful sampling.
  double effort = 0, effort_per_work = 0.25;
  double careful_effort = std::numeric_limits<double>::infinity();
  /// By loop: whether it is, or is in, an irregular one whose caches are sampled. Nothing skips
  /// there.
  std::vector<char> windowed = std::vector<char>(code.loops.size());

  std::uint64_t version() const { return events + objects.version() + fresh_bytes; }
};

}  // namespace loopcast::reading
