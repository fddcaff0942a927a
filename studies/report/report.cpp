// Chooses the data that the page of a report draws.
#include "studies/report/report.hpp"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "studies/analysis/analysis_output.hpp"
#include "studies/report/notable_runs.hpp"
#include "studies/report/roofs.hpp"

namespace loopcast::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_runs_in_detail = 48;
constexpr std::size_t fewest_runs_clustered = 8;
constexpr std::size_t most_failures = 50;

Json columns_json(const analysis::Dataset& data) {
  Json columns = Json::array();
  for (const analysis::Variable& variable : data.variables) {
    if (variable.levels().empty() || variable.name == "shard") continue;
    Json& column = columns.emplace_back();
    column["name"] = variable.name;
    column["setting"] = variable.setting;
    if (variable.numeric) column["values"] = variable.values;
    if (variable.setting || !variable.numeric) column["texts"] = variable.texts;
    if (variable.setting) column["levels"] = variable.levels();
  }
  return columns;
}

Json parsed(const std::string& text) { return text.empty() ? Json() : Json::parse(text); }

/// `advise` saves its advice and its plan beside its only point.
void add_close_up(Json& detail, const SavedResults& results, std::size_t row,
                  const ReportOptions& options) {
  const auto found = options.close_ups.find(row);
  const CloseUp close_up = found == options.close_ups.end() ? CloseUp() : found->second;
  const auto or_saved = [&](const std::string& text, const char* key) {
    return text.empty() && results.cells.rows.size() == 1 ? results.json->value(key, Json())
                                                          : parsed(text);
  };
  detail["timeline"] = parsed(close_up.timeline_json);
  detail["advice"] = or_saved(close_up.advice_json, "advice");
  detail["plan"] = or_saved(close_up.plan_json, "plan");
  detail["without_advice"] = close_up.without_advice;
  detail["lacks"] = close_up.notes;
  const bool is_whole = !close_up.timeline_json.empty() && close_up.notes.empty();
  const bool can_run = options.command_for && detail["inputs"].is_object();
  detail["command"] = can_run && !is_whole ? options.command_for(row) : "";
}

/// By run: those that are notable, in focus or have a close-up, and others at even steps.
Json details_json(const SavedResults& results, const analysis::Dataset& data,
                  const std::vector<NotableRun>& notable, const ReportOptions& options) {
  Json details = Json::object();
  const std::size_t step = (data.runs() + most_runs_in_detail - 1) / most_runs_in_detail;
  for (std::size_t run = 0; run < data.runs() && results.json; ++run) {
    const std::size_t row = data.rows[run];
    const Json& point = results.json->at("points").at(row);
    const bool is_wanted = run % step == 0 || row == options.focus ||
                           options.close_ups.contains(row) ||
                           std::ranges::find(notable, row, &NotableRun::row) != notable.end();
    if (!is_wanted || !point.contains("by_loop")) continue;
    Json& detail = details[std::to_string(run)] = point;
    for (const char* key : {"machine", "workload"}) {
      const Json::json_pointer name("/inputs/" + std::string(key) + "/name");
      detail["names"][key] = point.contains(name) ? point.at(name) : Json();
    }
    detail["roofs"] = roofs_json(point);
    add_close_up(detail, results, row, options);
    detail.erase("inputs");
  }
  return details;
}

Json failures_json(const SavedResults& results) {
  Json failures = Json::array();
  for (std::size_t row = 0; row < results.cells.rows.size() && failures.size() < most_failures;
       ++row) {
    const SavedRow saved{&results, row};
    if (saved.cell("status") != "failed") continue;
    std::string settings;
    for (std::size_t column = 0; column < *results.cells.column("status"); ++column) {
      settings += results.cells.header[column] + '=' + results.cells.rows[row].cells[column] + ' ';
    }
    failures.push_back(Json::array({settings, saved.cell("failure")}));
  }
  return failures;
}

Json clusters_json(const analysis::Dataset& data) {
  if (data.runs() < fewest_runs_clustered) return nullptr;
  try {
    const analysis::Characterization found = characterize(data, {});
    Json json = Json::parse(analysis_json(data, found, {}));
    json["cluster_of"] = found.cluster_of;
    return json;
  } catch (const Error&) {
    return nullptr;  // Nothing varies.
  }
}

Json data_json(const SavedResults& results, const ReportOptions& options) {
  const analysis::Dataset data = analysis::make_dataset(results.cells);
  const std::vector<NotableRun> notable = notable_runs(results);
  const std::vector<int> problems = problems_of(results);
  const auto run_at = [&](std::size_t row) {
    const auto found = std::ranges::find(data.rows, row);
    return found == data.rows.end() ? 0 : found - data.rows.begin();
  };
  Json json;
  json["file"] = std::filesystem::path(results.cells.name).filename().string();
  json["version"] = LOOPCAST_VERSION;
  json["runs"] = data.runs();
  json["failed"] = results.cells.rows.size() - data.runs();
  json["failures"] = failures_json(results);
  json["focus"] = run_at(options.focus.value_or(notable.empty() ? 0 : notable[0].row));
  json["roles"] = Json::object();
  for (const NotableRun& run : notable) json["roles"][std::to_string(run_at(run.row))] = run.role;
  json["problems"] = Json::array();
  for (const std::size_t row : data.rows) json["problems"].push_back(problems[row]);
  json["columns"] = columns_json(data);
  json["details"] = details_json(results, data, notable, options);
  json["sources"] = results.json ? results.json->value("sources", Json()) : Json();
  json["analysis"] = clusters_json(data);
  json["notes"] = notes_of(options.close_ups);
  return json;
}

}  // namespace

std::vector<std::string> notes_of(const CloseUps& close_ups) {
  std::vector<std::string> notes;
  for (const auto& [row, close_up] : close_ups) {
    for (const std::string& note : close_up.notes) {
      if (std::ranges::find(notes, note) == notes.end()) notes.push_back(note);
    }
  }
  return notes;
}

std::string page_for_row(const std::string& page, std::size_t row) {
  return std::filesystem::path(page).replace_extension().string() + '-' + std::to_string(row + 1) +
         ".html";
}

std::string html_report(const SavedResults& results, const ReportOptions& options) {
  if (results.cells.rows.empty())
    throw Error({results.cells.name}, "there are no runs to draw",
                "give the results of `loopcast run`");
  return html_page(
      data_json(results, options).dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace loopcast::report
