#include "models/cost/cache/backlog.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <exception>

namespace loopcast::cost {
namespace {

constexpr std::size_t kMostLogBytes = std::size_t{16} << 20;
constexpr std::size_t kMostTrialBytes = std::size_t{32} << 20;  ///< For all host threads together.
constexpr int kMostHostThreads = 16;
/// In searches of a set: what pays for waking a host thread, and for starting one.
constexpr std::int64_t kLeastEffortOfATurn = 1 << 13;
constexpr std::int64_t kLeastEffortOfAThread = 1 << 16;
/// Copying so many bytes of a cache costs less than half a search.
constexpr std::uint64_t kBytesForASearch = 16;
/// A round that is not so much faster than one thread would be is followed by a rest.
constexpr double kLeastGain = 1.1;
constexpr std::int64_t kLongestRest = 64;  ///< In rounds.

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// Lets host threads do their steps in a given order. Those that wait sleep, where OpenMP's
/// `ordered` would have them spin.
class Relay {
 public:
  void await(std::size_t step) const {
    for (std::size_t now = step_; now != step; now = step_) step_.wait(now);
  }
  void pass() {
    ++step_;
    step_.notify_all();
  }
  /// Returns the CPU time. No exception may leave an OpenMP region; after one, nothing more is
  /// done.
  template <class Work>
  double attempt(Work&& work) {
    const double start_s = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    try {
      if (!failed_) work();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    return seconds_on(CLOCK_THREAD_CPUTIME_ID) - start_s;
  }
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::atomic<std::uint32_t> step_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

Backlog::Backlog(const Machine& machine, int levels, PrivatePath& path, SharedPath& shared)
    : machine_(machine),
      levels_(levels),
      path_(path),
      shared_(shared),
      log_(machine.caches.front().line_bytes, kMostLogBytes) {}

bool Backlog::accepts() {
  if (resting_ == 0) return true;
  --resting_;
  return false;
}

void Backlog::open(PostponedTurn turn) {
  close();
  turn.first = log_.calls();
  turns_.push_back(turn);
}

void Backlog::close() {
  if (turns_.empty()) return;
  turns_.back().end = log_.calls();
  turns_.back().effort = log_.effort() - std::exchange(closed_effort_, log_.effort());
}

/// Its caches are copied while the turns of the other host threads are still to come.
bool Backlog::is_worth_trying(std::size_t index, std::size_t host_threads) const {
  const PostponedTurn& turn = turns_[index];
  for (std::size_t other = index - std::min(index, host_threads - 1); other < index; ++other) {
    if (turns_[other].caches.front() == turn.caches.front()) return false;
  }
  std::uint64_t bytes = 0;
  for (const Cache* cache : turn.caches) bytes += cache->bytes();
  return turn.effort >= std::max<std::int64_t>(kLeastEffortOfATurn, bytes / kBytesForASearch);
}

void Backlog::settle(const PostponedTurn& turn, TrialTurn* trial) {
  std::size_t first = turn.first;
  if (trial != nullptr) {
    shared_.select(turn.core, turn.tally, true);
    first = trial->commit(shared_, path_.habit);
  }
  shared_.select(turn.core, turn.tally);
  path_.select(turn.caches, turn.tally, shared_);
  for (std::size_t call = first; call < turn.end; ++call) log_.play(call, path_);
  path_.finish();
}

double Backlog::play_in_parallel(int host_threads) {
  while (std::ssize(trials_) < host_threads) trials_.emplace_back(machine_, levels_);
  Relay relay;
  double needed_s = 0;
#pragma omp parallel num_threads(host_threads)
  {
    // At step n, a host thread settles turn n - team and then copies the caches for turn n.
    const auto team = static_cast<std::size_t>(omp_get_num_threads());
    const std::size_t steps = turns_.size() + team;
    TrialTurn& trial = trials_[omp_get_thread_num()];
    bool tries = false;
    for (std::size_t step = omp_get_thread_num(); step < steps; step += team) {
      const double trial_s =
          tries ? relay.attempt([&] { trial.run(log_, kMostTrialBytes / team); }) : 0;
      relay.await(step);
      if (step >= team) {
        const bool holds = tries && trial.holds();
        needed_s += (holds ? trial_s : 0) +
                    relay.attempt([&] { settle(turns_[step - team], holds ? &trial : nullptr); });
      }
      tries = step > 0 && step < turns_.size() && is_worth_trying(step, team);
      if (tries) relay.attempt([&] { trial.start(turns_[step], path_.habit); });
      relay.pass();
    }
    relay.await(steps);
  }
  omp_pause_resource_all(omp_pause_soft);
  relay.rethrow();
  return needed_s;
}

void Backlog::catch_up(int host_cores) {
  close();
  std::int64_t effort = 0;
  std::int64_t long_turns = 0;
  for (std::size_t index = 0; index < turns_.size(); ++index) {
    if (!is_worth_trying(index, 2)) continue;
    effort += turns_[index].effort;
    ++long_turns;
  }
  const auto host_threads = static_cast<int>(std::min<std::int64_t>(
      {host_cores, kMostHostThreads, long_turns, effort / kLeastEffortOfAThread}));
  const double start_s = seconds_on(CLOCK_MONOTONIC);
  double needed_s = 0;
  if (host_threads >= 2) {
    needed_s = play_in_parallel(host_threads);
  } else {
    for (const PostponedTurn& turn : turns_) settle(turn, nullptr);
  }
  if (host_threads >= 2 || log_.full()) {
    const bool paid = needed_s >= kLeastGain * (seconds_on(CLOCK_MONOTONIC) - start_s);
    resting_ = paid ? 0 : next_rest_ * std::ssize(turns_);
    next_rest_ = paid ? 0 : std::min(4 * next_rest_ + 2, kLongestRest);
  }
  turns_.clear();
  log_.clear();
  closed_effort_ = 0;
}

}  // namespace loopcast::cost
