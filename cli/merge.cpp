// loopcast merge: joins the results of a sweep's shards.
#include <fmt/core.h>

#include "cli/flags.hpp"
#include "studies/experiment/parts.hpp"
#include "studies/experiment/results_file.hpp"

namespace loopcast::cli {
namespace {

int merge(const Arguments& arguments) {
  const Format format = format_from(arguments);

  const Merged merged = merge_parts(arguments.operands);
  if (format != Format::Table && format != merged.format) {
    throw Error({arguments.operand}, "the parts are in another format than the output",
                "merge CSV into CSV, and JSON into JSON");
  }
  write_output(arguments, merged.text);
  print_notes(merged.notes);
  for (const std::string& line : merged.missing) fmt::print(stderr, "missing: {}\n", line);
  if (merged.failed > 0) fmt::print(stderr, "failed: {} of the points\n", merged.failed);
  return merged.missing.empty() && merged.failed == 0 ? exit_done : exit_failed;
}

}  // namespace

Command merge_command() {
  return {.name = "merge",
          .summary = "Join the parts that `run --shard` wrote, and name what is missing",
          .operand = {"PART", "CSV or JSON files, in any order", true, true},
          .flags = {{"--format", "csv|json",
                     "The output format, which must be the same as that of the parts"},
                    output_flags()[1]},
          .examples = {"loopcast merge part-1.csv part-2.csv -o results.csv"},
          .run = merge,
          .output_kind = std::string(results_kind)};
}

}  // namespace loopcast::cli
