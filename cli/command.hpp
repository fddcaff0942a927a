// How a command declares its arguments. Each command is one file and one row in commands.cpp.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace loopcast::cli {

/// Exit statuses.
constexpr int exit_done = 0;
constexpr int exit_failed = 1;  ///< A point failed or missed its tolerance.
constexpr int exit_bad_input = 2;
constexpr int exit_interrupted = 130;  ///< A search has printed what it had at Ctrl-C.

struct Flag {
  std::string name;        ///< "--machine", "-D", or both forms: "-o,--output".
  std::string value_name;  ///< Such as "FILE"; empty for a switch, which takes no value.
  std::string help;
  bool repeats = false;
  bool is_hidden = false;  ///< The flag is accepted, but help and completion do not offer it.
};

/// What the user typed. Flags go by their last name: "--output" for "-o,--output".
struct Arguments {
  std::string output_kind;  ///< See `Command::output_kind`.
  std::string operand;
  std::vector<std::string> operands;  ///< All of them, where the command takes several.
  std::map<std::string, std::vector<std::string>> flags;
  std::optional<std::vector<std::string>> passed_on;  ///< What follows --, for the program.

  bool has(const std::string& flag) const { return flags.contains(flag); }
  std::string value(const std::string& flag, const std::string& otherwise = "") const {
    return has(flag) ? flags.at(flag).back() : otherwise;
  }
  std::vector<std::string> values(const std::string& flag) const {
    return has(flag) ? flags.at(flag) : std::vector<std::string>{};
  }
};

/// The argument that is not a flag.
struct Operand {
  std::string name;  ///< Such as "INPUT"; empty if the command takes none.
  std::string help;
  bool required = true;
  bool repeats = false;
  bool is_program = false;     ///< Its own arguments may follow --.
  bool is_one_c_file = false;  ///< The help offers neither further sources nor arguments.
};

/// Describes one command, such as `run`. Its file has a function that returns this description, and
/// `commands` collects them all. Parsing, `--help` and completion are all derived from it.
///
/// `main` finds the command by its name, parses the words into `Arguments`, checks that -o may be
/// replaced, and calls `run` once. An `Error` that escapes is printed there, and gives status 2.
struct Command {
  std::string name;
  std::string summary;  ///< One line.
  Operand operand;
  std::vector<Flag> flags;
  std::vector<std::string> examples;  ///< Whole command lines.
  /// Returns the exit status, and throws Error for bad input.
  int (*run)(const Arguments& arguments) = nullptr;
  /// The kind of file that its -o writes, if that is not its own name. See common/output_file.hpp.
  std::string output_kind;
  bool checks_output = false;  ///< It does so itself, since it may add to the file.
};

/// In the order in which `--help` shows them.
std::vector<Command> commands();

}  // namespace loopcast::cli
