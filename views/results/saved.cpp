#include "views/results/saved.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "common/text_file.hpp"

namespace loopcast {
namespace {

using Json = nlohmann::ordered_json;

constexpr int most_levels = 100;

Json parse_json(std::string_view text, const std::string& name) {
  const auto shallow = [&](int depth, Json::parse_event_t, Json&) {
    if (depth <= most_levels) return true;
    throw Error({name}, fmt::format("this is nested deeper than the limit of {}", most_levels),
                "give a results file");
  };
  try {
    return Json::parse(text, shallow);
  } catch (const Json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte);
    throw Error({name, 1 + static_cast<int>(std::count(before.begin(), before.end(), '\n'))},
                "this is not valid JSON", "check whether the file was cut short");
  } catch (const Json::exception&) {
    throw Error({name}, "a number is too large", "give a results file");
  }
}

std::string cell_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.is_null() ? "" : value.dump();
}

/// From this key on, a point of ours has what CSV lacks.
constexpr std::string_view first_detail = "causes";

CsvFile cells_of(const Json& points, const std::string& name) {
  CsvFile cells{name};
  std::map<std::string, std::size_t> columns;
  for (const Json& point : points) {
    if (!point.is_object()) throw Error({name}, "a row is not an object", "give a results file");
    std::vector<std::string>& row = cells.rows.emplace_back().cells;
    // Where a tool has sorted the keys, the figures go on past the detail.
    const bool is_in_order = std::distance(point.begin(), point.find("time_s")) <
                             std::distance(point.begin(), point.find(std::string(first_detail)));
    for (const auto& [key, value] : point.items()) {
      if (key == first_detail && value.is_array() && is_in_order) break;
      if (value.is_structured()) continue;
      const auto [column, is_new] = columns.try_emplace(key, columns.size());
      if (is_new) cells.header.push_back(key);
      row.resize(columns.size());
      row[column->second] = cell_text(value);
    }
  }
  for (CsvFile::Row& row : cells.rows) row.cells.resize(columns.size());
  return cells;
}

std::string rewritten_json(const std::vector<SavedRow>& rows,
                           const std::vector<std::string>& columns) {
  Json points = Json::array();
  Json sources = Json::array();
  for (const SavedRow& row : rows) {
    const Json& file = *row.file->json;
    const Json& old = file["points"][row.index];
    Json& point = points.emplace_back(Json::object());
    for (const std::string& column : columns) point[column] = old.value(column, Json());
    for (auto detail = old.find(first_detail); detail != old.end(); ++detail)
      point[detail.key()] = *detail;
    const auto renumber = [&](Json& index) {
      if (!index.is_number_unsigned() || index >= file.value("sources", Json::array()).size())
        return;
      const Json& source = file["sources"][index.get<std::size_t>()];
      index = std::find(sources.begin(), sources.end(), source) - sources.begin();
      if (index == sources.size()) sources.push_back(source);
    };
    if (point.contains("source_index")) renumber(point["source_index"]);
    if (point.contains("more_source_indices"))
      std::ranges::for_each(point["more_source_indices"], renumber);
  }
  const Json json{{"format", 1},
                  {"version", rows[0].file->json->value("version", Json())},
                  {"points", std::move(points)},
                  {"sources", std::move(sources)}};
  return json.dump(2) + '\n';
}

}  // namespace

SavedResults parse_saved(std::string_view text, const std::string& name) {
  // A table may start with a heading such as "[ms]".
  const std::string_view start = trim(text);
  const bool is_list = start.starts_with('[') && trim(start.substr(1)).find_first_of("{[]") == 0;
  if (!start.starts_with('{') && !is_list) return {parse_csv_file(text, name)};
  Json json = parse_json(text, name);
  if (json.is_array()) json = Json{{"points", std::move(json)}};
  if (const Json format = json.value("format", Json(1)); format != 1) {
    throw Error({name}, fmt::format("format {} is not known", in_quotes(cell_text(format))),
                "this version of loopcast reads results of format 1");
  }
  if (!json.contains("points") || !json["points"].is_array()) {
    throw Error({name}, "this JSON holds no results: it has no list of `points`",
                "give what `loopcast run -o FILE.json` writes, or an array with an object a row");
  }
  CsvFile cells = cells_of(json["points"], name);
  return {std::move(cells), std::make_shared<const Json>(std::move(json))};
}

SavedResults read_saved(const std::string& path) { return parse_saved(read_text_file(path), path); }

std::string SavedRow::cell(std::string_view column) const {
  const auto found = file->cells.column(column);
  return found ? file->cells.rows[index].cells[*found] : "";
}

std::string rewritten(const std::vector<SavedRow>& rows, const std::vector<std::string>& columns) {
  if (rows.at(0).file->json) return rewritten_json(rows, columns);
  Table table;
  for (const std::string& column : columns) table.columns.push_back({column});
  for (const SavedRow& row : rows) {
    auto& cells = table.rows.emplace_back();
    for (const std::string& column : columns) cells.emplace_back(row.cell(column));
  }
  return to_csv(table);
}

}  // namespace loopcast
