// The OpenMP runtime: teams, barriers, worksharing and locks, with what they cost. It also chooses
// which thread runs next: the one that has done least work, which the caches' state cannot change,
// so that a phase soon repeats exactly. Once threads race for something, it is the earliest.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "models/policy/schedule.hpp"
#include "sim/exec/clocks.hpp"
#include "sim/exec/effects.hpp"
#include "sim/exec/sampling/rounds.hpp"
#include "sim/exec/state.hpp"
#include "sim/point.hpp"

namespace loopcast::exec {

class Team {
 public:
  Team(const Point& point, State& state, Books& books, Clocks& clocks, Effects& effects,
       int domains);

  /// Takes the next thread to run. It runs again once it is made `ready`.
  Thread& next();
  void ready(Thread& thread);
  void settle();
  /// For the rest of the phase, threads run in the order of their clocks.
  void race();
  bool racing() const { return racing_; }
  /// Drops what the schedules have learned.
  void forget() { schedules_.clear(); }

  // Each of these makes the thread ready, at once or when it has waited.
  void fork(const SignalCode& signal);
  /// A barrier or a join. Returns whether the thread was the last to come.
  bool arrive(Thread& thread, const SignalCode& signal);
  void lock(Thread& thread, const SignalCode& signal);

  void unlock(Thread& thread, const SignalCode& signal);
  void reduce(Thread& thread, const SignalCode& signal);
  void single(Thread& thread, const SignalCode& signal);
  void share(Thread& thread, const SignalCode& signal);
  /// Whether the thread's next chunk depends on what the others have done.
  bool chunks_are_shared(const Thread& thread) const;
  /// Or else it parks the thread, to ask again.
  void next_chunk(Thread& thread, const SignalCode& signal);

  // For the sampler.
  bool stalled() const { return ready_.empty(); }
  std::uint64_t work_in_phase(int thread) const {
    return state_.threads[thread].work - members_[thread].earlier_work;
  }
  /// The team must be settled and stalled. No lock stays busy beyond this time.
  void set_clock(int thread, double now_s);
  /// Of the worksharing loop that the thread is parked in.
  sampling::Rounds* rounds(const Thread& thread) {
    return &*members_[thread.number].sharing->rounds;
  }
  /// Executions of schedules that select among the others.
  std::uint64_t selections() const { return selections_; }

 private:
  /// One execution of a worksharing loop.
  struct Sharing {
    int loop = 0;
    std::unique_ptr<policy::Schedule> schedule;
    std::int64_t chunk = 0;
    std::int64_t iterations = 0, dealt = 0, settle_at = 0;
    int unfinished = 0;
    int last_taker = -1;
    double started_s = 0;
    std::optional<sampling::Rounds> rounds;  ///< If they may be sampled.
  };

  struct Member {
    std::size_t sharings = 0, singles = 0;  ///< How many it has met in this region.
    Sharing* sharing = nullptr;
    std::optional<double> chunk_started_s;
    const SignalCode* waits_at = nullptr;
    std::uint64_t earlier_work = 0;  ///< Before this phase.
    std::uint64_t work_before_sharing = 0;
  };

  struct Lock {
    bool held = false;
    int last_holder = -1;
    double free_s = 0;
    std::deque<int> queue;
  };

  void add_threads(int count);
  int team_size(const SignalCode& signal) const;
  void spend_all(double seconds, int site, int cause, ThreadState state);
  void new_phase();
  void acquire(Thread& thread, const SignalCode& signal);
  Sharing start_sharing(Thread& thread, const SignalCode& signal);
  bool parks(Thread& thread, const SignalCode& signal);
  bool later(int a, int b) const;

  const Point& point_;
  const Runtime& runtime_;
  State& state_;
  Books& books_;
  Clocks& clocks_;
  Effects& effects_;
  int domains_;

  std::vector<int> ready_;  ///< A heap.
  std::vector<Member> members_;
  bool racing_ = false;
  int arrived_ = 0;
  std::size_t singles_ = 0;
  std::uint64_t selections_ = 0;
  std::map<std::size_t, Sharing> sharings_;  ///< Those under way, by their number in the region.
  std::map<std::pair<int, std::int64_t>, std::unique_ptr<policy::Schedule>>
      schedules_;  ///< At rest.
  std::vector<Lock> locks_;
};

}  // namespace loopcast::exec
