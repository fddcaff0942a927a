// Teams and barriers, with what they cost, and the order in which threads run.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <vector>

#include "sim/node/clocks.hpp"
#include "sim/node/turns.hpp"
#include "workloads/point.hpp"

namespace loopcast::node {

struct Sharing;

/// The team of one execution of a parallel region.
struct Group {
  struct Member {
    Thread* thread = nullptr;
    std::size_t sharings = 0, singles = 0;  ///< How many it has met in this region.
    Sharing* sharing = nullptr;
    std::optional<double> chunk_started_s;
    std::uint64_t work_before_sharing = 0;
    bool arrived = false, joins = false;  ///< At a barrier, which may be the region's end.
  };

  Group* outer = nullptr;
  int outer_rank = 0;   ///< Of its first thread, in `outer`.
  bool nested = false;  ///< Threads outside it are running too.
  std::vector<Member> members;
  int arrived = 0;
  std::size_t singles = 0;

  int size() const { return static_cast<int>(members.size()); }
};

/// A thread is running, ready, waiting or idle. The source takes the `next` that is ready, runs it
/// for a turn, and then makes it `ready` again, or calls something that does so in time. The next
/// is the one that has done least work, which the caches' state cannot change, so that a phase (the
/// time between two barriers) soon repeats exactly. Once threads race for something, it is the one
/// with the earliest clock.
class Team {
 public:
  Team(const Point& point, Source& source, Roster& roster, const MemoryPort& port,
       Extrapolation& extrapolation, Statistics& stats, Clocks& clocks, Turns& turns);

  /// Throws if the threads are deadlocked.
  Thread& next();
  void ready(Thread& thread);
  /// Whether the running thread would be the next if it were made ready.
  bool is_next(const Thread& thread) const;
  std::uint64_t work_in_phase(int thread) const {
    return roster_.threads[thread]->work - earlier_work_[thread];
  }
  /// Whether no ready thread lags behind it by a multiple of so much work.
  bool is_level(const Thread& thread, std::uint64_t grain) const;
  bool stalled() const { return ready_.empty(); }
  /// For a team that is told which thread runs, and never asked.
  void forget_order() { ready_.clear(); }
  void settle();
  /// For the rest of the phase, threads run in the order of their clocks.
  void race();
  /// Counts the phases so far.
  std::uint64_t phase() const { return phase_; }

  /// Throws unless a region may have so many threads.
  void check_size(std::int64_t size, const Call& call) const;
  /// Makes all the threads of the new team ready.
  Group& fork(Thread& master, int size, const Call& call);
  /// A barrier, or the join that ends the region. The last thread to come gets true, and makes
  /// those ready that go on.
  bool arrive(Thread& thread, const Call& call, bool joins);
  /// A thread that has arrived at a barrier leaves it again at that time, to do other work.
  void recall(Thread& thread, double at_s);

  /// The thread does not run until it is woken.
  void wait(const Thread& thread, const Call& call) { waits_at_[thread.number] = call; }
  /// Makes it ready, and no earlier than `at_s`. Its wait counts as `cause`.
  void wake(Thread& thread, double at_s, int cause);
  /// Where it waited.
  Call stop_waiting(const Thread& thread);

 private:
  void add_threads(int count, bool nested);
  void spend_all(const Group& group, double seconds, int site, int cause, ThreadState state);
  void new_phase();
  void enlist(Group& group, Thread& master, int size);
  void disband(Group& group);
  bool later(int a, int b) const;

  const Point& point_;
  const Runtime& runtime_;
  Source& source_;
  Roster& roster_;
  const MemoryPort& port_;
  Extrapolation& extrapolation_;
  Statistics& stats_;
  Clocks& clocks_;
  Turns& turns_;

  std::list<Group> groups_;  ///< The first is the initial thread, outside any region.
  std::vector<int> ready_;   ///< A heap.
  std::vector<std::optional<Call>> waits_at_;  ///< By thread.
  std::vector<std::uint64_t> earlier_work_;    ///< By thread: its work before this phase.
  bool racing_ = false;
  std::uint64_t phase_ = 0;
};

}  // namespace loopcast::node
