// Advice as text and as a table.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "common/quantity.hpp"
#include "common/text.hpp"
#include "studies/advice/advise.hpp"
#include "studies/advice/losses.hpp"
#include "studies/experiment/input.hpp"

namespace loopcast::advice {
namespace {

/// Below this parallel efficiency something is wrong, even if no rule knows a cure.
constexpr double sound_efficiency = 0.7;
constexpr int most_untried_shown = 5;

std::string places_in_words(const std::vector<Location>& places) {
  std::vector<std::string> words;
  words.reserve(places.size());
  for (const Location& place : places) {
    words.push_back(words.empty() || place.file != places[0].file ? to_string(place)
                                                                  : std::to_string(place.line));
  }
  return join(words, ", ");
}

std::string gain_in_words(const Advice& advice) {
  const std::string times = format_time(advice.before_s) + " to " + format_time(advice.after_s);
  return advice.gain() < least_gain
             ? "frees cores, " + times
             : fmt::format("saves {}{}, {}", advice.is_bound ? "at most " : "",
                           percent(advice.gain(), 1), times);
}

std::string heading_of(int number, const Advice& advice) {
  return to_text(fmt::format("{}. {} at {}: {}", number, advice.rule,
                             places_in_words(advice.places), gain_in_words(advice)),
                 Unit::None);
}

std::string details_of(const Advice& advice) {
  const std::string rows = to_text(
      Table{{{" "}, {" "}}, {{"   Evidence", advice.evidence}, {"   Remedy", advice.remedy}}});
  // Never wrapped, so that it can be pasted.
  return rows + (advice.sets.empty()
                     ? ""
                     : "   Try       " + to_text(as_flags(advice.sets), Unit::None) + '\n');
}

/// A step that the list has explained needs only its heading.
std::string plan_text(const Consultation& consultation) {
  const std::vector<Advice>& plan = consultation.plan;
  if (plan.size() < 2) return "";
  std::string text = "\nA plan, with each step on top of those before it:\n";
  for (int number = 0; const Advice& step : plan) {
    const bool is_listed = std::ranges::any_of(consultation.advice, [&](const Advice& advice) {
      return advice.remedy == step.remedy && advice.places[0].line == step.places[0].line;
    });
    text += heading_of(++number, step) + (is_listed ? "\n" : details_of(step));
  }
  const Advice whole{.before_s = plan.front().before_s,
                     .after_s = plan.back().after_s,
                     .is_bound = std::ranges::any_of(plan, &Advice::is_bound)};
  return text + fmt::format("The whole plan {}: {} times as fast.\n", gain_in_words(whole),
                            format_number(whole.before_s / whole.after_s));
}

std::string untried_text(const Consultation& consultation) {
  if (consultation.untried.empty()) return "";
  std::string text = "\nSuspected, and not simulated; a longer --time-budget tries them:\n";
  for (const Advice& suspect : consultation.untried | std::views::take(most_untried_shown)) {
    text += to_text(
        Table{{{" "}, {" "}},
              {{"   " + suspect.rule, to_string(suspect.places[0]) + ": " + suspect.evidence}}});
  }
  return text;
}

}  // namespace

std::string without_advice(const Consultation& consultation) {
  const Result& result = consultation.run.result;
  if (!consultation.untried.empty()) return "No remedy that was simulated helps.";
  const std::string tried =
      consultation.remedies_tried == 0
          ? "no rule finds a fault"
          : fmt::format("no change that was simulated saves {}", percent(least_gain, 1));
  if (result.parallel_efficiency >= sound_efficiency)
    return "Nothing needs changing: " + tried + ".";
  const bool mostly_serial =
      2 * time_in(result.causes, {"serial"}) > (1 - result.parallel_efficiency) * result.time_s;
  return fmt::format("The efficiency is only {}, but {}. {}.",
                     percent(result.parallel_efficiency, 1), tried,
                     mostly_serial && result.method != "execute"
                         ? "`loopcast loops` says why loops are serial"
                         : "`loopcast tune` changes several settings at once");
}

Table advice_table(const std::vector<Advice>& all) {
  Table table{{{"rule"},
               {"file"},
               {"line"},
               {"gain"},
               {"before_s"},
               {"time_s"},
               {"remedy"},
               {"flags"},
               {"evidence"},
               {"places"},
               {"at_most"}}};
  for (const Advice& advice : all) {
    table.rows.push_back({advice.rule, advice.places[0].file, std::int64_t{advice.places[0].line},
                          advice.gain(), advice.before_s, advice.after_s, advice.remedy,
                          as_flags(advice.sets), advice.evidence, places_in_words(advice.places),
                          std::int64_t{advice.is_bound}});
  }
  return table;
}

std::string patch_text(const Patch& patch, const std::string& path) {
  if (patch.diff.empty())
    return path + " is empty, since no remedy is an edit that can be written out";
  std::vector<std::string> parts;
  parts.reserve(patch.advice.size());
  for (const Advice& advice : patch.advice)
    parts.push_back(fmt::format("{} at line {}", advice.rule, advice.places[0].line));
  return fmt::format("{} mends {}, and takes the time from {} to {}; apply it with: patch -p0 < {}",
                     path, join(parts, "; "), format_time(patch.before_s),
                     format_time(patch.after_s), shell_quoted(path));
}

std::string advice_text(const Consultation& consultation) {
  if (consultation.advice.empty())
    return without_advice(consultation) + '\n' + untried_text(consultation);
  std::string text;
  int number = 0;
  for (const Advice& advice : consultation.advice)
    text += heading_of(++number, advice) + details_of(advice) + '\n';
  const bool has_bounds = std::ranges::any_of(consultation.advice, &Advice::is_bound);
  return text +
         fmt::format("Each gain is of that change alone. Changes simulated: {}.\n",
                     consultation.remedies_tried) +
         (has_bounds ? "\"At most\" is the gain if that cost were gone entirely.\n" : "") +
         plan_text(consultation) + untried_text(consultation);
}

}  // namespace loopcast::advice
