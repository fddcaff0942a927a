#include "studies/comparison/saved_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "common/quantity.hpp"
#include "common/text.hpp"
#include "studies/experiment/settings.hpp"
#include "views/results/ranks.hpp"
#include "views/results/results.hpp"

namespace loopcast::comparison {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* give_results = "give what `loopcast run -o FILE` writes, as CSV or JSON";

bool is_result(const std::string& heading) {
  static const std::set<std::string> names = [] {
    std::set<std::string> all{"noise",  "shard",        "error",       "fitted",
                              "output", "source_index", "distributed", "inputs"};
    for (const Column& column : results_table(Table{}, {}).columns) all.insert(column.name);
    for (const RankColumn& column : rank_columns()) all.insert(column.name);
    return all;
  }();
  return names.contains(heading) || heading.starts_with("measured_") ||
         heading.ends_with("_misses") || heading.ends_with("_write_backs") ||
         heading.ends_with("_error");
}

/// Empty for a heading that no setting can have, such as that of a data frame's row numbers.
std::string key_of(std::string heading) {
  if (heading.starts_with("set.")) heading.erase(0, heading.find('.') + 1);
  if (heading == "case") return heading;
  try {
    const SettingKey setting = classify(heading, {});
    return setting.kind->key == "params.NAME" ? "params." + setting.name : heading;
  } catch (const Error&) {
    return "";
  }
}

/// As loopcast writes them, the settings are the columns before `status`. Where another tool has
/// moved the columns, only their names tell.
std::vector<SavedRun::Key> keys_in(const CsvFile& cells) {
  const std::size_t status = *cells.column("status");
  const bool is_in_order =
      status < *cells.column("time_s") && status <= cells.column("accesses").value_or(status);
  std::vector<SavedRun::Key> keys;
  for (std::size_t column = 0; column < cells.header.size(); ++column) {
    const std::string& heading = cells.header[column];
    const std::string key = key_of(heading);
    const bool is_leading = is_in_order && column < status;
    // A parameter may have any name, and so may a column that someone has added at the end.
    const bool may_be_added = is_in_order && key == "params." + heading;
    if (!key.empty() && (is_leading || !(is_result(heading) || may_be_added)))
      keys.push_back({key, heading});
  }
  return keys;
}

void flatten(const std::string& key, const Json& value, Settings& settings) {
  if (!value.is_object()) {
    settings[key] = value.is_string() ? value.get<std::string>() : value.dump();
    return;
  }
  for (const auto& [name, item] : value.items())
    flatten(fmt::format("{}.{}", key, name), item, settings);
}

Settings settings_in(const Json& inputs) {
  Settings settings;
  const Json none = Json::object();
  const Json machine = inputs.value("machine", none), workload = inputs.value("workload", none);
  flatten("machine", machine, settings);
  for (const char* key : {"machine.name", "machine.description", "machine.format"})
    settings.erase(key);
  flatten("machine", machine.value("name", Json("")), settings);
  flatten("workload", workload.value("name", Json("")), settings);
  for (const Json& define : workload.value("defines", Json::array())) {
    const std::string text = define.get<std::string>();
    const std::size_t equals = text.find('=');
    settings["params." + text.substr(0, equals)] =
        equals == text.npos ? "1" : text.substr(equals + 1);
  }
  flatten("params", workload.value("params", none), settings);
  if (workload.contains("args")) flatten("args", workload["args"], settings);
  const Json set = inputs.value("set", none);
  for (const auto& [key, value] : set.items()) flatten(key, value, settings);
  return settings;
}

/// The points of a sweep share their sources, so each loop's text is worked out once.
class LoopReader {
 public:
  explicit LoopReader(const Json& file) : sources_(file.value("sources", Json::array())) {}

  std::vector<SavedLoop> loops_of(const Json& point) {
    std::vector<SavedLoop> loops;
    std::map<int, int> index_of_id;
    for (const Json& saved : point["by_loop"]) {
      index_of_id[saved.value("id", -2)] = static_cast<int>(loops.size());
      SavedLoop loop{.label = saved.value("label", ""),
                     .function = saved.value("function", ""),
                     .file = saved.value("file", ""),
                     .line = saved.value("line", 0),
                     .iterations = saved.value("iterations", 0.0),
                     .time_s = saved.at("time_s").get<double>(),
                     .bound = saved.value(Json::json_pointer("/causes/0/name"), "")};
      if (loop.label.find(':') != std::string::npos) loop.label.clear();  // FUNCTION:LINE
      loop.text = text_of(point, loop);
      loops.push_back(std::move(loop));
    }
    for (std::size_t index = 0; index < loops.size(); ++index) {
      const auto parent = index_of_id.find(point["by_loop"][index].value("parent", -1));
      if (parent != index_of_id.end() && loops[parent->second].function == loops[index].function)
        loops[index].outer = parent->second;
    }
    for (SavedLoop& loop : loops) {  // Recursion can put loops inside each other.
      for (int at = loop.outer; at >= 0 && loop.depth < std::ssize(loops); at = loops[at].outer)
        ++loop.depth;
    }
    return loops;
  }

