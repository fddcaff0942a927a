// Sorts the file's columns into keys, figures and others, and joins rows to points on the keys.
#include "validation/compare/matching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "studies/experiment/input.hpp"
#include "studies/experiment/labels.hpp"
#include "validation/statistics.hpp"

namespace loopcast {
namespace {

using Rows = std::vector<const CsvFile::Row*>;

struct KeyColumn {
  std::size_t column = 0;
  std::string setting;
  std::vector<Cell> values;  ///< By point.
};

/// Each point's value of a setting or parameter, whether it was given or is the default.
std::vector<Cell> values_of(const std::string& setting, const std::vector<PointResult>& points) {
  std::vector<Cell> values;
  values.reserve(points.size());
  if (setting == "case") {
    for (const PointResult& point : points) values.push_back(cell_of(point.spec->case_name));
    return values;
  }
  try {
    const Table labels = label_table({.sweep = {make_setting(setting, {})}}, points);
    for (const auto& row : labels.rows) values.push_back(row[0]);
  } catch (const Error&) {
    values.clear();  // The heading is not even a possible key.
  }
  return values;
}

/// It bears on how a point is predicted, and not on what would be measured.
bool only_predicts(std::string_view setting) {
  return setting.ends_with("fidelity") || setting == "core" || setting.starts_with("machine");
}

class Matcher {
 public:
  Matcher(const Experiment& experiment, const std::vector<PointResult>& points,
          const MeasuredFile& file)
      : file_(file),
        csv_(file.csv),
        points_(points),
        results_(results_table(experiment, points)),
        labels_(label_table(experiment, points)) {
    for (std::size_t column = 0; column < csv_.header.size(); ++column) sort_column(column);
  }

  Comparison compare() {
    Comparison comparison{.source = csv_.name};
    comparison.notes = csv_.notes;
    for (const MeasuredFigure& figure : file_.figures) {
      comparison.figures.push_back(results_.columns[figure_column(figure)]);
    }
    std::map<std::vector<std::string>, Rows> by_key;
    for (const CsvFile::Row& row : csv_.rows) {
      by_key[key_of([&](const KeyColumn& key) { return row.cells[key.column]; })].push_back(&row);
    }
    std::set<const CsvFile::Row*> used;
    std::map<const CsvFile::Row*, std::size_t> first_points;
    for (std::size_t point = 0; point < points_.size(); ++point) {
      const Rows& rows =
          by_key[key_of([&](const KeyColumn& key) { return value_text(key.values[point]); })];
      used.insert(rows.begin(), rows.end());
      if (!rows.empty())
        note_shared_rows(first_points.emplace(rows[0], point).first->second, point, comparison);
      check_repeats(rows, point);
      comparison.measurements.push_back(points_[point].result.ok ? measurement(rows, point)
                                                                 : Measurement{});
    }
    const auto is_ok = [](const PointResult& point) { return point.result.ok; };
    if (used.empty() && std::ranges::any_of(points_, is_ok)) throw nothing_matches();
    for (const std::size_t column : others_) {
      if (!parse_number(csv_.rows[0].cells[column])) continue;
      comparison.notes.push_back(
          fmt::format("the column {} was not used, since the experiment sets nothing of that name; "
                      "set it, or list it under `measured.ignore`",
                      in_quotes(csv_.header[column])));
    }
    const auto unused =
        std::ranges::find_if(csv_.rows, [&](const auto& row) { return !used.contains(&row); });
    if (unused != csv_.rows.end()) {
      comparison.notes.push_back(fmt::format("no point matches {} of the {} rows, the first at {}",
                                             csv_.rows.size() - used.size(), csv_.rows.size(),
                                             to_string(csv_.where(*unused))));
    }
    return comparison;
  }

 private:
  static std::string value_text(const Cell& cell) {
    const auto* number = std::get_if<double>(&cell);
    return number != nullptr ? fmt::format("{}", *number) : to_text(cell, Unit::None);
  }

