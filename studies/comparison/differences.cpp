#include "studies/comparison/differences.hpp"

#include <fmt/core.h>

#include "common/text.hpp"

namespace loopcast::comparison {
namespace {

constexpr std::size_t most_settings_named = 6;

/// By key, the first change that was seen in it.
using Changes = std::map<std::string, std::string>;

void add_change(Changes& changes, const std::string& key, const std::string& before,
                const std::string& after) {
  if (before == after || canonical(key, before) == canonical(key, after)) return;
  changes.try_emplace(key,
                      fmt::format("{} was {} and is {}", key, before.empty() ? "unset" : before,
                                  after.empty() ? "unset" : after));
}

void add_changed_inputs(Changes& changes, const SavedPoint& before, const SavedPoint& after) {
  std::map<std::string, std::pair<std::string, std::string>> values;
  for (const auto& [key, value] : *before.inputs) values[without_line(key)].first = value;
  for (const auto& [key, value] : *after.inputs) values[without_line(key)].second = value;
  const bool is_same_machine = values["machine"].first == values["machine"].second;
  for (const auto& [key, both] : values) {
    const auto& [was, is] = both;
    if (was == is || key == "method" || (before.varied.contains(key) && after.varied.contains(key)))
      continue;
    // Releases add fields to machines, and all the fields of another machine differ.
    if (key.starts_with("machine.") && (!is_same_machine || was.empty() || is.empty())) continue;
    add_change(changes, key, was.empty() ? default_of(key) : was,
               is.empty() ? default_of(key) : is);
  }
}

std::string changes_in_words(const Changes& changes) {
  std::vector<std::string> words;
  // A machine has many fields, so they come last.
  for (const bool is_field : {false, true}) {
    for (const auto& [key, change] : changes) {
      if (key.starts_with("machine.") == is_field && words.size() < most_settings_named)
        words.push_back(change);
    }
  }
  if (changes.size() > words.size())
    words.push_back(fmt::format("and {} more", changes.size() - words.size()));
  return join(words, "; ");
}

}  // namespace

std::vector<std::string> differences(const SavedRun& before, const SavedRun& after,
                                     const std::vector<PointPair>& pairs) {
  Changes changes;
  bool lacks_loops = false, lacks_inputs = false;
  for (const PointPair& pair : pairs) {
    if (!pair.before || !pair.after || !pair.before->time_s || !pair.after->time_s) continue;
    const SavedPoint &was = *pair.before, &is = *pair.after;
    if (was.inputs && is.inputs) add_changed_inputs(changes, was, is);
    if (!was.fidelity.empty() && !is.fidelity.empty())
      add_change(changes, "fidelity", was.fidelity, is.fidelity);
    if (!was.method.empty() && !is.method.empty())
      add_change(changes, "method", was.method, is.method);
    lacks_loops |= !was.loops || !is.loops;
    lacks_inputs |= !was.inputs || !is.inputs;
  }
  std::vector<std::string> notes;
  if (!changes.empty()) notes.push_back("the runs differ: " + changes_in_words(changes));
  if (!before.version.empty() && !after.version.empty() && before.version != after.version) {
    notes.push_back(fmt::format("the results are from loopcast {} and {}, whose models may differ",
                                before.version, after.version));
  }
  if (lacks_inputs) {
    notes.emplace_back(
        "loops are compared, and machines and fixed settings checked, only between JSON results");
  } else if (lacks_loops) {
    notes.emplace_back("some points have no times for their loops");
  }
  return notes;
}

}  // namespace loopcast::comparison
