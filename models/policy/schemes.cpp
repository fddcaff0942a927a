#include "models/policy/schemes.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <limits>

namespace loopcast::policy {

Choice BinarySelection::decide(const Conditions& conditions) {
  if (conditions.inputs != verified_.inputs || conditions.trips != verified_.trips) passed_.reset();
  if (passed_) return {*passed_ ? With : Without};
  verified_ = conditions;
  return {Verify, Phase::Trial};
}

void BinarySelection::observe(const Observation& observation) {
  if (!passed_) passed_ = observation.verdict != Verdict::Conflict;
}

Search::Search(Scheme scheme, std::vector<std::int64_t> candidates)
    : scheme_(scheme), candidates_(std::move(candidates)) {
  assert(!candidates_.empty());
  if (candidates_.size() == 1) next_ = 1;
}

Choice Search::choice() const {
  if (next_ < candidates_.size()) return {candidates_[next_], Phase::Trial};
  return {candidates_[best_]};
}

void Search::report(double cost) {
  if (next_ == candidates_.size()) return;
  if (std::isnan(cost) || cost < 0) cost = std::numeric_limits<double>::infinity();
  const bool worse = next_ > 0 && cost > best_cost_;
  if (next_ == 0 || cost < best_cost_) {
    best_ = next_;
    best_cost_ = cost;
  }
  next_ = worse && scheme_ == Scheme::Iterative ? candidates_.size() : next_ + 1;
}

Selection::Selection(Scheme scheme, Candidates candidates)
    : scheme_(scheme), candidates_(std::move(candidates)) {}

Selection::Selection(Scheme scheme, std::vector<std::int64_t> candidates)
    : Selection(scheme, [fixed = std::move(candidates)](const Conditions&) { return fixed; }) {}

Choice Selection::decide(const Conditions& conditions) {
  if (std::exchange(inputs_, conditions.inputs) != conditions.inputs) {
    searches_.clear();
    current_ = nullptr;
  }
  const Key key{conditions.threads, size_class(conditions.trips)};
  if (current_ == nullptr || key != key_) {
    auto found = searches_.find(key_ = key);
    if (found == searches_.end()) {
      found = searches_.try_emplace(key, scheme_, candidates_(conditions)).first;
    }
    current_ = &found->second;
  }
  work_ = std::max(1.0, conditions.work > 0 ? conditions.work : conditions.trips);
  return current_->choice();
}

void Selection::observe(const Observation& observation) {
  if (current_ != nullptr) current_->report(observation.elapsed_s / work_);
}

int size_class(std::int64_t trips) {
  // The borders lie between the powers, so that 510 and 514 are one size.
  const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(trips, 0));
  return static_cast<int>(std::bit_width(size + size / 2));
}

}  // namespace loopcast::policy
