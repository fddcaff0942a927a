#include "studies/advice/advise.hpp"

#include <algorithm>

#include "studies/advice/patch.hpp"
#include "studies/advice/round.hpp"

namespace loopcast::advice {
namespace {

constexpr std::size_t most_steps = 5;
/// With fewer simulations for a step, it only tries again what has helped before.
constexpr std::size_t fewest_for_fresh_look = 4;

/// Of an executed program, the rules that need the reader look at it as it is read.
Round look_at(Study& study) {
  Round round;
  round.judge(study, find_suspects(study));
  if (const std::unique_ptr<Study> read = study.as_read()) {
    const std::size_t known = round.cures.size();
    round.judge(*read, find_suspects(*read, true));
    for (Cure& cure : std::span(round.cures).subspan(known)) {
      if (!cure.advice.sets.empty())
        cure.advice.sets.insert(cure.advice.sets.begin(), "method=read");
      round.notes.emplace_back(
          "edits were simulated with method=read, so their times start from that prediction");
    }
  }
  round.rank();
  return round;
}

/// A later step goes on from a real change to the user's own point.
bool may_be_step(const Cure& cure) {
  return cure.advice.gain() >= least_gain && cure.suspect.finding.given.empty();
}

/// A bound makes some cost free, and a real change could seem to gain by shifting work into that
/// cost. So after a bound, a real change counts only if it also helped the original program.
bool may_follow(const std::vector<Cure>& steps, const Round& first, const Cure& cure) {
  const auto is_bound = [](const Cure& step) { return step.advice.is_bound; };
  const auto is_same = [&](const Cure& other) {
    return other.advice.remedy == cure.advice.remedy && other.advice.sets == cure.advice.sets;
  };
  return may_be_step(cure) && (is_bound(cure) || std::ranges::none_of(steps, is_bound) ||
                               std::ranges::any_of(first.cures, is_same));
}

/// Makes the best remedy, and looks again at what that leaves.
std::vector<Cure> plan_from(const Round& first, Allowance allowance, const Backend& backend,
                            const RunOptions& options, std::size_t& simulations) {
  std::vector<Cure> steps, waiting;
  std::ranges::copy_if(first.cures, std::back_inserter(waiting), may_be_step);
  if (waiting.empty()) return {};
  steps.push_back(waiting.front());
  waiting.erase(waiting.begin());
  while (steps.size() < most_steps && allowance.later > 0 && !options.deadline.has_passed() &&
         steps.back().remedy().adds_s == 0) {
    const bool looks_afresh = allowance.each_step >= fewest_for_fresh_look;
    if (!looks_afresh && waiting.empty()) break;
    Study study(steps.back().variant, steps.back().result, backend, options,
                std::min(allowance.each_step, allowance.later));
    Round round;
    if (looks_afresh) {
      round = look_at(study);
    } else {
      if (waiting.front().result.method == study.result().method &&
          waiting.front().remedy().adds_s == 0)
        round.judge(study, {waiting.front().suspect});
      waiting.erase(waiting.begin());
    }
    simulations += round.simulations;
    allowance.later -= std::min(allowance.later, round.simulations);
    const auto next = std::ranges::find_if(
        round.cures, [&](const Cure& cure) { return may_follow(steps, first, cure); });
    if (next != round.cures.end()) {
      steps.push_back(*next);
    } else if (looks_afresh) {
      break;
    }
  }
  return steps;
}

/// Each starts where the last ended, even if it was simulated by the other method. A step
/// that starts from a bound's time is a bound too.
std::vector<Advice> chained(const std::vector<Cure>& steps, double time_s) {
  std::vector<Advice> plan;
  for (const Cure& step : steps) {
    const bool follows_bound = !plan.empty() && plan.back().is_bound;
    Advice& advice = plan.emplace_back(step.advice);
    advice.is_bound |= follows_bound;
    advice.after_s *= time_s / advice.before_s;
    advice.before_s = std::exchange(time_s, advice.after_s);
  }
  return plan;
}

}  // namespace

Consultation advise(const PointSpec& spec, const Backend& backend, RunOptions options) {
  Resolver resolver;
  if (options.resolver == nullptr) options.resolver = &resolver;
  RunOptions first = options;
  first.deadline = {};
  const std::vector<PointResult> run = run_points({spec}, backend, first);
  if (run.empty()) throw Error({}, "interrupted before the program's own run had ended", "");
  if (!run[0].result.ok) {
    throw Error({options.resolver->workload(spec).program.files[0].name},
                "the run " + run[0].result.failure, "try it with `loopcast run`");
  }
  return advise(run[0], backend, options);
}

Consultation advise(const PointResult& run, const Backend& backend, RunOptions options) {
  Resolver resolver;
  if (options.resolver == nullptr) options.resolver = &resolver;
  const Allowance allowance = options.deadline.has_budget()
                                  ? Allowance{SIZE_MAX, SIZE_MAX, SIZE_MAX}
                                  : affordable_simulations(run.result);
  const PointSpec& spec = *run.spec;
  const Variant original{spec,
                         rewrite::Revision(options.resolver->workload(spec).program.files[0])};
  Study study(original, run.result, backend, options, allowance.first);
  const Round round = look_at(study);
  Consultation consultation{
      .run = run, .remedies_tried = round.simulations, .untried = round.untried};
  for (const Cure& cure : round.cures) consultation.advice.push_back(cure.advice);
  const std::vector<Cure> steps =
      plan_from(round, allowance, backend, options, consultation.remedies_tried);
  consultation.plan = chained(steps, run.result.time_s);
  consultation.make_patch = [=, cures = round.cures] {
    return patch_for(original, steps, cures, backend, options);
  };

  consultation.notes = run.result.notes;
  std::ranges::copy(round.notes, std::back_inserter(consultation.notes));
  if (options.deadline.has_passed())
    consultation.notes.push_back(why_stopped() + ", so there may be better remedies");
  if (spec.find("threads") == nullptr && spec.find("ranks") == nullptr) {
    consultation.notes.emplace_back(
        "the run has one thread; for advice on parallel loops, add --set threads=N");
  }
  return consultation;
}

}  // namespace loopcast::advice