 private:
  std::shared_ptr<const LoopText> text_of(const Json& point, const SavedLoop& loop) {
    Json indices = point.value("more_source_indices", Json::array());
    indices.push_back(point.value("source_index", Json()));
    for (const Json& index : indices) {
      if (!index.is_number_unsigned() || index >= sources_.size()) continue;
      const Json& source = sources_[index.get<std::size_t>()];
      if (source.at("file") != loop.file) continue;
      auto& text = texts_[{index.get<std::size_t>(), loop.line}];
      if (text) return text;
      const std::int64_t lines_above = std::int64_t{loop.line} - source.value("first_line", 1);
      if (auto found =
              loop_text(loop.file, source.at("text").get_ref<const std::string&>(), lines_above))
        text = std::make_shared<const LoopText>(std::move(*found));
      return text;
    }
    return nullptr;
  }

  Json sources_;
  std::map<std::pair<std::size_t, int>, std::shared_ptr<const LoopText>> texts_;
};

void add_detail(const Json& saved, LoopReader& reader, SavedPoint& point) {
  if (const auto inputs = saved.find("inputs"); inputs != saved.end() && inputs->is_object())
    point.inputs = std::make_shared<const Settings>(settings_in(*inputs));
  // A native run of a whole program does not time its loops.
  if (point.time_s && saved.contains("by_loop") &&
      !(point.fidelity == "native" && saved["by_loop"].empty()))
    point.loops = reader.loops_of(saved);
}

SavedPoint point_in(const SavedRow& row, const std::vector<SavedRun::Key>& keys) {
  SavedPoint point{.noise = parse_number(row.cell("noise")).value_or(0),
                   .fidelity = row.cell("fidelity"),
                   .method = row.cell("method"),
                   .bound = row.cell("bound"),
                   .failure = row.cell("failure")};
  for (const auto& [key, heading] : keys) point.varied[key] = row.cell(heading);
  const CsvFile& cells = row.file->cells;
  const auto refuse = [&](const char* column, const char* wanted) {
    return Error(cells.where(cells.rows[row.index]),
                 fmt::format("point {} has {} for its `{}`, which must be {}", row.index + 1,
                             in_quotes(row.cell(column)), column, wanted),
                 "check whether the file was edited or cut short");
  };
  const std::string status = lower_case(row.cell("status"));
  if (status == "failed") return point;
  if (status != "ok") throw refuse("status", "ok or failed");
  point.time_s = parse_number(row.cell("time_s"));
  if (point.time_s.value_or(-1) < 0) throw refuse("time_s", "a number of seconds");
  return point;
}

}  // namespace

SavedRun saved_run(const SavedResults& results) {
  const CsvFile& cells = results.cells;
  if (cells.rows.empty()) throw Error({cells.name}, "this file holds no points", give_results);
  for (const char* column : {"time_s", "status"}) {
    if (cells.column(column)) continue;
    throw Error({cells.name}, fmt::format("these are not results: they have no `{}`", column),
                give_results);
  }
  SavedRun run{.file = cells.name, .keys = keys_in(cells), .notes = cells.notes};
  try {
    LoopReader reader(results.json ? *results.json : Json::object());
    if (results.json) run.version = results.json->value("version", "");
    for (std::size_t index = 0; index < cells.rows.size(); ++index) {
      const SavedRow row{&results, index};
      if (row.cell("status").empty() && row.cell("fidelity").empty()) {  // Such as a total.
        run.notes.push_back(fmt::format("row {} of {} has no status, and is left out", index + 1,
                                        in_quotes(cells.name)));
        continue;
      }
      SavedPoint& point = run.points.emplace_back(point_in(row, run.keys));
      if (results.json) add_detail((*results.json)["points"][index], reader, point);
    }
  } catch (const Json::exception&) {
    throw Error({cells.name}, "the loops, inputs or sources are not as loopcast wrote them",
                give_results);
  }
  if (run.points.empty()) throw Error({cells.name}, "this file holds no points", give_results);
  return run;
}

}  // namespace loopcast::comparison
