#include "cli/flags.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <set>

#include "common/output_file.hpp"
#include "common/process.hpp"
#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "studies/experiment/input.hpp"
#include "studies/experiment/method.hpp"
#include "studies/experiment/resolve.hpp"
#include "workloads/dependence/report.hpp"
#include "workloads/description.hpp"

namespace loopcast::cli {
namespace {

constexpr int max_jobs = 1024;

struct FormatKind {
  std::string_view name;
  Format format;
};

constexpr std::array<FormatKind, 3> formats{
    {{"table", Format::Table}, {"csv", Format::Csv}, {"json", Format::Json}}};

/// Empty unless it is a file, which each point can read from its start.
std::string redirected_input() {
  std::error_code ignored;
  const std::filesystem::path path = std::filesystem::canonical("/proc/self/fd/0", ignored);
  return std::filesystem::is_regular_file(path, ignored) ? path : "";
}

/// They come on top of those that the experiment has.
void add_assumptions(Experiment& experiment, const std::vector<std::string>& facts) {
  const auto is_it = [](const Document& setting) { return setting.key == "assume"; };
  if (std::none_of(experiment.set.begin(), experiment.set.end(), is_it)) {
    experiment.set.push_back(make_setting("assume", Document::list({"--assume"})));
  }
  const auto extend = [&](Document& value) {
    value.items = one_or_more(&value);
    value.kind = Document::Kind::List;
    for (const std::string& fact : facts)
      value.items.push_back(Document::scalar(fact, {"--assume"}));
  };
  const auto extend_in = [&](std::vector<Document>& settings) {
    const auto found = std::find_if(settings.begin(), settings.end(), is_it);
    if (found != settings.end()) extend(*found);
  };
  extend_in(experiment.set);
  for (Case& one : experiment.cases) extend_in(one.settings);
  for (Document& values : experiment.sweep) {
    if (is_it(values)) std::for_each(values.items.begin(), values.items.end(), extend);
  }
}

}  // namespace

void check_output(const Arguments& arguments, const std::string& flag) {
  namespace fs = std::filesystem;
  const fs::path path = arguments.value(flag);
  const Location where{(flag == "--output" ? "-o" : flag) + " " + path.string()};
  std::error_code ignored;
  if (!path.has_filename() || fs::is_directory(path, ignored)) {
    throw Error(where, "this is not the name of a file", "name one, such as results.csv");
  }
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) return;
  std::vector<std::string> inputs = arguments.operands;
  inputs.push_back(arguments.value("--machine"));
  for (const std::string& input : inputs) {
    if (fs::equivalent(path, input, ignored)) {
      throw Error(where, "the output would replace an input", "name another file");
    }
  }
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (!fs::is_symlink(path, ignored) && access(folder.c_str(), W_OK | X_OK) != 0) {
    throw Error(where, fmt::format("cannot write in {}: {}", folder.string(), std::strerror(errno)),
                "create the folder, or name a file in another");
  }
}

void check_replaceable(const Arguments& arguments, const std::string& flag, std::string_view kind) {
  if (!arguments.has(flag)) return;
  check_output(arguments, flag);
  if (!arguments.has("--force")) loopcast::check_replaceable(arguments.value(flag), kind);
}

Flag force_flag() { return {"--force", "", "Replace a file that this command did not write"}; }

Flag quick_flag() {
  return {"--quick", "", "Leave out the report's timeline and advice, which need more runs"};
}

Operand input_operand() {
  return {.name = "INPUT",
          .help = "Sources, a built program, a workload or experiment file, or a catalog workload",
          .repeats = true,
          .is_program = true};
}

Operand c_file_operand() {
  Operand operand = input_operand();
  operand.help = "One C file, or a workload file, experiment file or catalog workload that has one";
  operand.is_one_c_file = true;
  return operand;
}

std::vector<Flag> c_file_flags() {
  std::vector<Flag> flags = program_flags();
  for (Flag& flag : flags) flag.is_hidden = flag.name == "-l" || flag.name == "-L";
  return flags;
}

std::vector<Flag> program_flags() {
  return {
      {"--set", "KEY=VALUE", "A setting or a parameter; see `loopcast list settings`", true},
      {"-D", "NAME[=VALUE]", "Define a macro", true},
      {"-I", "FOLDER", "Look for headers here", true},
      {"-l", "LIBRARY", "Link this library", true},
      {"-L", "FOLDER", "Look for libraries here", true},
      {"--entry", "FUNCTION", "The function to time"},
      {"--setup", "FUNCTION", "Run this function before the entry, untimed; the caches stay cold"},
      {"--assume", "FACT", "Tell the dependence analysis a fact, such as 'n > 5'", true},
  };
}

std::vector<Flag> experiment_flags() {
  return join(
      {{{"--machine", "NAME_OR_FILE", "A catalog machine or a file (default: generic)"}},
       program_flags(),
       {{"--sweep", "KEY=A,B,C", "Run once for each value; also 1..8, 0..90:10 or 1..64:x2", true},
        {"--exclude", "CONDITIONS", "Skip the points that meet all these, as in threads=1,chunk>8",
         true},
        {"--repeats", "N", "Run each point N times, with different seeds"},
        {"-j,--jobs", "N", "Points to run at a time (default: one for each core)"}}});
}

