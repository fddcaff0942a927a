// Runs the compiler in a scratch folder, and moves its output into the cache.
#include "validation/host/compiler.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cstdlib>
#include <optional>

#include "common/digest.hpp"
#include "common/process.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "validation/host/host.hpp"

namespace loopcast {
namespace {

namespace fs = std::filesystem;

constexpr int hours_kept = 30 * 24;

std::vector<std::string> compiler_command() {
  const char* given = std::getenv("CC");
  std::vector<std::string> command = split_words(given != nullptr ? given : "");
  if (command.empty()) command.emplace_back("cc");
  const auto path = find_program(command[0]);
  if (!path) {
    throw Error({"CC"}, "cannot find the C compiler " + in_quotes(command[0]),
                "install gcc, or set CC to a compiler that has OpenMP");
  }
  command[0] = fs::absolute(*path);
  return command;
}

/// The lines that name an error, or else the first few.
std::string first_errors(const std::string& messages) {
  constexpr std::size_t most = 3;
  std::vector<std::string_view> all = split(trim(messages), '\n');
  std::vector<std::string_view> errors;
  for (const std::string_view line : all) {
    if (line.find("error") != line.npos || line.find("undefined") != line.npos) {
      errors.push_back(line);
    }
  }
  if (errors.empty()) errors = std::move(all);
  if (errors.size() > most) errors.resize(most);
  return join(errors, "; ");
}

}  // namespace

const std::string& compiler_version() {
  static const std::string version = [] {
    std::vector<std::string> command = compiler_command();
    command.emplace_back("--version");
    const std::string text = run_program(command, {.time_limit_s = 60}).out;
    return text.substr(0, text.find('\n'));
  }();
  return version;
}

std::string compile(std::span<const EmbeddedFile> files, const std::vector<std::string>& arguments,
                    double time_limit_s) {
  std::vector<std::string> command = compiler_command();
  // -march=native means something else on another host that shares this cache.
  std::string key = compiler_version() + '\0' + this_host().identity;
  for (const EmbeddedFile& file : files) {
    if (file.name.ends_with(".c")) command.emplace_back(file.name);
    key.append(1, '\0').append(file.text);
  }
  command.insert(command.end(), arguments.begin(), arguments.end());
  for (const std::string& word : command) key += '\0' + word;

  const fs::path folder = cache_folder("builds");
  const fs::path output = folder / digest_of(key);
  std::error_code problem;
  fs::last_write_time(output, fs::file_time_type::clock::now(), problem);
  if (!problem) return output;

  remove_older(folder, hours_kept);
  const ScratchFolder scratch;
  for (const EmbeddedFile& file : files) write_file(scratch.file(file.name), file.text);
  command.insert(command.end(), {"-o", "output"});
  const ProcessResult result = run_program(
      command,
      {.environment = {{"LC_ALL", "C"}}, .folder = scratch.path(), .time_limit_s = time_limit_s});
  if (result.ending.ok()) fs::rename(scratch.file("output"), output, problem);
  if (result.ending.ok() && !problem) return output;
  const std::string name = fs::path(command[0]).filename();
  if (result.ending.ok())
    throw NativeFailure(fmt::format("the compiler {} wrote no program", name));
  const bool lacks_openmp = result.err.find("omp.h") != std::string::npos;
  throw NativeFailure(
      fmt::format("the compiler {} {}{}{}{}", name, to_string(result.ending),
                  result.err.empty() ? "" : ": ", first_errors(result.err),
                  lacks_openmp ? "; install its OpenMP runtime, such as libomp-dev" : ""));
}

}  // namespace loopcast
