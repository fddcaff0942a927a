// A turn, taken ahead of its time through copies of its core's private caches. It touches nothing
// that another host thread may use, and keeps what leaves the caches until the turn is due.
#pragma once

#include <span>
#include <vector>

#include "models/cost/cache/private_path.hpp"
#include "models/cost/cache/turn_log.hpp"

namespace loopcast::cost {

struct PostponedTurn {
  int core = 0;
  std::span<Cache* const> caches;  ///< As `PrivatePath` takes them.
  Tally tally;
  int slots = 0;
  std::size_t first = 0, end = 0;  ///< Its calls in the log.
  std::int64_t effort = 0;
};

class TrialTurn final : private Outlet {
 public:
  TrialTurn(const Machine& machine, int levels) : path_(machine, levels) {}

  /// Copies the caches. `turn` must last until it is committed.
  void start(const PostponedTurn& turn, const PrivatePath::Habit& habit);
  /// Stops early once what left the caches takes `most_bytes`.
  void run(const TurnLog& log, std::size_t most_bytes);
  /// Whether no other core has changed the real caches since they were copied.
  bool holds() const;
  /// Puts the copies in their place, adds the counts, and passes on what left them. Returns the
  /// first call that is still to be played.
  std::size_t commit(Outlet& outlet, PrivatePath::Habit& habit);

 private:
  struct Batch {
    bool of_runs = false;
    std::size_t first = 0, count = 0;
  };

  void take(std::span<Event> events) override;
  void take(std::span<const Run> runs) override;

  PrivatePath path_;
  const PostponedTurn* turn_ = nullptr;
  std::vector<Cache> copies_;
  std::vector<Cache*> caches_;
  std::vector<std::uint64_t> changes_;  ///< Of each cache, when it was copied.
  std::vector<std::uint64_t> counts_;
  std::size_t next_ = 0;

  std::vector<Batch> batches_;
  std::vector<Event> events_;
  std::vector<Run> runs_;
};

}  // namespace loopcast::cost
