// loopcast validate: sets predictions beside native runs, or beside a file of measurements.
#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "cli/failures.hpp"
#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "cli/tolerance.hpp"
#include "common/output_file.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "validation/compare/measured_file.hpp"
#include "validation/compare/output.hpp"
#include "validation/compare/summary.hpp"
#include "validation/compare/useful_time.hpp"
#include "validation/compare/validate.hpp"
#include "validation/host/compiler.hpp"
#include "views/results/results.hpp"

namespace loopcast::cli {
namespace {

/// Measurements may be hard to make again, so no output may replace them.
void check_outputs(const Arguments& arguments, const Document* measured) {
  namespace fs = std::filesystem;

  std::vector<std::string> taken;
  if (measured != nullptr) taken.push_back(measured_file_name(*measured).as_path());
  const auto whole = [](const std::string& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  for (const char* flag : {"--save", "--output"}) {
    if (!arguments.has(flag)) continue;
    for (const std::string& path : taken) {
      if (whole(path) != whole(arguments.value(flag))) continue;
      throw Error({flag}, "this would replace the measurements in " + path, "name another file");
    }
    taken.push_back(arguments.value(flag));
  }
  check_replaceable(arguments, "--save", "measurements");
}

/// Returns whether any point missed it.
bool print_misses(const Comparison& comparison, const Table& labels, double tolerance) {
  const std::vector<std::size_t> outside = points_outside(comparison, tolerance);
  if (outside.empty()) return false;
  const std::string first = describe_row(labels, outside[0]);
  fmt::print(stderr, "failed: {} of {} points missed the tolerance of {}%{}\n", outside.size(),
             comparison.points.size(), format_number(100 * tolerance),
             first.empty() ? "" : ", the first at " + first);
  return true;
}

int report(const Arguments& arguments, const Experiment& experiment, const Comparison& comparison,
           Format format, std::optional<double> tolerance) {
  if (arguments.has("--save")) {
    write_output_file(arguments.value("--save"), "measurements",
                      measurements_csv(experiment, comparison));
  }
  write_output(arguments, render_comparison(experiment, comparison, format));
  if (format == Format::Csv || arguments.has("--output")) {
    fmt::print(stderr, "{}", comparison_summary(experiment, comparison));
  }
  std::vector<std::string> notes = comparison.notes;
  for (const PointResult& point : comparison.points) {
    notes.insert(notes.end(), point.result.notes.begin(), point.result.notes.end());
  }
  print_notes(notes);
  const Table labels = short_labels(experiment, comparison.points);
  const bool failed = print_failures(labels, comparison.points) > 0;
  const bool missed = tolerance && print_misses(comparison, labels, *tolerance);
  return failed || missed ? exit_failed : exit_done;
}

int report(const Arguments& arguments, const UsefulTimes& useful, Format format,
           std::optional<double> tolerance) {
  write_output(arguments, render(useful.table, format));
  print_notes(useful.notes);
  if (print_failures(useful.labels, useful.points) > 0) return exit_failed;
  fmt::print(stderr, "The largest difference is {:.3f}.\n", useful.largest_difference);
  return tolerance && useful.largest_difference > *tolerance ? exit_failed : exit_done;
}

int run_validate(const Arguments& arguments) {
  const Format format = format_from(arguments);
  const std::optional<double> tolerance = tolerance_from(arguments);
  const Experiment experiment = experiment_from(arguments, {.is_native = true});
  ValidationOptions options{
      .run = {.jobs = jobs_from(arguments), .describe = format == Format::Json},
      .runner = run_with_progress,
      .before_calibrating = [] {
        std::fputs("Calibrating this host, once, for about a minute; keep it idle.\n", stderr);
      }};
  if (arguments.has("--measured")) {
    options.measured = Document::scalar(arguments.value("--measured"), {"--measured"});
  }
  check_outputs(arguments, measured_section(experiment, options));
  try {
    if (const auto useful = compare_useful_time(experiment, options))
      return report(arguments, *useful, format, tolerance);
    return report(arguments, experiment, validate(experiment, options), format, tolerance);
  } catch (const NativeFailure& failure) {
    fmt::print(stderr, "failed: {}\n", failure.what());
    return exit_failed;
  }
}

}  // namespace

Command validate_command() {
  std::vector<Flag> flags =
      join({experiment_flags(),
            {{"--tolerance", "ERROR", "Exit with status 1 if a point is further out, such as 15%"},
             {"--measured", "FILE", "Compare with this CSV, and run nothing natively"},
             {"--save", "FILE", "Also write the measured times, as --measured reads them"}},
            output_flags()});
  for (Flag& flag : flags) {
    if (flag.name == "--machine") flag.help = "A machine file (default: this host, calibrated)";
  }
  return {.name = "validate",
          .summary = "Set predictions beside native runs, or beside measurements in a file",
          .operand = input_operand(),
          .flags = flags,
          .examples = {"loopcast validate jacobi --sweep threads=1,2",
                       "loopcast validate examples/heat.c --tolerance 25% --save heat.csv",
                       "loopcast validate validation/papers/bandwidth.yaml"},
          .run = run_validate};
}

}  // namespace loopcast::cli
