#include "validation/unchanged/watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "common/process.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "sim/engine/smpi/calls.hpp"
#include "sim/execute/process/overlay.hpp"
#include "validation/host/compiler.hpp"
#include "validation/host/host.hpp"
#include "validation/host/mpi_toolchain.hpp"
#include "workloads/build/build.hpp"
#include "workloads/build/host_mpi.hpp"

namespace loopcast {
std::span<const EmbeddedFile> watch_runtime();

namespace native {
namespace {

using build::Words;

constexpr std::size_t kept_output = 64 << 10, shown_output = 400;

const EmbeddedFile& runtime_file(std::string_view name) {
  return *std::ranges::find(watch_runtime(), name, &EmbeddedFile::name);
}

std::string guard_library() {
  const std::string bytes(runtime_file("guard.so").text);
  return cached_folder(
             "toolchains", bytes,
             [&](const ScratchFolder& scratch) { write_file(scratch.file("guard.so"), bytes); }) /
         "guard.so";
}

/// The functions that may wait, but for those that watch.c names itself.
std::string timed_functions() {
  std::string text;
  const std::span<const engine::smpi::Function> all = engine::smpi::functions();
  for (int number = 0; number < std::ssize(all); ++number) {
    const std::string_view name = all[number].name;
    const bool is_plain = engine::smpi::role_of(number) == engine::smpi::Role::Local &&
                          name != "MPI_Irecv" && name != "MPI_Probe" &&
                          !name.starts_with("MPI_Win_");
    if (!is_plain &&
        runtime_file("watch.c").text.find(fmt::format("({},", name)) == std::string_view::npos &&
        runtime_file("watch.c").text.find(fmt::format("({})", name)) == std::string_view::npos)
      text += fmt::format("TIMED({}, )\n", name);
  }
  return text;
}

std::string watch_library(bool with_mpi, bool counts) {
  const std::string timed = timed_functions();
  Words arguments{"-O2", "-w", "-shared", "-fPIC"};
  if (counts) arguments.emplace_back("-DCOUNTS");
  if (with_mpi) {
    arguments.emplace_back("-DWITH_MPI");
    std::ranges::copy(build::host_mpi_flags(Language::C), std::back_inserter(arguments));
  }
  return compile(std::vector<EmbeddedFile>{runtime_file("watch.c"), {"timed.h", timed}}, arguments);
}

Watched::Process read_report(const std::string& path) {
  std::istringstream numbers(read_file(path));
  Watched::Process process;
  numbers >> process.time_s >> process.communicate_s;
  process.time_s *= 1e-9;
  process.communicate_s *= 1e-9;
  for (int to = 0; numbers >> to;) numbers >> process.sent[to].messages >> process.sent[to].bytes;
  return process;
}

}  // namespace

std::string kernel_object() {
  const std::vector<CacheLevel>& caches = this_host().caches;
  const std::uint64_t last_bytes = caches.empty() ? 0 : caches.back().size_bytes;
  const std::uint64_t crowd_bytes = std::clamp<std::uint64_t>(3 * last_bytes, 64 << 20, 1 << 30);
  return compile(std::vector<EmbeddedFile>{runtime_file("kernel.c")},
                 {"-O2", "-c", "-fPIC", fmt::format("-DCROWD_BYTES={}", crowd_bytes)});
}

double Watched::time_s() const { return std::ranges::max(processes, {}, &Process::time_s).time_s; }

Watched watch(const Point& point, const std::string& program, bool counts,
              const Listeners& listeners) {
  const ExecutedProgram& given = *point.workload.executed;
  const Settings& settings = point.settings;
  const bool with_mpi = point.build && point.build->calls_mpi();
  const ScratchFolder scratch;
  mpi::Launcher launcher;
  if (with_mpi)
    launcher = mpi::make_launcher(settings.ranks.launcher, settings.ranks.count, settings.threads);
  std::map<std::string, std::string> variables;
  if (!with_mpi)
    variables =
        openmp_environment(this_host(), bind_threads(this_host(), settings.threads, settings.bind));
  variables["OMP_NUM_THREADS"] = std::to_string(settings.threads);
  for (const auto& [name, value] : given.environment) variables[name] = filled_for(point, value);
  variables.insert({{"LD_PRELOAD", watch_library(with_mpi, counts)},
                    {"LOOPCAST_GUARD", guard_library()},
                    {"LOOPCAST_SCRATCH", scratch.path()}});
  const ScratchFolder tables;
  for (int number = 0; const auto& values : given.tables) {
    variables["LOOPCAST_TABLES"] = tables.path();
    write_file(tables.file(std::to_string(number++)),
               {reinterpret_cast<const char*>(values->data()), std::span(*values).size_bytes()});
  }

  // Only the program is watched, and not its launcher. The first rank gets the input.
  Words command{
      "sh", "-c", R"sh(ulimit -s "$(ulimit -H -s)"; exec "$@" <"$0")sh",
      given.input.empty() ? "/dev/null" : std::filesystem::absolute(given.input).string()};
  command.insert(command.end(), launcher.command.begin(), launcher.command.end());
  command.emplace_back("env");
  for (const auto& [name, value] : variables) command.push_back(fmt::format("{}={}", name, value));
  command.push_back(program);
  for (const std::string& word : given.arguments) command.push_back(filled_for(point, word));
  const ProcessResult run =
      run_program(command, {launcher.environment, given.folder, settings.native_time_limit_s()});

  const auto tail = [](const std::string& text, std::size_t most) {
    return text.substr(text.size() - std::min(text.size(), most));
  };
  Watched watched{.output = tail(run.out + run.err, kept_output)};
  if (listeners.show_output) fmt::print(stderr, "{}{}", run.out, run.err);
  if (!listeners.kept_files.empty())
    watched.kept_files =
        executing::Overlay(given.folder, scratch.path()).keep(listeners.kept_files);
  for (int rank = 0; rank < settings.ranks.count; ++rank) {
    const std::string path = scratch.file(fmt::format("report-{}", rank));
    // A program that is read has no meaning for its exit status.
    if ((!run.ending.ok() && point.build) || !std::filesystem::exists(path))
      throw NativeFailure(fmt::format(
          "the native run {}: {}",
          run.ending.ok() ? "ended without passing through exit" : to_string(run.ending),
          mpi::explain_launch(run.err.empty() ? tail(run.out, shown_output) : run.err)));
    watched.processes.push_back(read_report(path));
  }
  if (std::filesystem::exists(scratch.file("decisions-0")))
    watched.decisions = read_file(scratch.file("decisions-0"));
  return watched;
}

}  // namespace native
}  // namespace loopcast
