#include "models/cost/cache/trial_turn.hpp"

#include <algorithm>

namespace loopcast::cost {

void TrialTurn::start(const PostponedTurn& turn, const PrivatePath::Habit& habit) {
  turn_ = &turn;
  path_.habit = habit;
  caches_.clear();
  changes_.clear();
  copies_.resize(turn.caches.size());
  for (std::size_t index = 0; index < turn.caches.size(); ++index) {
    copies_[index].copy(*turn.caches[index]);
    caches_.push_back(&copies_[index]);
    changes_.push_back(copies_[index].changes());
  }
}

void TrialTurn::run(const TurnLog& log, std::size_t most_bytes) {
  batches_.clear();
  events_.clear();
  runs_.clear();
  events_.reserve(most_bytes / sizeof(Event));
  runs_.reserve(most_bytes / sizeof(Run));
  counts_.assign(static_cast<std::size_t>(turn_->slots) * turn_->tally.width, 0);
  path_.select(caches_, {counts_.data(), turn_->tally.width}, *this);
  const auto bytes = [&] {
    return std::span(events_).size_bytes() + std::span(runs_).size_bytes();
  };
  for (next_ = turn_->first; next_ < turn_->end && bytes() < most_bytes; ++next_) {
    if (log.effort_of(next_) * sizeof(Run) > most_bytes) break;
    log.play(next_, path_);
  }
  path_.finish();
}

bool TrialTurn::holds() const {
  return std::ranges::equal(turn_->caches, changes_, {}, &Cache::changes);
}

std::size_t TrialTurn::commit(Outlet& outlet, PrivatePath::Habit& habit) {
  habit = path_.habit;
  for (std::size_t index = 0; index < copies_.size(); ++index)
    std::swap(*turn_->caches[index], copies_[index]);
  for (std::size_t index = 0; index < counts_.size(); ++index)
    turn_->tally.slots[index] += counts_[index];
  for (const auto [of_runs, first, count] : batches_) {
    of_runs ? outlet.take(std::span<const Run>(runs_).subspan(first, count))
            : outlet.take(std::span(events_).subspan(first, count));
  }
  return next_;
}

void TrialTurn::take(std::span<Event> events) {
  batches_.push_back({false, events_.size(), events.size()});
  events_.insert(events_.end(), events.begin(), events.end());
}

void TrialTurn::take(std::span<const Run> runs) {
  batches_.push_back({true, runs_.size(), runs.size()});
  runs_.insert(runs_.end(), runs.begin(), runs.end());
}

}  // namespace loopcast::cost
