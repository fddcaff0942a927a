#include "sim/experiment/runner.hpp"

#include <algorithm>
#include <utility>

#include "common/process.hpp"
#include "sim/experiment/resolve.hpp"
#include "sim/output/json.hpp"
#include "sim/trace/trace_file.hpp"

namespace loopcast {
namespace {

PointResult identify(const Point& point) {
  return {.machine = point.machine.name,
          .workload = point.workload.name,
          .params = point.workload.params,
          .threads = point.settings.threads};
}

/// The program's notes, then the run's, each once.
std::vector<std::string> all_notes(const Point& point, const Result& result) {
  std::vector<std::string> notes;
  for (const auto* source : {&point.workload.program.notes, &result.notes}) {
    for (const std::string& note : *source) {
      if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(note);
    }
  }
  return notes;
}

std::string one_line(const Error& error) {
  const std::string where = to_string(error.where());
  return (where.empty() ? "" : where + ": ") + error.cause() +
         (error.remedy().empty() ? "" : "; " + error.remedy());
}

}  // namespace

std::vector<PointResult> run_points(const std::vector<PointSpec>& specs, const Backend& backend,
                                    const RunOptions& options) {
  const bool single = specs.size() == 1;
  const auto report = [&](std::size_t done) {
    if (options.on_point) options.on_point(done, specs.size());
  };

  const auto trace_path = [&](std::size_t index) {
    return numbered_trace_path(options.trace, index, specs.size());
  };
  for (std::size_t index = 0; index < specs.size() && !options.trace.empty(); ++index) {
    check_trace_path(trace_path(index));
  }

  // What this loads, the points' processes inherit. Past the resolver's room for programs, each
  // process parses its own, in parallel, and a bad one fails only that point.
  Resolver resolver;
  std::vector<PointResult> points(specs.size());
  for (std::size_t index = 0; index < specs.size(); ++index) {
    if (!resolver.is_costly(specs[index])) {
      points[index] = identify(resolver.resolve(specs[index]));
      if (options.describe) points[index].inputs = resolver.describe(specs[index]);
    }
    report(0);
  }

  const auto work = [&](std::size_t index) {
    const Point point = resolver.resolve(specs[index]);
    PointResult outcome = identify(point);
    if (options.describe && points[index].inputs.kind == Document::Kind::Null) {
      outcome.inputs = resolver.describe(specs[index]);
    }
    const auto trace = options.trace.empty() ? nullptr : open_trace(trace_path(index));
    outcome.result = backend(point, {trace.get(), single ? options.on_progress : nullptr});
    outcome.result.notes = all_notes(point, outcome.result);
    return encode(outcome);
  };
  // Decoding waits for the end, since a small parent forks faster.
  std::vector<ForkedResult> outcomes(specs.size());
  std::size_t done = 0;
  run_forked_each(specs.size(), options.jobs, work, [&](std::size_t index, ForkedResult outcome) {
    outcomes[index] = std::move(outcome);
    report(++done);
  });

  for (std::size_t index = 0; index < specs.size(); ++index) {
    const ForkedResult outcome = std::move(outcomes[index]);
    PointResult& point = points[index];
    point.spec = specs[index];
    if (outcome.error && single) throw Error(*outcome.error);
    if (outcome.ok()) {
      decode(outcome.value, point);
    } else {
      point.result = {.ok = false,
                      .failure = outcome.error ? one_line(*outcome.error) : outcome.failure};
    }
  }
  return points;
}

}  // namespace loopcast
