#include "workloads/adaptive/plan.hpp"

#include <fmt/core.h>

#include <array>

#include "models/policy/dependence_test.hpp"

namespace loopcast::adaptive {
namespace {

using policy::Phase;
using policy::Record;
using DecisionKind = policy::DecisionPoint::Kind;

std::string choice_text(DecisionKind kind, const Record& record) {
  constexpr std::array runs{"serial", "parallel", "parallel with atomic updates"};
  constexpr std::array verdicts{"independent", "reduction", "privatized", "conflict, rolled back"};
  const std::int64_t value = record.choice.value;
  switch (kind) {
    case DecisionKind::KaryTile:
    case DecisionKind::IterativeTile:
      return value == 0 ? "none" : std::to_string(value);
    case DecisionKind::Serialization:
      return value == policy::Serialization::Serial ? "serial" : "parallel";
    case DecisionKind::Guard:
      return fmt::format("{} serial in each step", value);
    case DecisionKind::AlwaysTest:
    case DecisionKind::ReuseTest:
      if (value != policy::DependenceTest::Speculate) return runs.at(value);
      return fmt::format("test: {}", verdicts.at(static_cast<int>(record.verdict)));
    case DecisionKind::Schedule:
      return std::string(policy::schedule_kinds()[value].name);
    default:
      return "timed";
  }
}

Decision describe(const Plan& plan, const Record& record) {
  const Plan::Label& label = plan.labels.at(record.site);
  return {.loop = label.loop,
          .policy = label.policy,
          .choice = choice_text(plan.sites[record.site].kind, record),
          .trial = record.choice.phase == Phase::Trial,
          .time_s = record.time_s,
          .executions = record.executions,
          .iterations = record.iterations,
          .elapsed_s = record.elapsed_s};
}

}  // namespace

int Plan::add(policy::DecisionPoint site, Label label) {
  sites.push_back(std::move(site));
  labels.push_back(std::move(label));
  return static_cast<int>(sites.size()) - 1;
}

int Plan::schedule_site(int loop) const {
  for (int site = 0; site < std::ssize(sites); ++site) {
    if (sites[site].kind == DecisionKind::Schedule && sites[site].choices[2] == loop) return site;
  }
  return -1;
}

std::string announcement(const Plan& plan, const Record& record) {
  const Decision decision = describe(plan, record);
  return fmt::format("{} {}: {}{}", decision.loop, decision.policy, decision.trial ? "trying " : "",
                     decision.choice.substr(0, decision.choice.find(':')));
}

void report(const Plan& plan, std::span<const Record> records, Result& result) {
  result.decisions = plan.settled;
  result.notes.insert(result.notes.end(), plan.notes.begin(), plan.notes.end());
  std::vector<std::size_t> counts(plan.sites.size());
  std::vector<bool> settled(plan.sites.size());
  for (const Record& record : records) {
    if (plan.labels.at(record.site).policy.empty()) continue;
    result.decisions.push_back(describe(plan, record));
    ++counts[record.site];
    if (record.choice.phase != Phase::Trial) settled[record.site] = true;
  }
  for (std::size_t site = 0; site < counts.size(); ++site) {
    const auto& [loop, name] = plan.labels[site];
    const DecisionKind kind = plan.sites[site].kind;
    if (counts[site] == policy::Controller::most_records) {
      result.notes.push_back(fmt::format("only the first {} decisions of {} for loop {} are kept",
                                         counts[site], name, loop));
      continue;
    }
    // Every size on a shortlist is close to the best, so stopping among them loses little.
    const bool tiles = kind == DecisionKind::KaryTile || kind == DecisionKind::IterativeTile;
    if (counts[site] > 0 && !settled[site] && kind != DecisionKind::Probe &&
        kind != DecisionKind::ReuseTest && (!tiles || plan.sites[site].choices.empty())) {
      result.notes.push_back(fmt::format("loop {} ran too seldom for {} to settle{}", loop, name,
                                         tiles ? "; tile=predicted needs no trials" : ""));
    }
  }
}

}  // namespace loopcast::adaptive
