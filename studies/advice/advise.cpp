#include "studies/advice/advise.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/quantity.hpp"
#include "common/text.hpp"
#include "studies/advice/suspects.hpp"

namespace loopcast::advice {
namespace {

/// A remedy must be this much faster to displace a simpler one.
constexpr double clearly_faster = 0.99;

/// The count that a remedy cuts most, if it cuts any by a good part.
std::string effect_in_words(const Result& before, const Result& after) {
  if (before.distributed) return "";
  std::string text;
  double least_left = 0.7;
  const auto compare = [&](const std::string& name, std::uint64_t old_count,
                           std::uint64_t new_count) {
    // A count that is tiny beside the accesses explains nothing, however far it falls.
    const double left = static_cast<double>(new_count) / static_cast<double>(old_count);
    if (old_count <= before.counts.accesses / 1000 || left >= least_left) return;
    least_left = left;
    text = fmt::format("; the remedy takes {} from {} to {}", name,
                       format_count(static_cast<double>(old_count)),
                       format_count(static_cast<double>(new_count)));
  };
  compare("false sharing", before.counts.false_sharing, after.counts.false_sharing);
  for (std::size_t level = 0;
       level < std::min(before.counts.misses.size(), after.counts.misses.size()); ++level) {
    compare(before.levels[level] + " misses", before.counts.misses[level],
            after.counts.misses[level]);
  }
  compare("TLB misses", before.counts.tlb_misses, after.counts.tlb_misses);
  return text;
}

std::optional<Advice> judge(Study& study, const Rule& rule, const Finding& finding) {
  const std::vector<Remedy> trials = trials_of(finding);
  const std::vector<Result> results = study.simulate(trials);
  const Result& before = results.back();
  std::optional<std::size_t> best;
  for (std::size_t index = 0; index + 1 < results.size() && before.ok; ++index) {
    const Result& after = results[index];
    if (!after.ok || (finding.bears_out && !finding.bears_out(before, after))) continue;
    double bar_s = best ? clearly_faster * results[*best].time_s : (1 - least_gain) * before.time_s;
    if (finding.frees_cores) bar_s = (1 + least_gain) * before.time_s;
    if (after.time_s < bar_s) best = index;
  }
  if (!best) return std::nullopt;
  const Remedy& remedy = trials[*best];
  return Advice{std::string(rule.name),
                finding.places,
                finding.evidence + effect_in_words(before, results[*best]),
                remedy.text,
                remedy.edit ? std::vector<std::string>{} : remedy.sets,
                before.time_s,
                results[*best].time_s};
}

bool covers(const Advice& wide, const Advice& narrow) {
  return std::all_of(narrow.places.begin(), narrow.places.end(), [&](const Location& place) {
    return std::any_of(wide.places.begin(), wide.places.end(), [&](const Location& other) {
      return other.line == place.line && other.file == place.file;
    });
  });
}

std::vector<std::string_view> keys_of(const Advice& advice) {
  std::vector<std::string_view> keys;
  keys.reserve(advice.sets.size());
  for (const std::string& text : advice.sets) keys.push_back(split(text, '=')[0]);
  return keys;
}

/// Whether `later` says nothing that `earlier` does not.
bool repeats(const Advice& earlier, const Advice& later) {
  if (!later.sets.empty() && earlier.rule != later.rule && keys_of(earlier) == keys_of(later))
    return true;
  if (earlier.rule == later.rule && earlier.remedy == later.remedy && earlier.sets == later.sets)
    return true;
  if (later.rule == "communication") return false;  // Its findings differ in kind, not in place.
  return covers(earlier, later) &&
         (earlier.rule == later.rule || earlier.remedy.ends_with(later.remedy));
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
  Study study(run, backend, options,
              options.deadline.has_budget() ? SIZE_MAX : affordable_simulations(run.result));
  Consultation consultation{run};
  const std::vector<Suspect> findings = find_suspects(study);
  study.simulate(likeliest_first(findings));  // All at once, to use the cores.
  consultation.remedies_tried = study.simulations();

  std::vector<Advice> helpful;
  for (const auto& [rule, finding, stake_s] : findings) {
    const std::vector<Remedy> trials = trials_of(finding);
    if (trials.size() > 1 && !study.has_simulated(trials[0])) {
      consultation.untried.push_back({.rule = std::string(rule->name),
                                      .places = finding.places,
                                      .evidence = finding.evidence,
                                      .before_s = stake_s});
    }
    const std::optional<Advice> advice = judge(study, *rule, finding);
    const auto does_as_well = [&](const Advice& other) {
      return covers(other, *advice) && other.gain() > 0.8 * advice->gain();
    };
    if (advice &&
        !(rule->is_fallback && std::any_of(helpful.begin(), helpful.end(), does_as_well))) {
      helpful.push_back(*advice);
    }
  }
  std::stable_sort(helpful.begin(), helpful.end(), [](const Advice& a, const Advice& b) {
    return std::round(1000 * a.gain()) > std::round(1000 * b.gain());
  });
  for (const Advice& advice : helpful) {
    std::vector<Advice>& listed = consultation.advice;
    if (std::none_of(listed.begin(), listed.end(),
                     [&](const Advice& other) { return repeats(other, advice); })) {
      listed.push_back(advice);
    }
  }
  std::ranges::stable_sort(consultation.untried, std::greater(), &Advice::before_s);
  consultation.notes = study.result().notes;
  if (options.deadline.has_passed())
    consultation.notes.push_back(why_stopped() + ", so there may be better remedies");
  if (study.spec().find("threads") == nullptr && study.spec().find("ranks") == nullptr) {
    consultation.notes.emplace_back(
        "the run has one thread; for advice on parallel loops, add --set threads=N");
  }
  return consultation;
}

}  // namespace loopcast::advice
