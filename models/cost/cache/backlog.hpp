// Postponed turns, and how they are shared out among the host's cores with OpenMP.
//
// Each host thread tries a turn on copies of its private caches. The turns then take effect one by
// one, in their order, and only there meet coherence and the shared levels. If an earlier one has
// meanwhile reached into a later one's caches, that trial is dropped and the turn is played again.
#pragma once

#include <deque>
#include <vector>

#include "models/cost/cache/shared_path.hpp"
#include "models/cost/cache/trial_turn.hpp"

namespace loopcast::cost {

class Backlog {
 public:
  /// `path` covers the first `levels` caches, which must be at least one.
  Backlog(const Machine& machine, int levels, PrivatePath& path, SharedPath& shared);

  /// False for some turns after the host's other cores were busy, or of little use.
  bool accepts();
  /// What goes into the log from now on is this turn's.
  void open(PostponedTurn turn);
  TurnLog& log() { return log_; }
  bool empty() const { return turns_.empty(); }
  /// Plays all turns. No host thread outlives the call, so the process may fork afterwards.
  void catch_up(int host_cores);

 private:
  void close();
  bool is_worth_trying(std::size_t index, std::size_t host_threads) const;
  /// Plays what the trial, if any, has left.
  void settle(const PostponedTurn& turn, TrialTurn* trial);
  /// Returns the CPU time that one host thread would have needed.
  double play_in_parallel(int host_threads);

  const Machine& machine_;
  int levels_;
  PrivatePath& path_;
  SharedPath& shared_;
  TurnLog log_;
  std::vector<PostponedTurn> turns_;
  std::int64_t closed_effort_ = 0;
  std::deque<TrialTurn> trials_;  ///< By host thread.
  std::int64_t resting_ = 0, next_rest_ = 0;
};

}  // namespace loopcast::cost
