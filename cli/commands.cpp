// The table of commands. Each is defined in the file of its name.
#include "cli/command.hpp"

namespace loopcast::cli {

std::vector<Command> commands() { return {}; }

}  // namespace loopcast::cli
