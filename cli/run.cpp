// loopcast run: runs every point of an experiment and prints the results.
#include <fmt/core.h>

#include "cli/backends.hpp"
#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "sim/output/results.hpp"

namespace loopcast::cli {
namespace {

constexpr std::size_t most_failures_shown = 10;

const BackendKind& backend_from(const Arguments& arguments) {
  const std::string name = lower_case(arguments.value("--backend", "sim"));
  return find_named(backend_kinds(), name, "backend", {"--backend"});
}

std::string formatted(const Experiment& experiment, const std::vector<PointResult>& points,
                      Format format) {
  if (format == Format::Table) return results_text(experiment, points);
  const Table table = results_table(experiment, points);
  return format == Format::Csv ? to_csv(table) : results_json(table, points);
}

/// Returns how many points failed.
std::size_t print_failures(const Experiment& experiment, const std::vector<PointResult>& points) {
  const Table labels = label_table(experiment, points);
  std::size_t failed = 0;
  for (std::size_t row = 0; row < points.size(); ++row) {
    if (points[row].result.ok || ++failed > most_failures_shown) continue;
    const std::string label = describe_row(labels, row);
    fmt::print(stderr, "failed: {}{}\n", label.empty() ? "" : label + ": ",
               points[row].result.failure);
  }
  if (failed > most_failures_shown) {
    fmt::print(stderr, "failed: {} more points; CSV and JSON give every reason\n",
               failed - most_failures_shown);
  }
  return failed;
}

int run(const Arguments& arguments) {
  const Format format = format_from(arguments);
  const BackendKind& backend = backend_from(arguments);
  const int jobs = jobs_from(arguments);
  const Experiment experiment = experiment_from(arguments);
  const std::vector<PointSpec> specs = expand(experiment);
  const std::vector<PointResult> points = run_with_progress(
      specs, backend.run, {.jobs = backend.timed ? 1 : jobs, .describe = format == Format::Json});

  write_output(arguments, formatted(experiment, points, format));
  std::vector<std::string> notes;
  for (const PointResult& point : points) {
    notes.insert(notes.end(), point.result.notes.begin(), point.result.notes.end());
  }
  print_notes(notes);
  return print_failures(experiment, points) > 0 ? exit_failed : exit_done;
}

}  // namespace

Command run_command() {
  const Flag backend{"--backend", loopcast::join(names_of(backend_kinds()), "|"),
                     "How to run each point; see `loopcast list backends`"};
  return {.name = "run",
          .summary = "Predict how long a program takes on a machine, and why",
          .operand = input_operand(),
          .flags = join({experiment_flags(), {backend}, output_flags()}),
          .examples = {"loopcast run examples/heat.c --machine xeon-6148 --set threads=8",
                       "loopcast run matmul --set N=256 --sweep threads=1,2,4,8 -o scaling.csv",
                       "loopcast run gemm.c -I utilities -DLARGE_DATASET --machine origin2000"},
          .run = run};
}

}  // namespace loopcast::cli
