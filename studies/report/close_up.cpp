#include "studies/report/close_up.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "studies/advice/advise.hpp"
#include "studies/experiment/dispatch.hpp"
#include "studies/experiment/resolve.hpp"
#include "views/report/sketch.hpp"

namespace loopcast::report {
namespace {

using Json = nlohmann::ordered_json;

/// A timeline needs every time step, which a run without one skips. So the start of a long run
/// has to do: it ends after so many reports of progress, or changes of state.
constexpr int most_reports = 100;
constexpr std::size_t most_changes = 4 * Sketch::most_intervals;
/// A run that has shown fewer changes is not one of many steps.
constexpr std::size_t least_changes = 100;

struct SeenEnough {};

void add_timeline(CloseUp& close_up, const PointSpec& spec, const Backend& backend,
                  const RunOptions& options) {
  const Point point = options.resolver->resolve(spec);
  const Deadline deadline(options.deadline.left_s() / 2);  // The rest is for the advice.
  const ForkedResult outcome = run_forked([&] {
    Sketch sketch;
    int reports = 0;
    const auto watch = [&](const Progress& progress) {
      if (options.on_progress) options.on_progress(progress);
      if (sketch.has_seen(++reports < most_reports ? most_changes : least_changes) ||
          deadline.has_passed())
        throw SeenEnough{};
    };
    try {
      const Result result = backend(point, {&sketch, watch});
      if (!result.ok) throw Error({}, result.failure, "");
    } catch (const SeenEnough&) {
      sketch.cut_short();
    }
    return sketch.json();
  });
  if (was_interrupted()) throw Error({}, why_stopped(), "");
  if (!outcome.ok()) throw outcome.error.value_or(Error({}, "the run " + outcome.failure, ""));
  close_up.timeline_json = outcome.value;
  ++close_up.simulations;
}

void add_advice(CloseUp& close_up, const PointResult& run, const Backend& backend,
                const RunOptions& options) {
  const advice::Consultation consultation = advice::advise(run, backend, options);
  close_up.advice_json = to_json(advice_table(consultation.advice));
  close_up.plan_json = to_json(advice_table(consultation.plan));
  close_up.without_advice = without_advice(consultation);
  close_up.simulations += consultation.remedies_tried;
  if (options.deadline.has_passed())
    close_up.notes.push_back(why_stopped() + ", so the report's advice may lack remedies");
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
  const std::string lack = "the report has no advice or timeline, which need another run: ";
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

CloseUp look_closer(const PointResult& run, const Backend& backend, const RunOptions& options) {
  return noting_errors([&](CloseUp& close_up) {
    add_timeline(close_up, *run.spec, backend, options);
    if (!options.timed) add_advice(close_up, run, backend, options);
  });
}

CloseUp look_closer(const SavedResults& results, std::size_t row, const Backend& simulator,
                    const RunOptions& options) {
  if (!results.json || SavedRow{&results, row}.cell("fidelity") == "native") return {};
  const Json& point = results.json->at("points").at(row);
  if (point.value("inputs", Json()).is_null()) return {};
  return noting_errors([&](CloseUp& close_up) {
    PointSpec spec = spec_from(results, point);
    spec.program.may_execute = false;
    // Results may come from anyone, and looking at them should run nothing of theirs.
    if (method_of(spec) == Method::Execute)
      throw Error({}, "saved results never execute their program",
                  "use `loopcast run --report FILE`");
    // The file holds the machine's figures to twelve digits.
    const std::vector<PointResult> run = run_points({spec}, simulator, options);
    if (run.empty()) throw Error({}, why_stopped(), "");
    const double change = run[0].result.time_s / point.at("time_s").get<double>() - 1;
    if (!(std::abs(change) < 1e-9)) {
      throw Error({}, "the inputs no longer give the time in the results",
                  "run the experiment again");
    }
    add_timeline(close_up, spec, simulator, options);
    if (!results.json->contains("advice")) add_advice(close_up, run[0], simulator, options);
  });
}

}  // namespace loopcast::report
