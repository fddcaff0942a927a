#include "studies/advice/round.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/quantity.hpp"
#include "common/text.hpp"

namespace loopcast::advice {
namespace {

/// A bound is seldom reached, so it must be worth more than a real change.
constexpr double least_bound = 0.05;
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

/// Lines are those of the user's own file, whatever earlier steps have done to it.
Advice advice_for(const Study& study, const Suspect& suspect) {
  const Variant& variant = study.variant();
  Advice advice{std::string(suspect.rule->name), suspect.finding.places,
                variant.in_original_lines(suspect.finding.evidence)};
  for (Location& place : advice.places) {
    if (place.file == study.program().files[0].name)
      place.line = variant.revision.original_line(place.line);
  }
  return advice;
}

std::optional<Cure> best_cure(Study& study, const Suspect& suspect) {
  const Finding& finding = suspect.finding;
  const std::vector<Remedy> trials = trials_of(finding);
  const std::vector<Result> results = study.simulate(trials);
  const Result& before = results.back();
  std::optional<std::size_t> best;
  for (std::size_t index = 0; index + 1 < results.size() && before.ok; ++index) {
    const Result& after = results[index];
    if (!after.ok || (finding.bears_out && !finding.bears_out(before, after))) continue;
    const double least = trials[index].is_bound ? least_bound / suspect.weight() : least_gain;
    double bar_s = best ? clearly_faster * results[*best].time_s : (1 - least) * before.time_s;
    if (finding.frees_cores) bar_s = (1 + least_gain) * before.time_s;
    if (after.time_s < bar_s) best = index;
  }
  if (!best) return std::nullopt;
  const Remedy& remedy = trials[*best];
  Cure cure{advice_for(study, suspect), suspect, study.variant().with(remedy), results[*best]};
  cure.suspect.finding.remedies = {finding.remedies[*best]};
  Advice& advice = cure.advice;
  if (!remedy.is_bound) advice.evidence += effect_in_words(before, cure.result);
  advice.remedy = study.variant().in_original_lines(remedy.text);
  for (const std::string& set :
       remedy.edit || !remedy.edits.empty() ? std::vector<std::string>() : remedy.sets)
    advice.sets.push_back(study.variant().in_original_lines(set));
  advice.before_s = before.time_s;
  advice.after_s = cure.result.time_s;
  advice.is_bound = remedy.is_bound;
  return cure;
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
  if (earlier.is_bound != later.is_bound) return false;
  if (!later.sets.empty() && !later.is_bound && earlier.rule != later.rule &&
      keys_of(earlier) == keys_of(later))
    return true;
  if (earlier.rule == later.rule && earlier.remedy == later.remedy && earlier.sets == later.sets)
    return true;
  if (later.rule == "communication") return false;  // Its findings differ in kind, not in place.
  return covers(earlier, later) &&
         (earlier.rule == later.rule || earlier.remedy.ends_with(later.remedy));
}

/// Whether the loop of the one is among those of the other, or inside one of them.
bool lies_inside(const Cure& cure, const Cure& other) {
  const auto is_at = [](const LoopResult& loop, const Location& place) {
    return loop.line == place.line && loop.file == place.file;
  };
  const auto is_others = [&](const LoopResult* loop) {
    return std::ranges::any_of(other.suspect.finding.places,
                               [&](const Location& place) { return is_at(*loop, place); });
  };
  return std::ranges::any_of(other.result.loops, [&](const LoopResult& loop) {
    return is_at(loop, cure.suspect.finding.places[0]) &&
           std::ranges::any_of(enclosing(other.result, loop), is_others);
  });
}

/// A bound says less than a remedy that reaches a good part of it, and so does a symptom's.
bool outdoes(const Cure& other, const Cure& cure) {
  if (&other == &cure || other.suspect.rule->is_fallback) return false;
  const double ratio = other.advice.gain() / cure.advice.gain();
  if (cure.suspect.rule->is_fallback) return covers(other.advice, cure.advice) && ratio > 0.8;
  const std::string_view rule = cure.advice.rule, others = other.advice.rule;
  const bool is_same_fault = rule == others ||
                             (rule == "serial share" && others == "serial loop") ||
                             (rule == "strided loop" && lies_inside(cure, other));
  return cure.advice.is_bound && !other.advice.is_bound && is_same_fault && ratio > 0.5;
}

}  // namespace

void Round::judge(Study& study, const std::vector<Suspect>& suspects) {
  study.simulate(likeliest_first(suspects));  // All at once, to use the cores.
  simulations += study.simulations();
  std::ranges::copy(study.notes, std::back_inserter(notes));
  for (const Suspect& suspect : suspects) {
    if (!study.has_simulated(trials_of(suspect.finding)[0]))
      untried.emplace_back(advice_for(study, suspect)).before_s =
          suspect.weight() * suspect.stake_s;
    if (std::optional<Cure> cure = best_cure(study, suspect)) cures.push_back(std::move(*cure));
  }
}

void Round::rank() {
  std::ranges::stable_sort(untried, std::greater(), &Advice::before_s);
  std::ranges::stable_sort(cures, std::greater(), [](const Cure& cure) {
    return std::round(1000 * cure.suspect.weight() * cure.advice.gain());
  });
  // A nest is put in order before it is tiled.
  for (auto tiling = cures.begin(); tiling != cures.end(); ++tiling) {
    const auto order = std::find_if(tiling, cures.end(), [&](const Cure& cure) {
      return tiling->advice.rule == "poor reuse" && cure.advice.rule == "loop order" &&
             3 * cure.advice.gain() > tiling->advice.gain() && lies_inside(cure, *tiling);
    });
    if (order != cures.end()) std::rotate(tiling, order, order + 1);
  }
  std::vector<Cure> listed;
  for (const Cure& cure : cures) {
    if (std::ranges::none_of(cures, [&](const Cure& other) { return outdoes(other, cure); }) &&
        std::ranges::none_of(listed,
                             [&](const Cure& other) { return repeats(other.advice, cure.advice); }))
      listed.push_back(cure);
  }
  cures = std::move(listed);
}

}  // namespace loopcast::advice
