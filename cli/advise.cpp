// loopcast advise: finds what to change, and simulates each remedy.
#include "studies/advice/advise.hpp"

#include <fmt/core.h>

#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "common/output_file.hpp"
#include "studies/experiment/labels.hpp"
#include "validation/backend/native.hpp"
#include "validation/compare/validate.hpp"

namespace loopcast::cli {
namespace {

int advise(const Arguments& arguments) {
  const Format format = format_from(arguments);
  check_replaceable(arguments, "--patch", "patch");
  const Deadline deadline = deadline_from(arguments);
  const Experiment experiment = experiment_from(arguments, {.rewrites = true, .rereads = true});
  const std::vector<PointSpec> specs = expand(experiment);
  RunOptions options{.jobs = times_this_host(specs) ? 1 : jobs_from(arguments),
                     .describe = format == Format::Json,
                     .deadline = deadline};
  show_progress(options);
  pass_deadlines_on_interrupt();
  // Of several points, it is the last: in a sweep of threads or sizes, the largest.
  const advice::Consultation consultation =
      advice::advise(specs.back(), predict, std::exchange(options, {}));
  const std::vector<PointResult> points{consultation.run};
  const Table table = advice::advice_table(consultation.advice);
  if (format == Format::Table) {
    write_output(arguments,
                 results_headline(consultation.run) + '\n' + advice::advice_text(consultation));
  } else {
    write_output(
        arguments,
        format == Format::Csv
            ? to_csv(table)
            : results_json(results_table(experiment, points), points,
                           {{"advice", table}, {"plan", advice::advice_table(consultation.plan)}}));
    if (consultation.advice.empty())
      fmt::print(stderr, "{}\n", advice::without_advice(consultation));
  }
  if (specs.size() > 1) {
    print_notes(
        {fmt::format("the advice is on the last of {} points, {}; choose another with --set",
                     specs.size(), describe_row(label_table(experiment, points), 0))});
  }
  print_notes(consultation.notes);
  if (arguments.has("--patch")) {
    const advice::Patch patch = consultation.make_patch();
    write_output_file(arguments.value("--patch"), "patch", patch.diff);
    print_notes({advice::patch_text(patch, arguments.value("--patch"))});
  }
  return exit_done;
}

}  // namespace

Command advise_command() {
  std::vector<Flag> flags =
      join({experiment_flags(),
            {time_budget_flag(),
             {"--patch", "FILE", "Also write the edits to the source, for patch -p0"}},
            output_flags()});
  std::erase_if(
      flags, [](const Flag& flag) { return flag.name == "--repeats" || flag.name == "--exclude"; });
  return {.name = "advise",
          .summary = "Find what to change, and what each change would gain",
          .operand = input_operand(),
          .flags = flags,
          .examples = {"loopcast advise examples/pairs.yaml --set threads=8",
                       "loopcast advise examples/columns.c --machine xeon-6148"},
          .run = advise};
}

}  // namespace loopcast::cli
