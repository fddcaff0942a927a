// A comparison for people. Text and Markdown show the same sections.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "common/quantity.hpp"
#include "common/text.hpp"
#include "studies/comparison/output.hpp"
#include "views/table/markdown.hpp"

namespace loopcast::comparison {
namespace {

constexpr std::size_t most_points_in_markdown = 50;
constexpr std::size_t most_points_with_loops = 5;
constexpr std::size_t most_loops = 20;
constexpr std::size_t most_failures = 10;
constexpr double least_loop_share = 0.01;

using Points = std::vector<const PointChange*>;

struct Section {
  std::string title;  ///< May be empty.
  Table table;
  std::size_t left_out = 0;  ///< Rows.
};

Points worst_first(const Comparison& comparison) {
  Points points;
  for (const PointChange& point : comparison.points) points.push_back(&point);
  std::ranges::stable_sort(points, {}, [](const PointChange* point) {
    return std::pair(point->verdict, -std::abs(point->ratio().value_or(0)));
  });
  return points;
}

void add_change_columns(Table& table) {
  table.columns.insert(table.columns.end(), {{"old", Unit::Seconds},
                                             {"new", Unit::Seconds},
                                             {"change", Unit::Change},
                                             {"verdict"},
                                             {"bound by"}});
}

void add_row(Table& table, std::vector<Cell> row, const Change& change) {
  const auto time = [](const Side& side, bool is_absent) {
    if (side.time_s) return Cell{*side.time_s};
    return is_absent ? Cell{} : Cell{"failed"};
  };
  const std::string &was = change.before.bound, &is = change.after.bound;
  std::string bound = is.empty() ? was : is;
  if (!was.empty() && was != bound) bound += ", was " + was;
  row.insert(row.end(), {time(change.before, change.verdict == Verdict::Added),
                         time(change.after, change.verdict == Verdict::Removed),
                         change.ratio() ? Cell{*change.ratio()} : Cell{},
                         std::string(name_of(change.verdict)), bound});
  table.rows.push_back(std::move(row));
}

Table labels_table(const Comparison& comparison) {
  Table table;
  for (const std::string& heading : comparison.headings) table.columns.push_back({heading});
  return table;
}

Section points_section(const Comparison& comparison, Points points, std::size_t most) {
  Section section{"", labels_table(comparison), points.size() - std::min(points.size(), most)};
  points.resize(points.size() - section.left_out);
  std::ranges::sort(points);  // Back into the files' order.
  add_change_columns(section.table);
  for (const PointChange* point : points) add_row(section.table, point->labels, *point);
  return section;
}

Section failures_section(const Comparison& comparison) {
  Section section{"Failures in the new results", labels_table(comparison)};
  section.table.columns.push_back({"failure"});
  for (const PointChange& point : comparison.points) {
    if (point.after.failure.empty()) continue;
    if (section.table.rows.size() == most_failures) {
      ++section.left_out;
    } else {
      section.table.rows.emplace_back(point.labels).emplace_back(point.after.failure);
    }
  }
  return section;
}

Section loops_section(const Comparison& comparison, const PointChange& point) {
  Table labels = labels_table(comparison);
  labels.rows.push_back(point.labels);
  const std::string where = describe_row(labels, 0);
  Section section{where.empty() ? "Loops" : "Loops at " + where, {{{"loop"}, {"was"}}}};
  add_change_columns(section.table);
  const auto is_costly = [](const Side& loop, const Side& run) {
    return loop.time_s >= least_loop_share * *run.time_s;
  };
  for (const Change& loop : point.loops) {
    if (loop.ratio() && !is_costly(loop.before, point.before) &&
        !is_costly(loop.after, point.after))
      continue;
    if (section.table.rows.size() == most_loops) {
      ++section.left_out;
    } else {
      add_row(section.table, {loop.after.loop, loop.before.loop}, loop);
    }
  }
  return section;
}

std::vector<Section> sections_of(const Comparison& comparison, std::size_t most_points) {
  Points points = worst_first(comparison);
  std::vector sections{points_section(comparison, points, most_points),
                       failures_section(comparison)};
  std::erase_if(points, [](const PointChange* point) { return point->loops.empty(); });
  for (const PointChange* point : points | std::views::take(most_points_with_loops))
    sections.push_back(loops_section(comparison, *point));
  std::erase_if(sections, [](const Section& section) { return section.table.rows.empty(); });
  return sections;
}

std::string left_out_line(const Section& section) {
  if (section.left_out == 0) return "";
  return fmt::format("\nAnd {} more, which CSV and JSON list.\n", section.left_out);
}

/// The verdicts that the headline does not count; empty if there are none.
std::string tally(const Comparison& comparison) {
  std::vector<std::string> counts;
  for (const Verdict verdict : {Verdict::Same, Verdict::Faster, Verdict::Failed, Verdict::Fixed,
                                Verdict::Added, Verdict::Removed}) {
    if (const std::size_t count = comparison.count(verdict); count > 0)
      counts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  return counts.empty() ? "" : "; " + join(counts, ", ");
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"slower", "failed", "faster", "fixed", "added", "removed", "same"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string headline(const Comparison& comparison) {
  const std::size_t slower = comparison.count(Verdict::Slower);
  const std::size_t compared =
      slower + comparison.count(Verdict::Faster) + comparison.count(Verdict::Same);
  std::string text =
      slower == 0 ? "No point is slower"
                  : fmt::format("{} of {} {} {} slower", slower, compared,
                                compared == 1 ? "point" : "points", slower == 1 ? "is" : "are");
  if (!comparison.tolerance) return text;
  return fmt::format("{} by more than the tolerance of {}%", text,
                     format_number(100 * *comparison.tolerance));
}

std::string comparison_text(const Comparison& comparison) {
  std::string text = headline(comparison) + tally(comparison) + '\n';
  for (const Section& section : sections_of(comparison, SIZE_MAX)) {
    if (!section.title.empty()) text += '\n' + section.title + '\n';
    text += '\n' + to_text(section.table) + left_out_line(section);
  }
  return text;
}

std::string comparison_markdown(const Comparison& comparison) {
  std::string text = "### loopcast: " + headline(comparison) + tally(comparison) + '\n';
  for (const Section& section : sections_of(comparison, most_points_in_markdown)) {
    if (!section.title.empty()) text += "\n#### " + markdown_text(section.title) + '\n';
    text += '\n' + to_markdown(section.table) + left_out_line(section);
  }
  if (!comparison.notes.empty()) text += '\n';
  for (const std::string& note : comparison.notes) text += "- Note: " + markdown_text(note) + '\n';
  return text;
}

}  // namespace loopcast::comparison
