#include "models/policy/dealer.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace loopcast::policy {

Dealer::Dealer(std::unique_ptr<Schedule> schedule, std::size_t most_logged)
    : schedule_(std::move(schedule)),
      needs_time_(schedule_->adaptive()),
      most_logged_(most_logged) {
  log_.reserve(most_logged);
}

Chunk Dealer::next(const Request& request) {
  std::unique_lock lock(mutex_, std::defer_lock);
  // The lock is held for nanoseconds, and going to sleep on it would take microseconds.
  constexpr int spins = 200;
  for (int tries = 0;; ++tries) {
    if (lock.try_lock()) {
      if (team_.empty() || !team_[request.thread].done) break;
      lock.unlock();
    }
    if (tries > spins) std::this_thread::yield();
  }
  if (team_.empty()) {
    team_.resize(working_ = request.threads);
    began_s_ = request.now_s;
    schedule_->begin(request.iterations, request.threads);
  }
  Member& member = team_[request.thread];
  const double previous_s = member.asked ? std::max(0.0, request.now_s - member.since_s) : 0;
  const Chunk chunk = schedule_->next(request.thread, previous_s);
  member = {.asked = true, .done = chunk.empty(), .since_s = request.now_s};
  if (log_.size() < most_logged_) log_.push_back({request, chunk});
  if (member.done && --working_ == 0) {
    schedule_->end(std::ranges::max(team_, {}, &Member::since_s).since_s - began_s_);
    team_.clear();
  }
  return chunk;
}

}  // namespace loopcast::policy
