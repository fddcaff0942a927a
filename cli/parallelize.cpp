// loopcast parallelize: the user's file, with OpenMP directives on the outermost safe loops.
#include <filesystem>

#include "cli/flags.hpp"
#include "sim/checks/trial.hpp"
#include "workloads/transform/annotate.hpp"

namespace loopcast::cli {
namespace {

int parallelize(const Arguments& arguments) {
  format_from(arguments);
  const Workload workload = workload_from(arguments);
  std::error_code ignored;
  const Document* source = workload.resolved.find("source");
  if (source != nullptr &&
      std::filesystem::equivalent(source->text, arguments.value("--output"), ignored)) {
    throw Error({"-o " + arguments.value("--output")}, "the output would replace an input",
                "name another file");
  }
  print_notes(checks::try_assumptions(workload));
  const transform::Annotated annotated = transform::annotate(workload);
  write_output(arguments, annotated.text);
  print_notes(annotated.notes);
  return exit_done;
}

}  // namespace

Command parallelize_command() {
  const Flag output{"-o,--output", "FILE", "Write here instead of to standard output"};
  return {.name = "parallelize",
          .summary = "Write the C file back with OpenMP on the outermost loops that are safe",
          .operand = c_file_operand(),
          .flags = join({c_file_flags(), {output}}),
          .examples = {"loopcast parallelize examples/sequential.c -o parallel.c",
                       "loopcast parallelize bt --assume 'N > 5' -o bt.c"},
          .run = parallelize};
}

}  // namespace loopcast::cli
