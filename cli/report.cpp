// loopcast report: draws a results file as one HTML page.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "common/text.hpp"
#include "studies/experiment/resolve.hpp"
#include "studies/policies/prepare.hpp"
#include "studies/report/close_up.hpp"
#include "studies/report/close_ups.hpp"

namespace loopcast::cli {
namespace {

std::optional<std::size_t> row_from(const Arguments& arguments, const SavedResults& results) {
  if (!arguments.has("--row") || results.cells.rows.empty()) return std::nullopt;
  const auto row = static_cast<std::size_t>(
      integer_from(arguments, "--row", 1, std::ssize(results.cells.rows), 1) - 1);
  if (SavedRow{&results, row}.cell("status") == "failed")
    throw Error({"--row " + arguments.value("--row")}, "this run failed", "choose another row");
  return row;
}

report::CloseUps close_ups_of(const Arguments& arguments, const SavedResults& results,
                              std::optional<std::size_t> only, const Deadline& deadline) {
  Resolver resolver;
  RunOptions options{.jobs = jobs_from(arguments), .resolver = &resolver};
  pass_deadlines_on_interrupt();
  show_progress(options);
  const auto look = [&](std::size_t row, const Deadline& own) {
    options.deadline = own;
    // Not `predict`, which under core=measured would run the code of a file from anywhere.
    return report::look_closer(results, row, prepare_and_simulate, options);
  };
  if (only) return {{*only, look(*only, deadline)}};
  return report::take_close_ups(results, deadline, look);
}

/// What this command will not simulate again, `run` does from the inputs in the file.
std::string command_for(const Arguments& arguments, const SavedResults& results, std::size_t row,
                        bool is_refused) {
  const SavedRow saved{&results, row};
  if (saved.cell("fidelity") == "native") return "";
  const std::string file = shell_quoted(arguments.operand);
  const std::string page = shell_quoted(report::page_for_row(arguments.value("--output"), row));
  if (!is_refused && saved.cell("method") != "execute")
    return fmt::format("loopcast report {} --row {} -o {}", file, row + 1, page);
  const std::string inputs = fmt::format("inputs-{}.json", row + 1);
  return fmt::format("jq '.points[{}].inputs' {} > {} && loopcast run {} --report {}", row, file,
                     inputs, inputs, page);
}

int write_report(const Arguments& given) {
  Arguments arguments = given;
  if (!arguments.has("--output")) {
    arguments.flags["--output"] = {
        std::filesystem::path(arguments.operand).replace_extension(".html")};
  }
  check_replaceable(arguments, "--output", given.output_kind);
  const Deadline deadline = deadline_from(arguments);
  const SavedResults results = read_saved(arguments.operand);
  report::ReportOptions page{.focus = row_from(arguments, results)};
  if (!arguments.has("--quick"))
    page.close_ups = close_ups_of(arguments, results, page.focus, deadline);
  const bool is_refused =
      !deadline.has_passed() && std::ranges::any_of(page.close_ups, [](const auto& entry) {
        return entry.second.timeline_json.empty();
      });
  page.command_for = [&](std::size_t row) {
    return command_for(arguments, results, row, is_refused);
  };
  write_output(arguments, report::html_report(results, page));
  print_notes(report::notes_of(page.close_ups));
  if (!results.json && results.cells.column("fidelity")) {
    print_notes({"CSV holds no loops, threads or source; for those, report on JSON results"});
  }
  if (!given.has("--output")) print_notes({"wrote " + arguments.value("--output")});
  return exit_done;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .summary = "Draw results as one HTML page that works offline",
      .operand = {"FILE", "JSON or CSV from run, validate, tune or advise, or any measurements"},
      .flags = {{"-o,--output", "FILE",
                 "The page to write (default: the input's name, ending in .html)"},
                {"--row", "N", "Make a timeline and advice only for this row, counted from 1"},
                quick_flag(),
                time_budget_flag(),
                {"-j,--jobs", "N", "Remedies to simulate at a time"}},
      .examples = {"loopcast report results.json -o report.html"},
      .run = write_report};
}

}  // namespace loopcast::cli
