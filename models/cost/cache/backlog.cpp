#include "models/cost/cache/backlog.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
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
constexpr std::int64_t kLongestRest = 16;  ///< In rounds.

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
  /// No exception may leave an OpenMP region. After one, nothing more is done.
  template <class Work>
  void attempt(Work&& work) {
    try {
      if (!failed_) work();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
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
      log_(machine.caches.front().line_bytes) {}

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

bool Backlog::full() const { return log_.bytes() >= kMostLogBytes; }

/// Its caches are copied while the turns of the other host threads are still to come.
bool Backlog::is_worth_trying(std::size_t index, int host_threads) const {
  const PostponedTurn& turn = turns_[index];
  for (std::size_t other = index - std::min<std::size_t>(index, host_threads - 1); other < index;
       ++other) {
    if (turns_[other].caches.front() == turn.caches.front()) return false;
  }
  std::uint64_t bytes = 0;
  for (const Cache* cache : turn.caches) bytes += cache->bytes();
  return turn.effort >= std::max<std::int64_t>(kLeastEffortOfATurn, bytes / kBytesForASearch);
}

void Backlog::play(const PostponedTurn& turn, std::size_t first) {
  if (first == turn.end) return;
  shared_.select(turn.core, turn.tally);
  path_.select(turn.caches, turn.tally, shared_);
  for (std::size_t call = first; call < turn.end; ++call) log_.play(call, path_);
  path_.finish();
}

std::int64_t Backlog::play_in_parallel(int host_threads) {
  while (std::ssize(trials_) < host_threads) trials_.emplace_back(machine_, levels_);
  Relay relay;
  std::int64_t held = 0;
#pragma omp parallel num_threads(host_threads)
  {
    const int team = omp_get_num_threads();
    const auto own = static_cast<std::size_t>(omp_get_thread_num());
    TrialTurn& trial = trials_[own];
    bool tries = false;
    const auto prepare = [&](std::size_t index) {
      tries = index > 0 && index < turns_.size() && is_worth_trying(index, team);
      if (tries) trial.start(turns_[index], path_.habit);
    };
    relay.attempt([&] { prepare(own); });
#pragma omp barrier
    for (std::size_t index = own; index < turns_.size(); index += team) {
      const PostponedTurn& turn = turns_[index];
      if (tries) relay.attempt([&] { trial.run(log_, kMostTrialBytes / team); });
      relay.await(index);
      relay.attempt([&] {
        std::size_t rest = turn.first;
        if (tries && trial.holds()) {
          shared_.select(turn.core, turn.tally, true);
          rest = trial.commit(shared_, path_.habit);
          held += turn.effort * static_cast<std::int64_t>(rest - turn.first) /
                  static_cast<std::int64_t>(turn.end - turn.first);
        }
        play(turn, rest);
        prepare(index + team);
      });
      relay.pass();
    }
    relay.await(turns_.size());
  }
  omp_pause_resource_all(omp_pause_soft);
  relay.rethrow();
  return held;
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
  if (host_threads < 2) {
    for (const PostponedTurn& turn : turns_) play(turn, turn.first);
  } else {
    const bool paid = 3 * play_in_parallel(host_threads) >= effort;
    next_rest_ = paid ? 0 : std::min(2 * next_rest_ + 1, kLongestRest);
    resting_ = next_rest_ * std::ssize(turns_);
  }
  turns_.clear();
  log_.clear();
  closed_effort_ = 0;
}

}  // namespace loopcast::cost