  static bool has_values(const std::vector<Cell>& cells) {
    return std::ranges::any_of(cells, [](const Cell& cell) { return !value_text(cell).empty(); });
  }

  std::optional<std::size_t> result_column(const std::string& name) const {
    for (std::size_t at = labels_.columns.size(); at < results_.columns.size(); ++at) {
      if (results_.columns[at].name == name) return at;
    }
    return std::nullopt;
  }

  std::size_t figure_column(const MeasuredFigure& figure) const {
    std::vector<std::string_view> numeric;
    for (const Column& column : results_.columns) {
      if (column.unit != Unit::None) numeric.emplace_back(column.name);
    }
    if (std::ranges::count(numeric, figure.name.key) > 0) return *result_column(figure.name.key);
    throw unknown_name(figure.name.where, "result column", figure.name.key, numeric);
  }

  /// It holds what a run gave, as opposed to how the run was set up.
  bool is_outcome(const std::string& heading) const {
    const auto uses = [&](const MeasuredFigure& figure) {
      return std::ranges::count(figure.formula.names(), heading) > 0;
    };
    return result_column(heading) || std::ranges::any_of(file_.figures, uses) ||
           heading == "noise" || heading == "fitted" || heading.ends_with("error") ||
           heading.starts_with("measured_");
  }

  bool is_parameter(const std::string& heading) const {
    return std::ranges::any_of(points_, [&](const PointResult& point) {
      return point.spec->find(heading) != nullptr || point.params.contains(heading);
    });
  }

  /// The setting or parameter that a heading names in another letter case; or else the heading.
  std::string as_spelt(const std::string& heading) const {
    if (is_parameter(heading)) return heading;
    std::string lower = lower_case(heading);
    if (is_parameter(lower) || has_values(values_of(lower, points_))) return lower;
    for (const PointResult& point : points_) {
      for (const auto& [name, value] : point.params) {
        if (lower_case(name) == lower && point.spec->find(name) != nullptr) return name;
      }
    }
    return heading;
  }

  void sort_column(std::size_t column) {
    const std::string& heading = csv_.header[column];
    if (std::ranges::count(file_.ignored, heading) > 0) return;
    const auto renamed = file_.keys.find(heading);
    KeyColumn key{column, renamed != file_.keys.end() ? renamed->second : heading};
    if (renamed == file_.keys.end()) {
      // A formula may use a key, as in `messages_per_rank * ranks`.
      if (result_column(heading) || (is_outcome(heading) && !is_parameter(heading))) return;
      if (heading.starts_with("set.")) key.setting.erase(0, 4);
      key.setting = as_spelt(key.setting);
    }
    key.values = values_of(key.setting, points_);
    if (has_values(key.values)) {
      keys_.push_back(std::move(key));
    } else {
      others_.push_back(column);
    }
  }

  /// A row that stands for points which differ may have a misspelt heading, or lack a column.
  void note_shared_rows(std::size_t one, std::size_t other, Comparison& comparison) const {
    std::vector<std::string> settings, unused;
    for (std::size_t at = 0; at < labels_.columns.size(); ++at) {
      const std::string& name = labels_.columns[at].name;
      if (labels_.rows[one][at] != labels_.rows[other][at] && !only_predicts(name))
        settings.push_back(name);
    }
    if (settings.empty()) return;
    for (const std::size_t column : others_) unused.push_back(in_quotes(csv_.header[column]));
    const std::string cause =
        fmt::format("one row matches points that differ in {}", join(settings, ", "));
    if (!unused.empty()) {
      throw Error({csv_.name}, cause + ", and no setting is called " + join(unused, " or "),
                  "correct the heading, or name it under `measured.keys` or `measured.ignore`");
    }
    if (std::ranges::count(comparison.notes, cause) == 0) comparison.notes.push_back(cause);
  }

  template <typename Text>
  std::vector<std::string> key_of(const Text& text) const {
    std::vector<std::string> values;
    values.reserve(keys_.size());
    for (const KeyColumn& key : keys_) values.push_back(canonical_value(text(key)));
    return values;
  }

