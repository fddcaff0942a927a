// loopcast report: draws a results file as one HTML page.
#include "studies/report/close_up.hpp"

#include <filesystem>

#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "studies/experiment/resolve.hpp"
#include "studies/policies/prepare.hpp"

namespace loopcast::cli {
namespace {

int write_report(const Arguments& given) {
  Arguments arguments = given;
  if (!arguments.has("--output")) {
    arguments.flags["--output"] = {
        std::filesystem::path(arguments.operand).replace_extension(".html")};
  }
  check_replaceable(arguments, "--output", given.output_kind);
  const Deadline deadline = deadline_from(arguments);
  const SavedResults results = read_saved(arguments.operand);
  report::CloseUp close_up;
  if (const auto focus = report::focus_of(results); focus && !arguments.has("--quick")) {
    Resolver resolver;
    RunOptions options{.jobs = jobs_from(arguments), .resolver = &resolver, .deadline = deadline};
    pass_deadlines_on_interrupt();
    show_progress(options);
    // Not `predict`, which under core=measured would run the code of a file from anywhere.
    close_up = report::look_closer(results, *focus, prepare_and_simulate, options);
  }
  write_output(arguments, report::html_report(results, close_up));
  print_notes(close_up.notes);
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
      .flags = {{"-o,--output", "FILE", "Default: the input's name, ending in .html"},
                quick_flag(),
                time_budget_flag(),
                {"-j,--jobs", "N", "Remedies to simulate at a time"}},
      .examples = {"loopcast report results.json -o report.html"},
      .run = write_report};
}

}  // namespace loopcast::cli
