// loopcast run: runs every point of an experiment and prints the results.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "cli/backends.hpp"
#include "cli/failures.hpp"
#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "cli/ranks.hpp"
#include "cli/sweep_output.hpp"
#include "common/counters.hpp"
#include "common/output_file.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "studies/experiment/labels.hpp"
#include "studies/experiment/resolve.hpp"
#include "studies/experiment/results_file.hpp"
#include "studies/policies/prepare.hpp"
#include "studies/report/close_up.hpp"
#include "studies/report/close_ups.hpp"
#include "validation/compare/validate.hpp"
#include "views/trace/profile_output.hpp"
#include "views/trace/trace_file.hpp"

namespace loopcast::cli {
namespace {

std::string formatted(const Experiment& experiment, const std::vector<PointResult>& points,
                      Format format, const PartMarker& mark) {
  if (format == Format::Table) return results_text(label_table(experiment, points), points);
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
  for (const PointResult& point : points) {
    if (!has_efficiency(point.result))
      throw Error({"--by"}, "a native run of an executed program times only the whole of it",
                  "leave out --by, or --backend native");
    found.push_back(profile_of(point.result));
  }
  return render_profiles(label_table(experiment, points), found, by, format);
}

std::filesystem::path whole_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
}

/// Empty if no trace is wanted. Only one rank `checks` the files that are there.
std::string trace_from(const Arguments& arguments, std::size_t points, bool checks) {
  if (!arguments.has("--trace")) return "";
  std::string trace = arguments.value("--trace");
  check_trace_path(numbered_trace_path(trace, 0, points));
  for (std::size_t index = 0; index < points; ++index) {
    for (const std::string& file : trace_files(numbered_trace_path(trace, index, points))) {
      for (const std::string flag : {"--output", "--report"}) {
        if (!arguments.has(flag) || whole_path(file) != whole_path(arguments.value(flag))) continue;
        throw Error({"--trace " + trace},
                    flag == "--output" ? "the results would replace the trace"
                                       : "the report would replace the trace",
                    "give each a name of its own");
      }
      if (checks && !arguments.has("--force")) loopcast::check_replaceable(file, trace_kind);
    }
  }
  return trace;
}

/// Empty if they are not wanted.
std::string kept_files_from(const Arguments& arguments) {
  if (!arguments.has("--keep-files")) return "";
  std::string folder = arguments.value("--keep-files");
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (!problem && std::filesystem::is_empty(folder, problem)) return folder;
  throw Error(
      {"--keep-files " + folder},
      problem ? "cannot make this folder: " + problem.message() : "this folder has files already",
      "name a new or an empty one, so that nothing is replaced");
}

void check_report(const Arguments& arguments) {
  check_replaceable(arguments, "--report", "report");
  if (arguments.has("--time-budget") && !arguments.has("--report")) {
    throw Error({"--time-budget"}, "this bounds the further runs of --report, which is not given",
                "to bound each point, use --set time_limit=TIME");
  }
  for (const char* other : {"--output", "--trace"}) {
    if (arguments.has("--report") && arguments.has(other) &&
        whole_path(arguments.value(other)) == whole_path(arguments.value("--report"))) {
      throw Error({"--report"}, fmt::format("the report would replace the file of {}", other),
                  "give it a name of its own");
    }
  }
}

/// The same experiment, in as many shards as it has points, so that one of them runs alone.
std::string command_for(const Arguments& arguments, std::size_t index, std::size_t points) {
  std::vector<std::string> words{"loopcast", "run"};
  words.insert(words.end(), arguments.operands.begin(), arguments.operands.end());
  for (const Flag& flag : join({experiment_flags(), {{"--backend"}}})) {
    const std::string name(split(flag.name, ',').back());
    for (const std::string& value : arguments.values(name))
      words.insert(words.end(), {name, value});
  }
  if (points > 1) words.insert(words.end(), {"--shard", fmt::format("{}/{}", index + 1, points)});
  words.insert(words.end(), {"--report", report::page_for_row(arguments.value("--report"), index)});
  if (arguments.passed_on) {
    words.emplace_back("--");
    words.insert(words.end(), arguments.passed_on->begin(), arguments.passed_on->end());
  }
  std::ranges::transform(words, words.begin(), shell_quoted);
  const std::string input = request_from(arguments).program.input;
  return loopcast::join(words, " ") + (input.empty() ? "" : " < " + shell_quoted(input));
}

/// `points` are all of the experiment's `total`, or those of one shard.
void write_report(const Arguments& arguments, const Experiment& experiment,
                  const std::vector<PointResult>& points, std::size_t total,
                  const BackendKind& backend, const RunOptions& options) {
  const SavedResults results =
      parse_saved(results_json(results_table(experiment, points), points), arguments.operand);
  report::ReportOptions page{.command_for = [&](std::size_t row) {
    return command_for(arguments, points[row].index, total);
  }};
  if (!arguments.has("--quick")) {
    RunOptions each = options;
    show_progress(each);
    pass_deadlines_on_interrupt();
    page.close_ups = report::take_close_ups(
        results, options.deadline, [&](std::size_t row, const Deadline& deadline) {
          each.deadline = deadline;
          return report::look_closer(points[row], backend.run, each);
        });
  }
  write_output_file(arguments.value("--report"), "report", report::html_report(results, page));
  print_notes(report::notes_of(page.close_ups));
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

bool is_only_simulated(const Point& point) {
  return point.settings.core != CoreSource::Measured && !adaptive::needs_plan(point);
}

int run_as_rank(const Arguments& arguments, Ranks* ranks) {
  const Format format = format_for_run(arguments);
  check_report(arguments);
  const Deadline deadline = deadline_from(arguments);
  Resolver resolver;
  const BackendKind& backend = backend_from(arguments);
  std::optional<Breakdown> by;
  if (arguments.has("--by")) by = breakdown_named(arguments.value("--by"));
  int jobs = ranks != nullptr && !arguments.has("--jobs") ? 1 : jobs_from(arguments);
  const Experiment experiment = experiment_from(arguments);
  if (arguments.has("--dry-run")) {
    if (ranks == nullptr || ranks->rank() == 0) dry_run(arguments, experiment, backend);
    return exit_done;
  }
  const std::vector<PointSpec> specs = expand(experiment);
  if (backend.timed || times_this_host(specs)) jobs = 1;
  const std::string trace =
      trace_from(arguments, specs.size(), ranks == nullptr || ranks->rank() == 0);
  const bool describes = (format == Format::Json && !by) || arguments.has("--report");
  const std::vector<PointResult> points =
      run_sweep(arguments, specs, backend,
                {.jobs = jobs,
                 .describe = describes,
                 .trace = trace,
                 .show_output = arguments.has("--show-output"),
                 .kept_files = kept_files_from(arguments),
                 .timed = backend.timed,
                 .may_share = backend.timed ? nullptr : is_only_simulated,
                 .resolver = &resolver},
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
  if (arguments.has("--report") && !points.empty()) {
    write_report(
        arguments, experiment, points, specs.size(), backend,
        {.jobs = jobs, .timed = backend.timed, .resolver = &resolver, .deadline = deadline});
  }
  return print_failures(label_table(experiment, points), points) > 0 ? exit_failed : exit_done;
}

int run_points(const Arguments& arguments) {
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
                "Print useful time and efficiencies in place of the results"};
  return {.name = "run",
          .summary = "Predict how long a program takes on a machine, and why",
          .operand = input_operand(),
          .flags = join(
              {experiment_flags(),
               {backend,
                trace,
                by,
                {"--report", "FILE", "Also write an HTML report"},
                quick_flag(),
                time_budget_flag(),
                {"--show-output", "", "Pass what an executed program prints to standard error"},
                {"--keep-files", "FOLDER",
                 "Keep the files that an executed program writes, in this new folder"}},
               output_flags(),
               sweep_flags()}),
          .examples = {"loopcast run examples/heat.c --machine xeon-6148 --set threads=8",
                       "loopcast run examples/solver/*.cpp --sweep threads=1,2,4 -- 300 0.5",
                       "loopcast run matmul --set N=256 --sweep threads=1,2,4,8 -o scaling.csv",
                       "loopcast run gemm.c -I utilities -DLARGE_DATASET --machine origin2000"},
          .run = run_points,
          .output_kind = std::string(results_kind),
          .checks_output = true};
}

}  // namespace loopcast::cli
