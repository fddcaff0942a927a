// Reads the command line, runs the command, and turns an error into one message and a status.
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>

#include "cli/command.hpp"
#include "cli/flags.hpp"
#include "cli/ranks.hpp"
#include "common/process.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "views/table/table.hpp"

namespace loopcast::cli {
namespace {

std::string_view last_name(const Flag& flag) { return split(flag.name, ',').back(); }

/// Names and what they mean, indented under a heading.
std::string section(const std::string& heading,
                    const std::vector<std::pair<std::string, std::string>>& entries) {
  Table table{{{heading}, {" "}}};
  for (const auto& [name, help] : entries) table.rows.push_back({"  " + name, help});
  return "\n" + to_text(table);
}

std::string overview(const std::vector<Command>& all) {
  std::vector<std::pair<std::string, std::string>> entries;
  std::string examples;
  for (const Command& command : all) {
    entries.emplace_back(command.name, command.summary);
    examples += "  " + command.examples.at(0) + "\n";
  }
  return "loopcast predicts how long a program in C, C++ or Fortran takes on a machine, and "
         "why.\n\n"
         "Usage: loopcast COMMAND [FLAGS]\n" +
         section("Commands:", entries) + "\nExamples:\n" + examples +
         "\n`loopcast COMMAND --help` lists a command's flags; `loopcast --version` gives the "
         "version.\nExit status: 0 done, 1 a point failed or missed its tolerance, 2 bad input.\n";
}

std::string help(const Command& command) {
  const Operand& operand = command.operand;
  std::vector<std::pair<std::string, std::string>> entries;
  std::string usage = "loopcast " + command.name;
  if (!operand.name.empty()) {
    usage += operand.required ? " " + operand.name : " [" + operand.name + "]";
    if (operand.repeats && !operand.is_one_c_file && operand.name.find(' ') == std::string::npos)
      usage += "...";
    entries.emplace_back(operand.name, operand.help);
  }
  for (const Flag& flag : command.flags) {
    if (flag.is_hidden) continue;
    entries.emplace_back(loopcast::join(split(flag.name, ','), ", ") + " " + flag.value_name,
                         flag.help + (flag.repeats ? " (may be repeated)" : ""));
  }
  return command.summary + ".\n\nUsage: " + usage +
         (operand.is_program && !operand.is_one_c_file ? " [FLAGS] [-- ARGUMENTS]\n"
                                                       : " [FLAGS]\n") +
         section("Arguments:", entries) + "\nExamples:\n  " +
         loopcast::join(command.examples, "\n  ") + "\n";
}

/// For a word that the parser had no use for.
Error unexpected(const Command& command, const std::string& word) {
  std::string remedy = "`loopcast " + command.name + " --help` lists the arguments";
  if (!word.starts_with('-')) {
    if (word.find('=') != std::string::npos) remedy = "a setting is written --set " + word;
    return {{}, "unexpected argument " + in_quotes(word), remedy};
  }
  std::vector<std::string_view> names;
  names.reserve(command.flags.size());
  for (const Flag& flag : command.flags) names.push_back(last_name(flag));
  const std::string name(split(word, '=')[0]);
  if (const auto nearest = nearest_name(name, names)) {
    remedy = "did you mean " + *nearest + "? " + remedy;
  } else if (name.starts_with("--") && std::count(names.begin(), names.end(), "--set") > 0) {
    remedy = "if it is a setting, write --set " + name.substr(2) + "=VALUE; " + remedy;
  }
  if (command.operand.is_program && !name.starts_with("--"))
    remedy =
        "the program's own arguments go after --, and a compiler's flags into --set cflags=...; " +
        remedy;
  return {{}, command.name + " has no flag " + in_quotes(name), remedy};
}

/// Throws CLI::CallForHelp for --help.
Arguments parse(const Command& command, std::vector<std::string> words) {
  const std::string see_help = "`loopcast " + command.name + " --help` lists the arguments";
  Arguments arguments{.output_kind = command.output_kind};
  if (const auto mark = std::ranges::find(words, "--");
      command.operand.is_program && mark != words.end()) {
    arguments.passed_on.emplace(mark + 1, words.end());
    words.erase(mark, words.end());
  }
  CLI::App app;
  app.allow_extras();
  if (!command.operand.name.empty()) app.add_option("operand", arguments.operand);
  std::vector<const CLI::Option*> options;
  for (const Flag& flag : command.flags) {
    CLI::Option* option = flag.value_name.empty()
                              ? app.add_flag(flag.name)->disable_flag_override()
                              : app.add_option(flag.name)->type_name(flag.value_name);
    options.push_back(option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
  }
  std::reverse(words.begin(), words.end());  // As CLI11 wants them.
  try {
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    throw;
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string flag(split(error.what(), ':')[0]);
    throw Error({}, flag.starts_with('-') ? flag + " needs a value" : flag, see_help);
  } catch (const CLI::ParseError& error) {
    throw Error({}, error.what(), see_help);
  }
  if (auto& rest = arguments.passed_on; arguments.operand.empty() && rest && !rest->empty()) {
    arguments.operand = rest->front();  // So that a file's name may start with a dash.
    rest->erase(rest->begin());
    if (rest->empty()) rest.reset();
  }
  if (!arguments.operand.empty()) arguments.operands.push_back(arguments.operand);
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    const bool is_setting =
        command.operand.is_program && word.find('=') != word.npos && !std::filesystem::exists(word);
    if (!command.operand.repeats || word.starts_with('-') || is_setting)
      throw unexpected(command, word);
    arguments.operands.push_back(word);
  }
  for (std::size_t index = 0; index < options.size(); ++index) {
    const Flag& flag = command.flags[index];
    const std::string name(last_name(flag));
    if (options[index]->count() > 1 && !flag.repeats && !flag.value_name.empty()) {
      throw Error({}, name + " is given more than once", "keep one of them");
    }
    if (options[index]->count() > 0) arguments.flags[name] = options[index]->results();
  }
  if (!command.operand.name.empty() && command.operand.required && arguments.operand.empty()) {
    throw Error({}, command.name + " needs its " + command.operand.name,
                "for example: " + command.examples.at(0));
  }
  return arguments;
}

/// The release, and what this build lacks.
std::string version() {
  std::error_code ignored;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  const bool has_mpi = exists(program.parent_path() / "loopcast-mpi", ignored);
  return "loopcast " LOOPCAST_VERSION "\n" +
         std::string(has_mpi ? ""
                             : "Built without MPI: there is no loopcast-mpi, so mpirun cannot "
                               "spread a sweep; --shard can.\n");
}

/// In red on a terminal, unless NO_COLOR is set.
void print_error(const char* label, const char* message) {
  const char* refused = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  const bool colours = isatty(STDERR_FILENO) != 0 && (refused == nullptr || *refused == 0) &&
                       terminal != nullptr && std::string_view(terminal) != "dumb";
  std::fprintf(stderr, colours ? "\033[1;31m%s:\033[0m %s\n" : "%s: %s\n", label, message);
}

int dispatch(std::vector<std::string> words) {
  const std::vector<Command> all = commands();
  if (words.empty()) {
    fmt::print(stderr, "{}", overview(all));
    return exit_bad_input;
  }
  if (words[0] == "--version") {
    fmt::print("{}", version());
    return exit_done;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    fmt::print("{}",
               words.size() > 1 ? help(find_named(all, words[1], "command", {})) : overview(all));
    return exit_done;
  }
  const Command& command = find_named(all, words[0], "command", {});
  words.erase(words.begin());
  try {
    const Arguments arguments = parse(command, words);
    if (!command.checks_output) check_replaceable(arguments, "--output", command.output_kind);
    if (arguments.has("--jobs")) limit_cores(jobs_from(arguments));
    const int status = command.run(arguments);
    return was_interrupted() ? exit_interrupted : status;
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", help(command));
    return exit_done;
  }
}

}  // namespace
}  // namespace loopcast::cli

int main(int argc, char** argv) {
  using namespace loopcast;
  std::signal(SIGXFSZ, SIG_IGN);  // So that passing a quota is a failed write, with a message.
  try {
    cli::hand_over_to_launcher({argv + 1, argv + argc});
    return cli::dispatch({argv + 1, argv + argc});
  } catch (const Error& error) {
    cli::print_error("error", error.what());
    return cli::exit_bad_input;
  } catch (const std::bad_alloc&) {
    cli::print_error("error", "out of memory\n  try a smaller problem, or fewer --jobs");
  } catch (const std::exception& error) {
    cli::print_error("internal error", error.what());
  } catch (...) {
    cli::print_error("internal error", "an exception of an unknown kind");
  }
  return cli::exit_failed;
}
