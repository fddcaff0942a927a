// What a running program consists of: its threads, and all that they share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "models/cost/cache/memory_system.hpp"
#include "models/policy/schedule.hpp"
#include "sim/exec/code.hpp"
#include "sim/exec/objects.hpp"

namespace loopcast::exec {

inline constexpr std::uint64_t kNoLimit = std::numeric_limits<std::uint64_t>::max();

/// What is being simulated counts for nothing while the sampler makes its estimate.
struct Weighing {
  double weight = 1;
  bool places_only = false;  ///< It passes by the caches, and only touches its pages.
  /// The present turn's counts hold an estimate, or work that only placed pages.
  bool is_made_up = false;
};

/// Where a thread waits for the sampler: at the head of a loop, or for its next chunk of one. Inner
/// places compare greater.
struct Parking {
  int loop = 0;
  bool at_head = true;

  auto operator<=>(const Parking&) const = default;
};

struct Thread {
  int number = 0;
  int core = 0;
  int next = 0;  ///< Instruction.
  std::vector<std::int64_t> registers;
  std::vector<int> published;            ///< Shared registers that the others have yet to see.
  std::map<int, std::int64_t> declared;  ///< Its own objects, by storage.
  std::uint64_t work = 0;                ///< Accesses, iterations and branches so far.
  std::uint64_t work_limit = kNoLimit;   ///< Its turn ends here.

  Weighing weighing;
  std::optional<Parking> parked;

  // What it has done since it was last timed.
  std::vector<std::uint64_t> counters, slots, domain_bytes;
  std::vector<int> touched;      ///< Sites.
  std::vector<char> is_touched;  ///< By site.

  void touch(int site) {
    if (is_touched[site] != 0) return;
    is_touched[site] = 1;
    touched.push_back(site);
  }
};

/// While a loop's iteration is watched: for how many more its accesses stay in the same lines.
struct Slack {
  int loop = -1;
  std::vector<std::int64_t> slopes;  ///< By reference: bytes from one iteration to the next.
  std::int64_t iterations = 0;

  /// A reference's access must stay in its aligned stretch of 2 to the `shift` bytes.
  void watch(int reference, std::uint64_t address, int shift) {
    const std::int64_t slope = slopes[reference];
    if (slope == 0) return;
    const std::int64_t last = (std::int64_t{1} << shift) - 1;
    const auto offset = static_cast<std::int64_t>(address & last);
    iterations = std::min(iterations, (slope > 0 ? last - offset : offset) / std::abs(slope));
  }
};

struct State {
  const ir::Program& program;
  const skeleton::Skeleton& skeleton;
  const Code& code;
  Objects objects;
  int line_shift = 0;          ///< Of the first cache.
  std::int64_t way_bytes = 0;  ///< Likewise; 0 if it has one set.
  int slot_width = 0;

  bool batches = true;  ///< The reference runs indirect loops one iteration at a time.
  cost::MemorySystem* memory = nullptr;
  std::deque<Thread> threads;
  int team = 1;         ///< The first so many threads are running.
  int max_threads = 1;  ///< The team that a region gets unless it says otherwise.
  bool alone = true;    ///< No other thread could run.
  std::uint64_t turn = 0;
  /// Grows when something happens that rules out skipping to a later iteration.
  std::uint64_t events = 0;
  Slack slack;
  bool may_sample = false, sampling = false;
  Weighing weighing;  ///< For all threads. It applies only in the books.
  /// If set, it makes the schedule of a shared loop, by id, or gives null to leave that to the
  /// team.
  std::function<std::unique_ptr<policy::Schedule>(int)> own_schedule;

  std::uint64_t version() const { return events + objects.version(); }
};

}  // namespace loopcast::exec
