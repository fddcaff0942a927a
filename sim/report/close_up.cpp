// Runs one point again for its timeline and its advice.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sim/advice/advise.hpp"
#include "sim/experiment/dispatch.hpp"
#include "sim/experiment/resolve.hpp"
#include "sim/report/report.hpp"
#include "sim/report/sketch.hpp"

namespace loopcast::report {
namespace {

using Json = nlohmann::ordered_json;

/// Returns the run's time.
double add_timeline(CloseUp& close_up, const PointSpec& spec, const Backend& backend,
                    const RunOptions& options) {
  const Point point = Resolver().resolve(spec);
  const ForkedResult outcome = run_forked([&] {
    Sketch sketch;
    const Result result = backend(point, {&sketch, options.on_progress});
    if (!result.ok) throw Error({}, result.failure, "");
    return fmt::format("{} {}", result.time_s, sketch.json());
  });
  if (!outcome.ok()) throw outcome.error.value_or(Error({}, "the run " + outcome.failure, ""));
  close_up.timeline_json = outcome.value.substr(outcome.value.find(' '));
  return std::stod(outcome.value);
}

void add_advice(CloseUp& close_up, const PointSpec& spec, const Backend& backend,
                const RunOptions& options) {
  const advice::Consultation consultation = advice::advise(spec, backend, options);
  close_up.advice_json = to_json(advice_table(consultation));
  close_up.without_advice = without_advice(consultation);
}

PointSpec spec_from(const SavedResults& results, const Json& point) {
  Document inputs = parse_document(point.at("inputs").dump(), results.cells.name);
  PointSpec spec;
  for (const char* key : {"machine", "workload"}) spec.assign(inputs.require(key));
  for (const Document& setting : inputs.require("set").items) spec.assign(setting);
  // Code keeps the lines that it had in its workload file, which loops are named by.
  if (Document* code = spec.settings[1].find("code")) {
    const Json& source =
        results.json->at("sources").at(point.at("source_index").get<std::size_t>());
    code->where = {source.at("file"), source.at("first_line")};
  }
  return spec;
}

template <class Action>
CloseUp noting_errors(Action action) {
  CloseUp close_up;
  const std::string lack = "the report lacks what needs another run: ";
  try {
    action(close_up);
  } catch (const Error& error) {
    close_up.notes.push_back(lack + one_line(error));
  } catch (const Json::exception&) {
    close_up.notes.push_back(lack + "the results do not hold all their inputs");
  }
  return close_up;
}

}  // namespace

CloseUp look_closer(const PointSpec& spec, const Backend& backend, const RunOptions& options) {
  return noting_errors([&](CloseUp& close_up) {
    add_timeline(close_up, spec, backend, options);
    if (!options.timed) add_advice(close_up, spec, backend, options);
  });
}

CloseUp look_closer(const SavedResults& results, std::size_t row, const Backend& simulator,
                    const RunOptions& options) {
  if (!results.json || SavedRow{&results, row}.cell("fidelity") == "native") return {};
  const Json& point = results.json->at("points").at(row);
  if (point.value("inputs", Json()).is_null()) return {};
  return noting_errors([&](CloseUp& close_up) {
    const PointSpec spec = spec_from(results, point);
    if (add_timeline(close_up, spec, simulator, options) != point.at("time_s").get<double>()) {
      close_up.timeline_json.clear();
      throw Error({}, "the inputs no longer give the time in the results",
                  "run the experiment again");
    }
    if (!results.json->contains("advice")) add_advice(close_up, spec, simulator, options);
  });
}

}  // namespace loopcast::report
