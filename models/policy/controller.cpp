#include "models/policy/controller.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "models/policy/dependence_test.hpp"
#include "models/policy/tiling.hpp"

namespace loopcast::policy {
namespace {

class Probe final : public Policy {
 public:
  explicit Probe(std::int64_t value) : value_(value) {}

  Choice decide(const Conditions& /*conditions*/) override {
    return {value_, warm_ ? Phase::Watching : Phase::Trial};
  }
  void observe(const Observation& /*observation*/) override { warm_ = true; }

 private:
  std::int64_t value_;
  bool warm_ = false;
};

std::unique_ptr<Policy> policy_of(const DecisionPoint& site) {
  using enum DecisionPoint::Kind;
  switch (site.kind) {
    case KaryTile:
    case IterativeTile: {
      const Scheme scheme = site.kind == KaryTile ? Scheme::Kary : Scheme::Iterative;
      if (site.choices.empty()) return make_tiling(scheme);
      return std::make_unique<Selection>(scheme, site.choices);
    }
    case Serialization:
      return std::make_unique<policy::Serialization>(site.base_s);
    case Guard:
      return std::make_unique<policy::Guard>();
    case AlwaysTest:
    case ReuseTest:
      return std::make_unique<DependenceTest>(site.kind == ReuseTest);
    default:
      return std::make_unique<policy::Probe>(site.choices.empty() ? 0 : site.choices[0]);
  }
}

}  // namespace

class Controller::RecordedSchedule final : public Schedule {
 public:
  RecordedSchedule(Controller& controller, int site, std::unique_ptr<Schedule> inner)
      : controller_(controller), site_(site), inner_(std::move(inner)) {}

  void begin(std::int64_t iterations, int threads) override {
    inner_->begin(iterations, threads);
    controller_.begin(site_, *inner_->selected(), iterations);
  }
  Chunk next(int thread, double previous_s) override { return inner_->next(thread, previous_s); }
  void end(double elapsed_s) override {
    inner_->end(elapsed_s);
    controller_.add(site_, {elapsed_s});
  }
  bool shared() const override { return inner_->shared(); }
  bool adaptive() const override { return inner_->adaptive(); }
  std::optional<Choice> selected() const override { return inner_->selected(); }

 private:
  Controller& controller_;
  int site_;
  std::unique_ptr<Schedule> inner_;
};

Controller::Controller(std::span<const DecisionPoint> sites, std::function<double()> clock,
                       std::size_t most_logged)
    : clock_(std::move(clock)), most_logged_(most_logged), log_(most_logged) {
  log_.clear();  // Its pages have been touched, so that logging faults on none.
  for (const DecisionPoint& site : sites) {
    Decider decider{.site = site, .policy = policy_of(site)};
    if (site.guard >= 0) {
      decider.guard = &dynamic_cast<Guard&>(*deciders_.at(site.guard).policy);
      decider.member = decider.guard->add_loop();
    }
    deciders_.push_back(std::move(decider));
  }
}

double Controller::begin(int site, const Choice& choice, std::int64_t trips) {
  Decider& decider = deciders_[site];
  const bool is_new = decider.records.empty() || choice.value != decider.choice.value ||
                      choice.phase != decider.choice.phase;
  decider.choice = choice;
  decider.trips = trips;
  decider.running = choice.phase != Phase::Settled;
  const bool records = is_new && decider.records.size() < most_records;
  if (!records && !decider.running) return 0;
  if (records) decider.records.push_back({.site = site, .choice = choice});
  decider.began_s = clock_();
  if (records) decider.records.back().time_s = decider.began_s;
  if (records && on_record) on_record(decider.records.back());
  return decider.began_s;
}

Choice Controller::decide(int site, const Conditions& conditions) {
  Decider& decider = deciders_[site];
  Choice choice = decider.policy->decide(conditions);
  if (decider.guard != nullptr) choice = decider.guard->review(decider.member, choice);
  const double time_s = begin(site, choice, conditions.trips);
  if (log_.size() < most_logged_) log_.push_back({site, time_s, conditions, choice.value});
  return choice;
}

void Controller::add(int site, const Observation& observation) {
  Decider& decider = deciders_[site];
  if (decider.records.size() == most_records) return;
  if (const Record& last = decider.records.back();
      last.executions > 0 && last.verdict != observation.verdict) {
    decider.records.push_back({.site = site, .choice = decider.choice, .time_s = decider.began_s});
  }
  Record& record = decider.records.back();
  record.verdict = observation.verdict;
  ++record.executions;
  record.iterations += std::max<std::int64_t>(decider.trips, 0);
  record.elapsed_s += observation.elapsed_s;
}

bool Controller::observe(int site, Verdict verdict) {
  Decider& decider = deciders_[site];
  if (!std::exchange(decider.running, false)) return false;
  const double time_s = clock_();
  const Observation observation{time_s - decider.began_s, verdict};
  decider.policy->observe(observation);
  add(site, observation);
  if (decider.site.kind == DecisionPoint::Kind::Yardstick)
    rescale(observation.elapsed_s / decider.site.base_s);
  if (log_.size() < most_logged_)
    log_.push_back({.site = site, .time_s = time_s, .verdict = verdict});
  return true;
}

void Controller::rescale(double factor) {
  if (factor <= 0 || (scale_ > 0 && factor >= scale_)) return;
  for (Decider& decider : deciders_) {
    if (auto* serialization = dynamic_cast<Serialization*>(decider.policy.get())) {
      serialization->scale(scale_ > 0 ? factor / scale_ : factor);
    }
  }
  scale_ = factor;
}

std::unique_ptr<Schedule> Controller::schedule(int site) {
  assert(deciders_[site].site.kind == DecisionPoint::Kind::Schedule);
  const std::vector<std::int64_t>& choices = deciders_[site].site.choices;
  std::unique_ptr<Schedule> made = schedule_kinds()[choices[0]].make(choices[1]);
  if (!made->selected()) return made;
  return std::make_unique<RecordedSchedule>(*this, site, std::move(made));
}

std::vector<Record> Controller::records() const {
  std::vector<Record> all;
  for (const Decider& decider : deciders_)
    all.insert(all.end(), decider.records.begin(), decider.records.end());
  std::ranges::stable_sort(all, {}, &Record::time_s);
  return all;
}

std::optional<std::size_t> first_divergence(std::span<const DecisionPoint> sites,
                                            std::span<const Call> log) {
  std::size_t at = 0;
  Controller controller(sites, [&] { return log[at].time_s; });
  for (; at < log.size(); ++at) {
    const Call& call = log[at];
    const bool agrees = call.choice
                            ? controller.decide(call.site, call.conditions).value == *call.choice
                            : controller.observe(call.site, call.verdict);
    if (!agrees) return at;
  }
  return std::nullopt;
}

}  // namespace loopcast::policy
