// All the JSON that is written or read. `fields` lists each struct once, for both directions.
#include "views/results/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <type_traits>

#include "common/counters.hpp"
#include "views/results/rank_fields.hpp"
#include "views/results/results.hpp"

namespace loopcast {
namespace {

using Json = nlohmann::ordered_json;

void fields(Either<Cause> auto& cause, auto& field) {
  field("name", cause.name);
  field("time_s", cause.time_s);
}

void counts_fields(Either<Counts> auto& counts, auto& field) {
  field("accesses", counts.accesses);
  if (is_measured(field.result)) return;
  field.by_level("_misses", counts.misses);
  field.by_level("_write_backs", counts.write_backs);
  for (const Counter& counter : counters) field(counter.name, counts.*counter.member);
}

void fields(Either<ArrayResult> auto& array, auto& field) {
  field("name", array.name);
  field("bytes", array.bytes);
  counts_fields(array.counts, field);
}

void fields(Either<LoopResult> auto& loop, auto& field) {
  field("id", loop.id);
  field("parent", loop.parent);
  field("outer_loops", loop.outer_loops);
  field("label", loop.label);
  field("function", loop.function);
  field("file", loop.file);
  field("line", loop.line);
  field("parallel", loop.parallel);
  field("executions", loop.executions);
  field("iterations", loop.iterations);
  field("time_s", loop.time_s);
  field("useful_s", loop.useful_s);
  field("vector_lanes", loop.vector_lanes);
  field("why_scalar", loop.why_scalar);
  field("flops", loop.operations.flops);
  field("divider_s", loop.operations.divider_s);
  field("mispredictions", loop.operations.mispredictions);
  field("rand_calls", loop.operations.draws);
  field("allocations", loop.operations.allocations);
  field("frees", loop.operations.frees);
  field("strided_misses", loop.operations.strided_misses);
  counts_fields(loop.counts, field);
  field("causes", loop.causes);
  field("by_array", loop.arrays);
}

void fields(Either<TaskResult> auto& made, auto& field) {
  field("file", made.file);
  field("line", made.line);
  field("tasks", made.tasks);
}

void fields(Either<ThreadResult> auto& thread, auto& field) {
  field("thread", thread.thread);
  field("core", thread.core);
  field("useful_s", thread.useful_s);
  field("synchronization_s", thread.synchronization_s);
  field("fork_join_s", thread.fork_join_s);
  field("idle_s", thread.idle_s);
  counts_fields(thread.counts, field);
}

void fields(Either<RoutineResult> auto& routine, auto& field) {
  field("name", routine.name);
  field("time_s", routine.time_s);
  field("useful_s", routine.useful_s);
}

void fields(Either<Decision> auto& decision, auto& field) {
  field("loop", decision.loop);
  field("policy", decision.policy);
  field("choice", decision.choice);
  field("trial", decision.trial);
  field("time_s", decision.time_s);
  field("executions", decision.executions);
  field("iterations", decision.iterations);
  field("elapsed_s", decision.elapsed_s);
}

/// What a row of the results table cannot hold.
void detail_fields(Either<Result> auto& result, auto& field) {
  field("causes", result.causes);
  field("by_loop", result.loops);
  field("by_array", result.arrays);
  field("by_thread", result.threads);
  field("by_routine", result.routines);
  field("by_task", result.tasks);
  field("decisions", result.decisions);
  field("distributed", result.distributed);
  field("notes", result.notes);
  field("guesses", result.guesses);
  field("output", result.output);
}

void fields(Either<Result> auto& result, auto& field) {
  field("ok", result.ok);
  field("failure", result.failure);
  field("fidelity", result.fidelity);
  field("method", result.method);
  field("flops", result.flops);
  field("time_s", result.time_s);
  field("parallel_efficiency", result.parallel_efficiency);
  field("noise", result.noise);
  field("levels", result.levels);  // Before any counts, which are named after the levels.
  counts_fields(result.counts, field);
  detail_fields(result, field);
}

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

struct Writer {
  const Result& result;
  Json object = Json::object();

  void operator()(const char* name, const auto& value) { object[name] = write(value); }
  void by_level(const char* suffix, const std::vector<std::uint64_t>& values) {
    for (std::size_t level = 0; level < values.size(); ++level) {
      object[result.levels.at(level) + suffix] = values[level];
    }
  }

  template <class T>
  Json write(const std::optional<T>& value) const {
    return value ? write(*value) : Json();
  }
  template <class T>
  Json write(const std::vector<T>& values) const {
    Json array = Json::array();
    for (const T& value : values) array.push_back(write(value));
    return array;
  }
  template <class T>
  Json write(const T& value) const {
    if constexpr (Plain<T>) {
      return value;
    } else {
      Writer inner{result};
      fields(value, inner);
      return std::move(inner.object);
    }
  }
};

struct Reader {
  const Result& result;
  const Json& object;

