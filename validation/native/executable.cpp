// Builds the written program with the harness, and starts it with its threads pinned.
#include "validation/native/executable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "common/process.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"
#include "studies/experiment/settings.hpp"
#include "validation/host/compiler.hpp"
#include "validation/host/host.hpp"
#include "validation/host/strain.hpp"
#include "validation/native/policies.hpp"

namespace loopcast::native {
namespace {

constexpr std::uint64_t usual_stack_bytes = 8 << 20;
constexpr std::uint64_t huge_page_bytes = 2 << 20;

std::uint64_t largest_line(const Machine& machine) {
  return machine.caches.empty() ? 64 : machine.caches.back().line_bytes;
}

/// Each file is compiled by itself. A partial link of them all would take in parts of the static
/// OpenMP runtime, whose teams the shared one knows nothing of.
std::vector<std::string> harness_objects(std::vector<EmbeddedFile> headers) {
  std::vector<std::string> objects;
  for (const EmbeddedFile& file : native_runtime()) {
    if (!file.name.ends_with(".c")) continue;
    headers.push_back(file);
    objects.push_back(
        compile(headers, {"-O2", "-falign-loops=64", "-fopenmp", "-fPIC", "-w", "-c"}));
    headers.pop_back();
  }
  return objects;
}

std::string build(const CProgram& code, const Point& point, const Ranks& ranks) {
  const Settings& settings = point.settings;
  std::vector<EmbeddedFile> files;
  for (const EmbeddedFile& file : native_runtime()) {
    if (file.name.ends_with(".h")) files.push_back(file);
  }
  std::vector<std::string> harness = harness_objects(files);
  if (has_policies(point)) std::ranges::copy(policy_objects(), std::back_inserter(harness));
  const std::string source = ranks.declarations + code.source;
  files.push_back({"program.c", source});
  // A short loop that happens to straddle two lines of code can take twice as long, and where it
  // falls here says nothing about the user's own build. Their flags come later, and so win.
  std::vector<std::string> arguments{"-falign-loops=64"};
  std::ranges::copy(split_words(settings.cflags.value_or(default_cflags)),
                    std::back_inserter(arguments));
  // Addresses come from the global offset table, so arrays may lie anywhere and have any size.
  arguments.insert(arguments.end(), {"-fopenmp", "-w", "-fPIC", "-ftls-model=local-exec", "-no-pie",
                                     "-Wl,--no-relax"});
  arguments.insert(arguments.end(), harness.begin(), harness.end());
  arguments.insert(arguments.end(), ranks.libraries.begin(), ranks.libraries.end());
  arguments.emplace_back("-lm");
  arguments.insert(arguments.end(), code.symbols.begin(), code.symbols.end());
  return compile(files, arguments);
}

void write_values(const CProgram& code, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  for (const auto& values : code.values) {
    const std::int64_t count = std::ssize(*values);
    file.write(reinterpret_cast<const char*>(&count), sizeof count);
    file.write(reinterpret_cast<const char*>(values->data()), count * sizeof count);
  }
  if (!file.flush()) throw NativeFailure("there is no room to write " + path);
}

std::string explain(const ProcessResult& result, const Settings& settings) {
  if (result.ending.timed_out) {
    return fmt::format("the native run passed its time limit of {}; raise the setting time_limit",
                       format_time(settings.native_time_limit_s()));
  }
  if (result.ending.signal == 0 && !trim(result.err).empty()) {
    return fmt::format("the native run failed: {}", join(split(trim(result.err), '\n'), "; "));
  }
  const int signal = result.ending.signal;
  const char* hint = signal == SIGSEGV || signal == SIGBUS
                         ? "; look for a stray subscript or pointer"
                     : signal == SIGFPE  ? "; look for an integer division by zero"
                     : signal == SIGILL  ? "; this host may lack instructions that cflags asks for"
                     : signal == SIGKILL ? "; this host may be out of memory"
                                         : "";
  return fmt::format("the native run {}{}", to_string(result.ending), hint);
}

}  // namespace

std::vector<std::vector<double>> Report::all(std::string_view word) const {
  std::vector<std::vector<double>> rows;
  for (const Line& line : lines) {
    if (line.word == word) rows.push_back(line.numbers);
  }
  return rows;
}

std::vector<double> Report::firsts(std::string_view word) const {
  std::vector<double> numbers;
  for (const std::vector<double>& row : all(word)) numbers.push_back(row.at(0));
  return numbers;
}

Report parse_report(std::string_view text) {
  Report report;
  for (const std::string_view line : split(trim(text), '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    report.lines.push_back({.word = std::string(words[0])});
    for (std::size_t at = 1; at < words.size(); ++at) {
      report.lines.back().numbers.push_back(parse_number(words[at]).value_or(0));
    }
  }
  return report;
}

int largest_team(const Settings& settings) {
  int threads = settings.threads;
  for (const auto& [id, loop] : settings.loops)
    threads = std::max(threads, loop.threads.value_or(1));
  return threads;
}

Executable::Executable(const Point& point, Probes probes, const Ranks* ranks)
    : point_(point),
      ranks_(ranks),
      code_(write_c(native_program(point), point.settings, largest_line(point.machine), probes)),
      path_(build(code_, point, ranks != nullptr ? *ranks : Ranks{})) {
  write_values(code_, scratch_.file("values"));
}

Report Executable::run(const Launch& launch) const {
  const Settings& settings = point_.settings;
  const Host& host = this_host();
  // A program that sets its own team may use every core.
  const int places =
      std::max<int>(largest_team(settings), code_.facts.sets_threads ? std::ssize(host.cores) : 1);
  auto environment = openmp_environment(host, bind_threads(host, places, settings.bind));
  if (ranks_ != nullptr) environment = ranks_->launcher.environment;  // The launcher pins ranks.
  environment["OMP_NUM_THREADS"] = std::to_string(launch.serial ? 1 : settings.threads);
  if (launch.serial) environment["OMP_THREAD_LIMIT"] = "1";
  const std::uint64_t stack_bytes = usual_stack_bytes + code_.facts.stack_bytes;
  environment["OMP_STACKSIZE"] = fmt::format("{}K", stack_bytes >> 10);

  const auto option = [&](const char* name, const auto& value) {
    environment[fmt::format("LOOPCAST_{}", name)] = fmt::format("{}", value);
  };
  const bool huge_pages = point_.machine.tlb && point_.machine.tlb->page_bytes >= huge_page_bytes;
  option("STACK_BYTES", stack_bytes);
  option("MOST_THREADS", max_threads);
  option("CALM_STRAIN", calm_ratio * least_strain({0}));
  option("SEED", settings.seed);
  option("VALUES", scratch_.file("values"));
  option("BUDGET_S", launch.budget_s);
  option("HUGE_PAGES", int{huge_pages});
  option("PER_LOOP_THREADS", int{settings.pool == ThreadPool::PerLoop});
  option("SMALL_VALUES", int{launch.small_values});
  option("FRESH_PAGES", int{launch.fresh_pages});
  option("ROUND_UP", int{launch.rounds_up});
  if (has_policies(point_)) option("POLICIES", encode_sites(*point_.plan));
  if (!launch.output.empty()) option("OUTPUT", launch.output);
  if (!launch.events.empty()) option("EVENTS", launch.events);

  std::vector<std::string> command;
  if (ranks_ != nullptr) {
    command = ranks_->launcher.command;
    command.emplace_back("env");  // Ranks on other nodes do not inherit ours.
    for (const auto& [name, value] : environment)
      command.push_back(fmt::format("{}={}", name, value));
  }
  command.push_back(path_);
  ProcessResult result = run_program(command, {.environment = environment,
                                               .folder = scratch_.path(),
                                               .time_limit_s = settings.native_time_limit_s()});
  Report report = parse_report(result.out);
  if (!result.ending.ok() || report.all("done").empty()) {
    if (ranks_ != nullptr) result.err = mpi::explain_launch(result.err);
    throw NativeFailure(explain(result, settings));
  }
  return report;
}

}  // namespace loopcast::native
