#include "sim/execute/endings.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "common/process.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"

namespace loopcast::executing {
namespace {

constexpr const char* find_fault = "find the fault with a native build and -fsanitize=address";

/// The innermost line outside system headers that the instruction belongs to.
Location line_of(const build::Build& build, std::uint64_t instruction) {
  if ((instruction - probes::image_address) >> 32 != 0) return {};
  const std::string lines = run_program({"addr2line", "--inlines", "--exe", build.linked.path,
                                         fmt::format("{:#x}", instruction)})
                                .out;
  for (const std::string_view line : split(lines, '\n')) {
    const std::size_t colon = line.rfind(':');
    const int number = colon == line.npos
                           ? 0
                           : static_cast<int>(std::strtol(
                                 std::string(line.substr(colon + 1)).c_str(), nullptr, 10));
    const std::string file = std::filesystem::path(line.substr(0, colon)).lexically_normal();
    if (number > 0 && !file.starts_with("/usr/include/")) return {build.name_of(file), number};
  }
  return {};
}

}  // namespace

Endings::Endings(Execution& run)
    : run_(run),
      memory_status_(open("/proc/self/statm", O_RDONLY | O_CLOEXEC)),
      inherited_bytes_(resident_bytes()),
      most_bytes_(run.point.settings.memory_limit_bytes.value_or(available_memory() / 20 * 19)) {}

std::uint64_t Endings::resident_bytes() const {
  std::array<char, 128> text{};
  static_cast<void>(pread(memory_status_.number(), text.data(), text.size() - 1, 0));
  char* next = text.data();
  std::strtoull(next, &next, 10);
  const std::uint64_t pages = std::strtoull(next, &next, 10);
  return (pages - std::strtoull(next, &next, 10)) * Arena::page_size;  // Less those of files.
}

void Endings::exit(int status) {
  kind_ = Kind::Exit;
  number_ = status & 0xff;
  run_.in_program = false;
  run_.scheduler.stop();
}

void Endings::fault(int signal, std::uint64_t instruction, std::uint64_t address) {
  kind_ = Kind::Fault;
  number_ = signal;
  instruction_ = instruction;
  address_ = address;
  run_.in_program = false;
  run_.scheduler.stop();
}

/// The simulator cannot be left in the middle of its own work, so there the run ends with the turn.
void Endings::check_limits(std::uint64_t instruction) {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  if (kind_ == Kind::Thrown &&
      elapsed.count() > run_.point.settings.time_limit_s.value_or(INFINITY))
    kind_ = Kind::Time;
  if (kind_ == Kind::Thrown &&
      resident_bytes() - std::min(resident_bytes(), inherited_bytes_) > most_bytes_)
    kind_ = Kind::Memory;
  if (kind_ != Kind::Time && kind_ != Kind::Memory) return;
  run_.scheduler.must_stop = true;
  if (!run_.in_program.exchange(false)) return;
  instruction_ = instruction;
  run_.scheduler.stop();
}

Location Endings::where() const {
  Location place = line_of(*run_.point.build, instruction_);
  if (place.line == 0 && run_.scheduler.stopped_at.line > 0) place = run_.scheduler.stopped_at;
  if (place.line == 0) place = run_.where();
  if (place.line > 0) return place;
  // `main` has returned, or has not begun.
  const CallTree& tree = run_.scheduler.tree;
  const auto main =
      std::ranges::find_if(tree.scopes, [](const Scope& scope) { return scope.name == "main"; });
  return main != tree.scopes.end() ? Location{main->file, main->line} : Location{};
}

Error Endings::fault_error() const {
  const std::uint64_t stack = run_.thread().stack;
  if (number_ == SIGSEGV && address_ < stack && address_ >= stack - guard_bytes)
    return {where(), "the program has overflowed its stack",
            "check that its recursion ends, and allocate large arrays on the heap"};
  if (number_ == SIGABRT) return {where(), "the program aborted", "see what it printed"};
  if (number_ == SIGFPE)
    return {where(), "the program divided an integer by zero", "check its arguments"};
  if (number_ == SIGILL || number_ == SIGTRAP)
    return {where(),
            "the program reached code that the compiler took to be unreachable, or that this host "
            "cannot run",
            "look for undefined behaviour with a native build and -fsanitize=undefined"};
  return {where(),
          fmt::format("the program crashed: {}{}", lower_case(strsignal(number_)),
                      address_ < Arena::page_size ? " through a null pointer" : ""),
          find_fault};
}

std::optional<Error> Endings::failure() const {
  if (run_.failure) {
    try {
      std::rethrow_exception(run_.failure);
    } catch (const Error& error) {
      return error;
    }
  }
  if (kind_ == Kind::Fault) return fault_error();
  if (kind_ == Kind::Time)
    return Error(where(),
                 "the run was stopped here, at its time limit of " +
                     format_time(*run_.point.settings.time_limit_s),
                 "raise time_limit, or make the problem smaller");
  if (kind_ == Kind::Memory) {
    const bool given = run_.point.settings.memory_limit_bytes.has_value();
    return Error(
        where(),
        given ? "the run was stopped here, at its memory limit of " + format_size(most_bytes_)
              : "the run was stopped here, since it had filled this host's memory",
        given ? "raise memory_limit, or make the problem smaller" : "make the problem smaller");
  }
  if (number_ == 0) return {};
  return Error(where(), fmt::format("the program exited with status {}", number_),
               run_.arguments.empty()
                   ? "see what it printed; any arguments go after --, and its input after <"
                   : "see what it printed");
}

}  // namespace loopcast::executing