  void operator()(const char* name, auto& value) const { read(object.at(name), value); }
  void by_level(const char* suffix, std::vector<std::uint64_t>& values) const {
    for (const std::string& level : result.levels) {
      if (const auto found = object.find(level + suffix); found != object.end()) {
        values.push_back(*found);
      }
    }
  }

  void read(const Json& json, double& value) const {
    value = json.is_null() ? NAN : json.get<double>();
  }
  template <class T>
  void read(const Json& json, std::optional<T>& value) const {
    if (!json.is_null()) read(json, value.emplace());
  }
  template <class T>
  void read(const Json& json, std::vector<T>& values) const {
    for (const Json& item : json) read(item, values.emplace_back());
  }
  template <class T>
  void read(const Json& json, T& value) const {
    if constexpr (Plain<T>) {
      json.get_to(value);
    } else {
      Reader inner{result, json};
      fields(value, inner);
    }
  }
};

Json cell_json(const Cell& cell) {
  return std::visit(
      []<class T>(const T& value) {
        if constexpr (Plain<T>) return Json(value);
        return Json();
      },
      cell);
}

Json row_json(const Table& table, std::size_t row) {
  Json object = Json::object();
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    object[table.columns[column].name] = cell_json(table.rows[row].at(column));
  }
  return object;
}

Json document_json(const Document& document) {
  if (document.kind == Document::Kind::Null) return nullptr;
  if (document.kind == Document::Kind::Scalar) {
    const std::string& text = document.text;
    return text == "true" || text == "false" ? Json(text == "true") : cell_json(cell_of(text));
  }
  const bool is_map = document.kind == Document::Kind::Map;
  Json json = is_map ? Json::object() : Json::array();
  for (const Document& item : document.items) {
    (is_map ? json[item.key] : json.emplace_back()) = document_json(item);
  }
  return json;
}

Json source_json(const ir::SourceFile& source) {
  return {{"file", source.name}, {"first_line", source.first_line}, {"text", source.text}};
}

Json rows_json(const Table& table) {
  Json rows = Json::array();
  for (std::size_t row = 0; row < table.rows.size(); ++row) rows.push_back(row_json(table, row));
  return rows;
}

/// A file name need not be UTF-8, and JSON must.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string encode(const PointResult& point) {
  Json json;
  json["machine"] = point.machine;
  json["workload"] = point.workload;
  json["params"] = point.params;
  json["threads"] = point.threads;
  json["result"] = Writer{point.result}.write(point.result);
  json["files_read"] = point.result.files_read;
  if (point.inputs.kind != Document::Kind::Null) {
    json["inputs"] = to_yaml(point.inputs);
    for (const ir::SourceFile& source : point.sources)
      json["sources"].push_back(source_json(source));
  }
  return dump(json, -1);
}

void decode(std::string_view text, PointResult& point) {
  const Json json = Json::parse(text);
  json.at("machine").get_to(point.machine);
  json.at("workload").get_to(point.workload);
  json.at("params").get_to(point.params);
  json.at("threads").get_to(point.threads);
  point.result = {};
  Reader{point.result, json}("result", point.result);
  json.at("files_read").get_to(point.result.files_read);
  if (json.contains("inputs")) {
    point.inputs = parse_document(json.at("inputs").get<std::string>(), "inputs");
    for (const Json& source : json.value("sources", Json()))
      point.sources.push_back({source.at("file"), source.at("text"), source.at("first_line")});
  }
}

std::string to_json(const Table& table) { return dump(rows_json(table), 2); }

std::string results_json(const Table& table, const std::vector<PointResult>& points,
                         const std::vector<std::pair<std::string, Table>>& sections) {
  Json json;
  json["format"] = 1;
  json["version"] = LOOPCAST_VERSION;
  Json sources = Json::array();
  for (const auto& [name, section] : sections) json[name] = rows_json(section);
  Json& rows = json["points"] = Json::array();
  for (std::size_t row = 0; row < points.size(); ++row) {
    Writer writer{points[row].result, row_json(table, row)};
    detail_fields(points[row].result, writer);
    writer.object["inputs"] = document_json(points[row].inputs);
    for (const ir::SourceFile& source : points[row].sources) {
      const auto found =
          std::find(sources.begin(), sources.end(), source_json(source)) - sources.begin();
      if (found == std::ssize(sources)) sources.push_back(source_json(source));
      (writer.object.contains("source_index") ? writer.object["more_source_indices"].emplace_back()
                                              : writer.object["source_index"]) = found;
    }
    rows.push_back(std::move(writer.object));
  }
  json["sources"] = std::move(sources);
  return dump(json, 2);
}

}  // namespace loopcast