std::vector<Flag> output_flags() {
  return {
      {"--format", "table|csv|json",
       "The output format (default: by the extension of -o, or else table)"},
      {"-o,--output", "FILE", "Write here instead of to standard output"},
  };
}

std::vector<Flag> join(std::initializer_list<std::vector<Flag>> groups) {
  std::vector<Flag> flags;
  for (const auto& group : groups) flags.insert(flags.end(), group.begin(), group.end());
  return flags;
}

ExperimentRequest request_from(const Arguments& arguments) {
  std::vector<std::string> link;
  for (const char* flag : {"-L", "-l"}) {
    for (const std::string& value : arguments.values(flag)) link.push_back(flag + value);
  }
  return {.input = arguments.operand,
          .more_inputs = {arguments.operands.begin() + 1, arguments.operands.end()},
          .machine = arguments.value("--machine"),
          .sets = arguments.values("--set"),
          .sweeps = arguments.values("--sweep"),
          .excludes = arguments.values("--exclude"),
          .repeats = arguments.value("--repeats"),
          .program = {.defines = arguments.values("-D"),
                      .include_dirs = arguments.values("-I"),
                      .entry = arguments.value("--entry"),
                      .setup = arguments.value("--setup"),
                      .link = link,
                      .arguments = arguments.passed_on,
                      .input = redirected_input()}};
}

Experiment experiment_as_written(const Arguments& arguments) {
  if (arguments.has("--machine") && arguments.value("--machine").empty()) {
    throw Error({"--machine"}, "the name is empty", "`loopcast list machines` shows the catalog");
  }
  Experiment experiment = load_experiment(request_from(arguments));
  if (arguments.has("--assume")) add_assumptions(experiment, arguments.values("--assume"));
  return experiment;
}

Experiment experiment_from(const Arguments& arguments, MethodWishes wishes) {
  Experiment experiment = experiment_as_written(arguments);
  wishes.is_native |= lower_case(arguments.value("--backend", "sim")) != "sim";
  for (const std::string flag : {"--show-output", "--keep-files"}) {
    if (arguments.has(flag) && !wishes.is_native) wishes.to_execute = flag + " is given";
  }
  choose_method(experiment, wishes);
  return experiment;
}

Workload workload_from(const Arguments& arguments) {
  const std::vector<PointSpec> specs = expand(experiment_as_written(arguments));
  if (specs.size() > 1) print_notes({"this is for the first of the experiment's points"});
  PointSpec spec = specs.front();
  spec.program.must_run = false;
  Workload workload = Resolver().workload(spec);
  if (const Document* facts = spec.find("assume")) dependence::add_assumptions(workload, *facts);
  return workload;
}

std::int64_t integer_from(const Arguments& arguments, const std::string& flag, std::int64_t least,
                          std::int64_t most, std::int64_t otherwise) {
  if (!arguments.has(flag)) return otherwise;
  const auto number = parse_integer(arguments.value(flag));
  if (number && *number >= least && *number <= most) return *number;
  throw Error({flag}, "this cannot be " + in_quotes(arguments.value(flag)),
              fmt::format("give a whole number from {} to {}", least, most));
}

Flag time_budget_flag() {
  return {"--time-budget", "TIME",
          "Stop searching after this long, such as 30s, and show what was found"};
}

Deadline deadline_from(const Arguments& arguments) {
  if (!arguments.has("--time-budget")) return {};
  const std::string text = arguments.value("--time-budget");
  const Location where{"--time-budget " + text};
  const std::optional<double> plain = parse_number(text);
  const double seconds = plain ? *plain : parse_time(text, where);
  if (seconds <= 0) throw Error(where, "the budget must be above zero", "give a time such as 30s");
  return Deadline(seconds);
}

int jobs_from(const Arguments& arguments) {
  return static_cast<int>(integer_from(arguments, "--jobs", 1, max_jobs, usable_cores()));
}

Format format_from(const Arguments& arguments) {
  if (arguments.has("--output")) check_output(arguments, "--output");
  if (arguments.has("--format")) {
    const std::string name = lower_case(arguments.value("--format"));
    return find_named(formats, name, "format", {"--format"}).format;
  }
  const std::string output = lower_case(arguments.value("--output"));
  for (const FormatKind& kind : formats) {
    if (output.ends_with("." + std::string(kind.name))) return kind.format;
  }
  return Format::Table;
}

void write_output(const Arguments& arguments, std::string_view text) {
  if (arguments.has("--output")) {
    write_output_file(arguments.value("--output"), arguments.output_kind, text);
  } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
             std::fflush(stdout) != 0) {
    throw Error({}, fmt::format("cannot write to standard output: {}", std::strerror(errno)),
                "send it elsewhere, or use -o FILE");
  }
}

void print_notes(const std::vector<std::string>& notes) {
  std::set<std::string_view> seen;
  for (const std::string& note : notes) {
    if (seen.insert(note).second) fmt::print(stderr, "note: {}\n", note);
  }
}

}  // namespace loopcast::cli
