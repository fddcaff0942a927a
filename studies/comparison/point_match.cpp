#include "studies/comparison/point_match.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <filesystem>
#include <set>

#include "common/text.hpp"
#include "studies/experiment/range.hpp"
#include "studies/experiment/settings.hpp"

namespace loopcast::comparison {
namespace {

using Values = std::vector<std::string>;

/// A setting that at least one file varies, with its value at each point.
struct Axis {
  std::string key, heading;
  Values before, after;
  bool goes_by_name = false;  ///< One side has paths of files, and the other their contents' names.
  bool counts = true;         ///< Points must agree on it.
};

bool varies(const SavedRun& run, const std::string& key) {
  return std::ranges::count(run.keys, key, &SavedRun::Key::key) > 0;
}

Values column_of(const SavedRun& run, const std::string& key) {
  Values values;
  for (const SavedPoint& point : run.points) values.push_back(point.varied.at(key));
  return values;
}

/// The values of a setting that has no column. CSV does not have them, and JSON does not have
/// those of a parameter that the source itself sets.
std::optional<Values> values_from_inputs(const SavedRun& run, const std::string& key) {
  const auto described =
      std::ranges::find_if(run.points, [](auto& point) { return point.inputs != nullptr; });
  if (described == run.points.end()) return std::nullopt;
  Values values;
  for (const SavedPoint& point : run.points) {
    const Settings& inputs = point.inputs ? *point.inputs : *described->inputs;
    const auto found = inputs.find(key);
    if (found == inputs.end() && (key.starts_with("params.") || key.starts_with("machine.")))
      return std::nullopt;
    values.push_back(found == inputs.end() ? default_of(key) : found->second);
  }
  return values;
}

/// Gives the side of an axis that has no column for it its `values`.
void fill_in(Axis& axis, Values& values, const SavedRun& run, const char* side,
             std::vector<std::string>& notes) {
  const Values& others = axis.before.empty() ? axis.after : axis.before;
  const bool is_constant = std::ranges::count(others, others[0]) == std::ssize(others);
  if (axis.key == "case") {
    values.resize(run.points.size());
  } else if (auto known = values_from_inputs(run, axis.key)) {
    values = std::move(*known);
    axis.goes_by_name = axis.key == "machine" || axis.key == "workload";
  } else {
    const std::string guess = is_constant ? others[0] : default_of(axis.key);
    values.assign(run.points.size(), guess);
    notes.push_back(fmt::format("the {} results do not say what {} was{}", side, axis.heading,
                                guess.empty() ? "" : ", so it is taken to be " + guess));
  }
}

/// The old file's key for the same setting; empty if it has none.
std::string old_key(const std::string& key, const SavedRun& before, const SavedRun& after) {
  const auto alike = [&](const SavedRun& run) {
    Values keys;
    for (const SavedRun::Key& other : run.keys) {
      if (without_line(other.key) == without_line(key)) keys.push_back(other.key);
    }
    std::ranges::sort(keys, {}, [](const std::string& one) { return std::pair(one.size(), one); });
    return keys;
  };
  const Values old_keys = alike(before), new_keys = alike(after);
  if (old_keys.size() != new_keys.size()) return varies(before, key) ? key : "";
  return old_keys[std::ranges::find(new_keys, key) - new_keys.begin()];
}

std::vector<Axis> axes_of(const SavedRun& before, const SavedRun& after,
                          std::vector<std::string>& notes) {
  std::vector<Axis> axes;
  std::set<std::string> taken;
  for (const auto& [key, heading] : after.keys) {
    Axis& axis = axes.emplace_back(Axis{key, heading, {}, column_of(after, key)});
    if (const std::string old = old_key(key, before, after); !old.empty()) {
      axis.before = column_of(before, old);
      taken.insert(old);
    } else {
      fill_in(axis, axis.before, before, "old", notes);
    }
  }
  for (const auto& [key, heading] : before.keys) {
    if (taken.contains(key)) continue;
    Axis& axis = axes.emplace_back(Axis{key, heading, column_of(before, key)});
    fill_in(axis, axis.after, after, "new", notes);
  }
  return axes;
}

/// The points that are still alone, by their settings. Those that share them come fastest first.
std::map<Values, std::deque<int>> groups_of(const SavedRun& run, const std::vector<int>& matches,
                                            const std::vector<Axis>& axes, Values Axis::* side) {
  std::map<Values, std::deque<int>> groups;
  for (int point = 0; point < std::ssize(matches); ++point) {
    if (matches[point] >= 0) continue;
    Values settings;
    for (const Axis& axis : axes) {
      std::string value = (axis.*side)[point];
      if (axis.goes_by_name) value = std::filesystem::path(value).stem();
      if (axis.counts) settings.push_back(canonical(axis.key, value));
    }
    groups[settings].push_back(point);
  }
  for (auto& [settings, points] : groups) {
    std::ranges::stable_sort(points, {},
                             [&](int at) { return run.points[at].time_s.value_or(INFINITY); });
  }
  return groups;
}

}  // namespace

std::string canonical(const std::string& key, std::string_view value) {
  if (const auto number = magnitude_of(trim(value))) return fmt::format("{:.15g}", *number);
  std::string text = lower_case(trim(value));
  // A spreadsheet writes these two in capitals.
  const bool is_flag = text == "true" || text == "false";
  const bool has_case = key == "case" || key == "machine" || key == "workload" || key == "cflags" ||
                        key.starts_with("params.");
  if (has_case && !is_flag) return std::string(trim(value));
  std::erase(text, ' ');
  return text;
}

std::string default_of(const std::string& key) {
  try {
    return std::string(classify(key, {}).kind->otherwise);
  } catch (const Error&) {  // It is from another release.
    return "";
  }
}

std::string without_line(const std::string& key) {
  if (key.starts_with("probability.")) return "probability.";
  if (!key.starts_with("loops.")) return key;
  const std::size_t end = key.rfind('.');
  const std::size_t mark = key.find_last_not_of("0123456789", end - 1);
  return key[mark] == ':' || key[mark] == '.' ? key.substr(0, mark + 1) + key.substr(end) : key;
}

PointMatch match_points(const SavedRun& before, const SavedRun& after) {
  PointMatch match;
  std::vector<Axis> axes = axes_of(before, after, match.notes);
  std::vector<int> of_old(before.points.size(), -1), of_new(after.points.size(), -1);
  const auto pair_up = [&](bool takes_repeated) {
    bool has_repeated = false;
    auto waiting = groups_of(before, of_old, axes, &Axis::before);
    for (const auto& [settings, points] : groups_of(after, of_new, axes, &Axis::after)) {
      const std::deque<int>& olds = waiting[settings];
      const bool is_repeated = olds.size() > 1 || points.size() > 1;
      if (olds.empty() || (is_repeated && !takes_repeated)) continue;
      has_repeated |= is_repeated;
      for (std::size_t at = 0; at < std::min(olds.size(), points.size()); ++at) {
        of_old[olds[at]] = points[at];
        of_new[points[at]] = olds[at];
      }
    }
    if (has_repeated)
      match.notes.emplace_back("some rows have the same settings, and are paired fastest first");
  };
  pair_up(true);
  // A case that has a new name is still known by its settings.
  if (const auto names = std::ranges::find(axes, "case", &Axis::key);
      names != axes.end() && (axes.size() > 1 || varies(before, "case") != varies(after, "case"))) {
    names->counts = false;
    pair_up(false);
  }

  for (const Axis& axis : axes) match.headings.push_back(axis.heading);
  const auto add = [&](int old_point, int new_point) {
    PointPair pair{old_point < 0 ? nullptr : &before.points[old_point],
                   new_point < 0 ? nullptr : &after.points[new_point]};
    for (const Axis& axis : axes) {
      const bool is_new = new_point >= 0 && (old_point < 0 || !axis.after[new_point].empty());
      pair.labels.push_back(is_new ? axis.after[new_point] : axis.before[old_point]);
    }
    match.pairs.push_back(std::move(pair));
  };
  for (int point = 0; point < std::ssize(of_new); ++point) add(of_new[point], point);
  for (int point = 0; point < std::ssize(of_old); ++point) {
    if (of_old[point] < 0) add(point, -1);
  }
  return match;
}

}  // namespace loopcast::comparison
