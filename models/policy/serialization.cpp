#include "models/policy/serialization.hpp"

#include <algorithm>

namespace loopcast::policy {
namespace {

/// One step for the caches to adjust, and one to be measured.
constexpr int steps_of_a_trial = 2;

}  // namespace

Choice Serialization::decide(const Conditions& conditions) {
  if (conditions.threads != conditions_.threads || conditions.inputs != conditions_.inputs) {
    found_ = {};
    ++round_;
  }
  conditions_ = conditions;
  phase_ = Phase::Settled;
  if (conditions.threads == 1) return {Parallel};
  if (conditions.trips <= found_.loses_up_to) return {Serial};
  if (conditions.trips >= found_.wins_from) return {Parallel};

  const double saved_s = iteration_s_ * conditions.trips * (1 - 1.0 / conditions.threads);
  if ((saved_s > found_.overhead_s) != found_.parallel) ++round_;
  const Choice choice = selection_.decide({.inputs = round_});
  phase_ = choice.phase;
  return {choice.value == BinarySelection::Without ? Serial : Parallel, phase_};
}

void Serialization::observe(const Observation& observation) {
  if (std::exchange(phase_, Phase::Settled) != Phase::Trial) return;
  if (!std::exchange(found_.warm, true)) return;
  const double serial_s = iteration_s_ * conditions_.trips;
  found_.overhead_s = observation.elapsed_s - serial_s / conditions_.threads;
  found_.parallel = observation.elapsed_s < serial_s;
  (found_.parallel ? found_.wins_from : found_.loses_up_to) = conditions_.trips;
  selection_.observe({.verdict = found_.parallel ? Verdict::Independent : Verdict::Conflict});
}

std::size_t Guard::add_loop() {
  members_.emplace_back();
  return members_.size() - 1;
}

Choice Guard::review(std::size_t loop, const Choice& proposed) {
  Member& member = members_[loop];
  if (proposed.phase == Phase::Trial) member.proposed = member.judged = false;
  if (proposed.value == Serialization::Parallel) return proposed;
  member.proposed = true;
  const bool open = !member.judged || !trials_.empty();
  return {member.permitted ? Serialization::Serial : Serialization::Parallel,
          open ? Phase::Trial : Phase::Settled};
}

Choice Guard::decide(const Conditions& /*conditions*/) {
  const auto in_force = std::ranges::count_if(members_, &Member::permitted);
  const auto waits = [](const Member& member) { return member.proposed && !member.judged; };
  calm_steps_ = std::min(calm_steps_ + 1, steps_of_a_trial);
  const bool open = !trials_.empty() || std::ranges::any_of(members_, waits);
  return {in_force, open ? Phase::Trial : Phase::Settled};
}

void Guard::reverse(const Change& change) {
  for (const std::size_t loop : change) members_[loop].permitted = !members_[loop].permitted;
  calm_steps_ = 0;
}

void Guard::begin_search(double elapsed_s) {
  Change all;
  for (std::size_t loop = 0; loop < members_.size(); ++loop) {
    if (members_[loop].proposed && !std::exchange(members_[loop].judged, true)) all.push_back(loop);
  }
  if (all.empty()) return;
  best_s_ = elapsed_s;
  if (all.size() > 1) {
    for (const std::size_t loop : all) trials_.push_back({loop});
  }
  trials_.push_back(all);
  reverse(all);
}

void Guard::observe(const Observation& observation) {
  if (calm_steps_ < steps_of_a_trial) return;
  if (trials_.empty()) return begin_search(observation.elapsed_s);
  if (observation.elapsed_s < best_s_) {
    best_s_ = observation.elapsed_s;
  } else {
    reverse(trials_.back());
  }
  trials_.pop_back();
  if (!trials_.empty()) reverse(trials_.back());
}

}  // namespace loopcast::policy
