// A comparison for programs. CSV and JSON have the same names for the same figures.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "studies/comparison/output.hpp"

namespace loopcast::comparison {
namespace {

using Json = nlohmann::ordered_json;

Cell cell(const std::string& text) { return text.empty() ? Cell{} : Cell{text}; }
Cell cell(int line) { return line == 0 ? Cell{} : Cell{std::int64_t{line}}; }
Cell cell(std::optional<double> number) {
  return number && std::isfinite(*number) ? Cell{*number} : Cell{};
}

enum class Of { Both, Points, Loops };

struct Field {
  const char* name;
  Of of;
  Cell (*value)(const Change& change);
};

const std::vector<Field> fields{
    {"loop", Of::Loops,
     [](const Change& c) { return cell(c.after.loop.empty() ? c.before.loop : c.after.loop); }},
    {"verdict", Of::Both, [](const Change& c) { return cell(std::string(name_of(c.verdict))); }},
    {"old_s", Of::Both, [](const Change& c) { return cell(c.before.time_s); }},
    {"new_s", Of::Both, [](const Change& c) { return cell(c.after.time_s); }},
    {"change", Of::Both, [](const Change& c) { return cell(c.ratio()); }},
    {"old_bound", Of::Both, [](const Change& c) { return cell(c.before.bound); }},
    {"new_bound", Of::Both, [](const Change& c) { return cell(c.after.bound); }},
    {"old_file", Of::Loops, [](const Change& c) { return cell(c.before.file); }},
    {"old_line", Of::Loops, [](const Change& c) { return cell(c.before.line); }},
    {"new_file", Of::Loops, [](const Change& c) { return cell(c.after.file); }},
    {"new_line", Of::Loops, [](const Change& c) { return cell(c.after.line); }},
    {"old_failure", Of::Points, [](const Change& c) { return cell(c.before.failure); }},
    {"new_failure", Of::Points, [](const Change& c) { return cell(c.after.failure); }},
};

/// A setting gives way to a field of the same name, as it does to any result.
Table table_with(const std::vector<std::string>& headings, Of of) {
  Table table;
  for (const std::string& heading : headings) {
    const bool is_taken = std::ranges::count(fields, heading, &Field::name) > 0;
    table.columns.push_back({is_taken ? "set." + heading : heading});
  }
  for (const Field& field : fields) {
    if (of == Of::Both || field.of == Of::Both || field.of == of)
      table.columns.push_back({field.name});
  }
  return table;
}

void add_record(Table& table, std::vector<Cell> row, const Change& change) {
  while (row.size() < table.columns.size()) {
    const std::string& name = table.columns[row.size()].name;
    row.push_back(std::ranges::find(fields, name, &Field::name)->value(change));
  }
  table.rows.push_back(std::move(row));
}

}  // namespace

std::string comparison_csv(const Comparison& comparison) {
  Table table = table_with(comparison.headings, Of::Both);
  for (const PointChange& point : comparison.points) {
    add_record(table, point.labels, point);
    for (const Change& loop : point.loops) add_record(table, point.labels, loop);
  }
  return to_csv(table);
}

std::string comparison_json(const Comparison& comparison) {
  Table table = table_with(comparison.headings, Of::Points);
  for (const PointChange& point : comparison.points) add_record(table, point.labels, point);
  Json points = Json::parse(to_json(table));
  for (std::size_t index = 0; index < points.size(); ++index) {
    Table loops = table_with({}, Of::Loops);
    for (const Change& loop : comparison.points[index].loops) add_record(loops, {}, loop);
    points[index]["by_loop"] = Json::parse(to_json(loops));
  }
  const Json json{{"format", 1},
                  {"version", LOOPCAST_VERSION},
                  {"tolerance", comparison.tolerance ? Json(*comparison.tolerance) : Json()},
                  {"passed", comparison.passed()},
                  {"notes", comparison.notes},
                  {"points", std::move(points)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace loopcast::comparison