  void check_repeats(const Rows& rows, std::size_t point) const {
    for (const CsvFile::Row* row : rows) {
      for (const std::size_t column : others_) {
        if (row->cells[column] == rows[0]->cells[column]) continue;
        const std::string label = describe_row(labels_, point);
        throw Error(csv_.where(*row),
                    fmt::format("this row and line {} both match the point{}, but differ in {}",
                                rows[0]->line, label.empty() ? "" : " " + label,
                                in_quotes(csv_.header[column])),
                    "name its setting under `measured.keys`, choose rows with `measured.where`, or "
                    "list it under `measured.ignore` if the rows are repeats");
      }
    }
  }

  double predicted(std::size_t column, std::size_t point) const {
    return std::visit(
        []<typename Value>(const Value& value) -> double {
          if constexpr (std::is_arithmetic_v<Value>) return static_cast<double>(value);
          return NAN;
        },
        results_.rows[point][column]);
  }

  /// None if a cell that it needs is empty.
  std::optional<double> figure_in(const CsvFile::Row& row, const MeasuredFigure& figure,
                                  std::size_t point) const {
    bool complete = true;
    const double value = figure.formula.evaluate([&](const std::string& name) {
      const auto column = csv_.column(name);
      if (!column) return static_cast<double>(points_[point].result.counts.accesses);
      const auto number = file_.number(row, *column);
      complete = complete && number.has_value();
      return number.value_or(1);
    });
    if (!complete) return std::nullopt;
    if (std::isfinite(value) && (figure.name.key == time_figure ? value > 0 : value >= 0)) {
      return value;
    }
    throw Error(csv_.where(row), fmt::format("this row gives {} for {}", value, figure.name.key),
                "correct it, or leave the cell empty if nothing was measured");
  }

  Measurement measurement(const Rows& rows, std::size_t point) const {
    Measurement measured;
    const auto noise = csv_.column("noise");
    for (const MeasuredFigure& figure : file_.figures) {
      std::vector<double> values, noises;
      Pair pair{.predicted = predicted(figure_column(figure), point)};
      for (const CsvFile::Row* row : rows) {
        const auto value = figure_in(*row, figure, point);
        if (!value) continue;
        values.push_back(*value);
        pair.fitted = pair.fitted || file_.is_fitted(*row, figure.name.key);
        if (noise && file_.number(*row, *noise)) noises.push_back(*file_.number(*row, *noise));
      }
      if (values.empty() || std::isnan(pair.predicted)) continue;
      pair.measured = lower_quartile(values);
      measured.figures[figure.name.key] = pair;
      if (figure.name.key != time_figure) continue;
      if (values.size() > 1) noises = {quantile(values, 0.5) / pair.measured - 1};
      if (!noises.empty()) measured.noise = noises[0];
    }
    return measured;
  }

  Error nothing_matches() const {
    std::vector<std::string> row, point;
    for (const KeyColumn& key : keys_) {
      row.push_back(csv_.header[key.column] + "=" + csv_.rows[0].cells[key.column]);
      point.push_back(key.setting + "=" + value_text(key.values[0]));
    }
    return {csv_.where(csv_.rows[0]),
            fmt::format("no row matches any point: the first row has {}, and the first point {}",
                        join(row, " "), join(point, " ")),
            "make the experiment run what was measured, or list a column under `measured.ignore`"};
  }

  const MeasuredFile& file_;
  const CsvFile& csv_;
  const std::vector<PointResult>& points_;
  Table results_, labels_;
  std::vector<KeyColumn> keys_;
  std::vector<std::size_t> others_;  ///< Columns that mean nothing to us.
};

}  // namespace

Comparison compare_with_file(const Experiment& experiment, std::vector<PointResult> points,
                             const MeasuredFile& file) {
  Comparison comparison = Matcher(experiment, points, file).compare();
  comparison.points = std::move(points);
  return comparison;
}

}  // namespace loopcast
