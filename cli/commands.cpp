// The table of commands. Each is defined in the file of its name.
#include "cli/command.hpp"

namespace loopcast::cli {
Command trace_command();

std::vector<Command> commands() { return {trace_command()}; }

}  // namespace loopcast::cli
