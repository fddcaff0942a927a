// loopcast run: runs every point of an experiment and prints the results.
#include <fmt/core.h>

#include <filesystem>
#include <optional>

#include "cli/backends.hpp"
#include "cli/failures.hpp"
#include "cli/flags.hpp"
#include "cli/ranks.hpp"
#include "cli/sweep_output.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "sim/output/results.hpp"
#include "sim/trace/profile_output.hpp"
#include "sim/trace/trace_file.hpp"
#include "validation/compare/validate.hpp"

namespace loopcast::cli {
namespace {

const BackendKind& backend_from(const Arguments& arguments) {
  const std::string name = lower_case(arguments.value("--backend", "sim"));
  return find_named(backend_kinds(), name, "backend", {"--backend"});
}

std::string formatted(const Experiment& experiment, const std::vector<PointResult>& points,
                      Format format, const PartMarker& mark) {
  if (format == Format::Table) return results_text(experiment, points);
  Table table = results_table(experiment, points);
  mark(table);
  return format == Format::Csv ? to_csv(table) : results_json(table, points);
}

/// A point that failed has no profile; `print_failures` names it.
std::string profiles(const Experiment& experiment, std::vector<PointResult> points, Breakdown by,
                     Format format) {
  std::erase_if(points, [](const PointResult& point) { return !point.result.ok; });
  std::vector<Profile> found;
  found.reserve(points.size());
  for (const PointResult& point : points) found.push_back(profile_of(point.result));
  return render_profiles(label_table(experiment, points), found, by, format);
}

/// Empty if no trace is wanted.
std::string trace_from(const Arguments& arguments, std::size_t points) {
  if (!arguments.has("--trace")) return "";
  std::string trace = arguments.value("--trace");
  check_trace_path(numbered_trace_path(trace, 0, points));
  const auto whole = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  for (std::size_t index = 0; index < points && arguments.has("--output"); ++index) {
    if (whole(numbered_trace_path(trace, index, points)) == whole(arguments.value("--output"))) {
      throw Error({"--trace " + trace}, "the results would replace the trace",
                  "give -o another name");
    }
  }
  return trace;
}

/// The results of a shard are of no use unless `merge` can read them.
Format format_for_run(const Arguments& arguments) {
  const Format format = format_from(arguments);
  if (!arguments.has("--shard")) return format;
  if (arguments.has("--by")) {
    throw Error({"--by"}, "profiles cannot be merged", "leave out either --by or --shard");
  }
  return format == Format::Table && !arguments.has("--format") ? Format::Csv : format;
}

int run_as_rank(const Arguments& arguments, Ranks* ranks) {
  const Format format = format_for_run(arguments);
  const BackendKind& backend = backend_from(arguments);
  std::optional<Breakdown> by;
  if (arguments.has("--by")) by = breakdown_named(arguments.value("--by"));
  const int jobs = ranks != nullptr && !arguments.has("--jobs") ? 1 : jobs_from(arguments);
  const Experiment experiment = experiment_from(arguments);
  if (arguments.has("--dry-run")) {
    if (ranks == nullptr || ranks->rank() == 0) dry_run(arguments, experiment, backend);
    return exit_done;
  }
  const std::vector<PointSpec> specs = expand(experiment);
  const std::string trace = trace_from(arguments, specs.size());
  const std::vector<PointResult> points =
      run_sweep(arguments, specs, backend,
                {.jobs = backend.timed || times_this_host(specs) ? 1 : jobs,
                 .describe = format == Format::Json && !by,
                 .trace = trace,
                 .timed = backend.timed},
                ranks, [&](const std::vector<PointResult>& finished, const PartMarker& mark) {
                  return by ? profiles(experiment, finished, *by, format)
                            : formatted(experiment, finished, format, mark);
                });

  std::vector<std::string> notes;
  for (const PointResult& point : points) {
    notes.insert(notes.end(), point.result.notes.begin(), point.result.notes.end());
  }
  if (!trace.empty() && points.size() > 1) {
    notes.push_back(fmt::format("each point has its own trace, in the order of the rows: {} to {}",
                                numbered_trace_path(trace, points.front().index, specs.size()),
                                numbered_trace_path(trace, points.back().index, specs.size())));
  }
  print_notes(notes);
  return print_failures(label_table(experiment, points), points) > 0 ? exit_failed : exit_done;
}

int run(const Arguments& arguments) {
  const std::unique_ptr<Ranks> ranks = join_ranks();
  try {
    return run_as_rank(arguments, ranks.get());
  } catch (const Error& error) {
    if (ranks == nullptr || ranks->rank() == 0) throw;
    ranks->withdraw(one_line(error));  // Rank 0 speaks for all.
    return exit_bad_input;
  }
}

}  // namespace

Command run_command() {
  const Flag backend{"--backend", loopcast::join(names_of(backend_kinds()), "|"),
                     "How to run each point; see `loopcast list backends`"};
  const Flag trace{"--trace", "FILE", "Write a trace: " + trace_formats_help()};
  const Flag by{"--by", loopcast::join(breakdown_names(), "|"),
                "Print useful time and efficiencies instead, as `trace` does"};
  return {.name = "run",
          .summary = "Predict how long a program takes on a machine, and why",
          .operand = input_operand(),
          .flags = join({experiment_flags(), {backend, trace, by}, output_flags(), sweep_flags()}),
          .examples = {"loopcast run examples/heat.c --machine xeon-6148 --set threads=8",
                       "loopcast run matmul --set N=256 --sweep threads=1,2,4,8 -o scaling.csv",
                       "loopcast run gemm.c -I utilities -DLARGE_DATASET --machine origin2000"},
          .run = run};
}

}  // namespace loopcast::cli
