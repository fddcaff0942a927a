#include "studies/comparison/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "studies/comparison/differences.hpp"
#include "studies/comparison/loop_match.hpp"
#include "studies/comparison/point_match.hpp"

namespace loopcast::comparison {
namespace {

/// So that 1.05 s against 1 s is within 5%, and a time that lost its last digits is unchanged.
constexpr double rounding = 1e-9;

Side side_of(const SavedPoint* point) {
  return point == nullptr ? Side{} : Side{point->time_s, point->bound, point->failure};
}

Side side_of(const SavedLoop* loop) {
  if (loop == nullptr) return {};
  return {loop->time_s, loop->bound, "", loop->name(), loop->file, loop->line};
}

Change change_of(const auto& pair, double tolerance) {
  Change change{.before = side_of(pair.before), .after = side_of(pair.after)};
  if (pair.before == nullptr || pair.after == nullptr) {
    change.verdict = pair.before == nullptr ? Verdict::Added : Verdict::Removed;
  } else if (!change.ratio()) {
    change.verdict = change.after.time_s ? Verdict::Fixed : Verdict::Failed;
  } else if (std::abs(*change.ratio()) > tolerance + rounding) {
    change.verdict = *change.ratio() > 0 ? Verdict::Slower : Verdict::Faster;
  }
  return change;
}

PointChange point_change(const PointPair& pair, double tolerance) {
  PointChange point{change_of(pair, tolerance)};
  for (const std::string& label : pair.labels)
    point.labels.push_back(label.empty() ? Cell{} : cell_of(label));
  if (!point.ratio() || !pair.before->loops || !pair.after->loops) return point;
  for (const LoopPair& loops : match_loops(*pair.before->loops, *pair.after->loops))
    point.loops.push_back(change_of(loops, tolerance));
  std::ranges::stable_sort(point.loops, std::greater(), [&](const Change& loop) {
    const bool has_moved = loop.moved_s() > rounding * *point.before.time_s;
    return std::pair(has_moved ? loop.moved_s() : 0, loop.after.time_s);
  });
  return point;
}

/// Whether the noise of a sampled or a native run could have decided the verdict.
bool is_doubtful(const PointPair& pair, const Change& change, double tolerance) {
  return change.ratio() && change.moved_s() > 0 &&
         std::abs(*change.ratio() - tolerance) < std::hypot(pair.before->noise, pair.after->noise);
}

Error nothing_to_compare(const SavedRun& before, const SavedRun& after, const PointMatch& match) {
  const auto in_both = std::ranges::find_if(
      match.pairs, [](const PointPair& pair) { return pair.before && pair.after; });
  if (in_both != match.pairs.end()) {
    const bool is_old = in_both->after->time_s.has_value();
    return {{is_old ? before.file : after.file},
            "every point that both files have failed in one of them; the first: " +
                in_quotes((is_old ? in_both->before : in_both->after)->failure),
            "mend that, and run it again"};
  }
  const auto in_words = [&](const PointPair& pair) {
    std::vector<std::string> words;
    words.reserve(pair.labels.size());
    for (std::size_t at = 0; at < pair.labels.size(); ++at) {
      words.push_back(match.headings[at] + (pair.labels[at].empty() ? " unknown" : "=") +
                      pair.labels[at]);
    }
    return in_quotes(join(words, " "));
  };
  return {{after.file},
          fmt::format("no point is also in {}: this has {}, and that {}", in_quotes(before.file),
                      in_words(match.pairs.front()), in_words(match.pairs[after.points.size()])),
          "run both with the same sweep; to compare two machines, give each with --machine"};
}

}  // namespace

std::optional<double> Change::ratio() const {
  if (!before.time_s || !after.time_s) return std::nullopt;
  return *after.time_s == *before.time_s ? 0 : (*after.time_s - *before.time_s) / *before.time_s;
}

double Change::moved_s() const {
  return std::abs(after.time_s.value_or(0) - before.time_s.value_or(0));
}

std::size_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(points, verdict, &PointChange::verdict);
}

Comparison compare(const SavedResults& before, const SavedResults& after,
                   std::optional<double> tolerance) {
  const SavedRun old_run = saved_run(before), new_run = saved_run(after);
  const PointMatch match = match_points(old_run, new_run);
  Comparison comparison{tolerance, match.headings};
  std::size_t doubtful = 0;
  for (const PointPair& pair : match.pairs) {
    comparison.points.push_back(point_change(pair, tolerance.value_or(0)));
    if (tolerance && is_doubtful(pair, comparison.points.back(), *tolerance)) ++doubtful;
  }
  if (std::ranges::none_of(comparison.points,
                           [](auto& point) { return point.ratio().has_value(); }))
    throw nothing_to_compare(old_run, new_run, match);
  for (const auto& notes :
       {old_run.notes, new_run.notes, match.notes, differences(old_run, new_run, match.pairs)})
    comparison.notes.insert(comparison.notes.end(), notes.begin(), notes.end());
  if (doubtful > 0) {
    comparison.notes.push_back(fmt::format(
        "at {} of the points, sampling noise alone could put the change on the other side of the "
        "tolerance; to be sure, run both with --set fidelity=exact",
        doubtful));
  }
  return comparison;
}

}  // namespace loopcast::comparison
