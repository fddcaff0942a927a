// The table of commands. Each is defined in the file of its name.
#include "cli/command.hpp"
#include "cli/flags.hpp"

namespace loopcast::cli {

Command run_command();
Command merge_command();
Command compare_command();
Command validate_command();
Command calibrate_command();
Command loops_command();
Command parallelize_command();
Command learn_command();
Command trace_command();
Command advise_command();
Command tune_command();
Command analyze_command();
Command report_command();
Command list_command();
Command show_command();
Command schema_command();
Command completion_command();

std::vector<Command> commands() {
  // clang-format off
  std::vector<Command> all{
      run_command(),
      merge_command(),
      compare_command(),
      validate_command(),
      calibrate_command(),
      loops_command(),
      parallelize_command(),
      learn_command(),
      trace_command(),
      advise_command(),
      tune_command(),
      analyze_command(),
      report_command(),
      list_command(),
      show_command(),
      schema_command(),
      completion_command(),
  };
  // clang-format on
  for (Command& command : all) {
    if (command.output_kind.empty()) command.output_kind = command.name;
    if (command.name != "learn")  // It never replaces anything.
      command.flags.push_back(force_flag());
  }
  return all;
}

}  // namespace loopcast::cli
