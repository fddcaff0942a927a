#include "studies/advice/suspects.hpp"

#include <algorithm>

namespace loopcast::advice {
namespace {

double time_at_stake(const Result& result, const Rule& rule, const Finding& finding) {
  if (finding.stake_s) return *finding.stake_s;
  const auto aimed_at = [&](double time_s, const std::vector<Cause>& causes) {
    double sum_s = 0;
    for (const std::string_view cause : rule.causes)
      sum_s += cause == "data" ? memory_time(result, causes) : time_in(causes, {cause});
    return rule.causes.empty() ? time_s : sum_s;
  };
  double stake_s = 0;
  for (const LoopResult& loop : result.loops) {
    const auto is_here = [&](const Location& place) {
      return place.line == loop.line && place.file == loop.file;
    };
    if (std::ranges::any_of(finding.places, is_here)) stake_s += aimed_at(loop.time_s, loop.causes);
  }
  const double whole_s = aimed_at(result.time_s, result.causes);
  return stake_s > least_gain * result.time_s ? std::min(stake_s, whole_s) : whole_s / 2;
}

}  // namespace

std::vector<Suspect> find_suspects(Study& study, bool only_readers) {
  std::vector<Suspect> suspects;
  for (const Rule& rule : rules()) {
    if (rule.needs == (study.is_executed() ? Rule::Needs::Reader : Rule::Needs::Execution) ||
        (only_readers && rule.needs != Rule::Needs::Reader))
      continue;
    for (Finding& finding : rule.find(study)) {
      std::erase_if(finding.remedies, [](const Remedy& remedy) {
        return remedy.sets.empty() && remedy.edits.empty() && !remedy.edit;
      });
      if (finding.remedies.empty()) continue;
      const double stake_s = time_at_stake(study.result(), rule, finding);
      suspects.push_back({&rule, std::move(finding), stake_s});
    }
  }
  return suspects;
}

std::vector<Remedy> trials_of(const Finding& finding) {
  std::vector<Remedy> trials = finding.remedies;
  trials.emplace_back();
  for (Remedy& trial : trials)
    trial.sets.insert(trial.sets.begin(), finding.given.begin(), finding.given.end());
  return trials;
}

std::vector<Remedy> likeliest_first(const std::vector<Suspect>& suspects) {
  std::vector<std::pair<double, Remedy>> ranked;
  for (const Suspect& suspect : suspects) {
    std::vector<Remedy> trials = trials_of(suspect.finding);
    double likely_s = suspect.weight() * suspect.stake_s;
    ranked.emplace_back(likely_s, std::move(trials.back()));
    trials.pop_back();
    for (Remedy& trial : trials) {
      ranked.emplace_back(likely_s, std::move(trial));
      likely_s /= 2;
    }
  }
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<double, Remedy>::first);
  std::vector<Remedy> trials;
  trials.reserve(ranked.size());
  for (auto& [likely_s, trial] : ranked) trials.push_back(std::move(trial));
  return trials;
}

Allowance affordable_simulations(const Result& run) {
  // Most programs that are read take less time to simulate than to parse.
  constexpr Allowance when_read{96, 16, 48};
  constexpr double first_runs = 7, later_runs = 2;
  constexpr double start_up_s = 0.15, process_s = 0.03, access_s = 3e-9;
  if (run.method != "execute") return when_read;
  const double run_s = process_s + access_s * static_cast<double>(run.counts.accesses);
  const double scale = (start_up_s + run_s) / run_s;
  return {static_cast<std::size_t>(first_runs * scale), static_cast<std::size_t>(scale),
          static_cast<std::size_t>(later_runs * scale)};
}

}  // namespace loopcast::advice
