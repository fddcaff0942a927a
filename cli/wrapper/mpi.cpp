#include "cli/wrapper/mpi.hpp"

#include <algorithm>

#include "common/process.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "workloads/build/host_mpi.hpp"

#include "common/text_file.hpp"
#include "workloads/build/mpi_headers.hpp"
#include "workloads/build/source_scan.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::build {
namespace {

namespace fs = std::filesystem;

/// Inside a folder of modules, this one has the twins of those that depend on MPI.
constexpr const char* twin_modules = ".loopcast-modules";

/// A compiler's arguments, sorted.
struct Command {
  Words sources, include_dirs;
  Words flags;  ///< The rest, without whatever names an output or is for the linker.
  std::string module_dir = ".";
};

Command sorted(const Words& arguments) {
  Command command;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    std::string value;
    const auto takes = [&](std::string_view flag) {
      if (!word->starts_with(flag)) return false;
      value = *word == flag && word + 1 != arguments.end() ? *++word : word->substr(flag.size());
      return true;
    };
    if (takes("-I") || takes("-isystem")) {
      command.include_dirs.push_back(value);
    } else if (takes("-J") || takes("-module-dir")) {
      command.module_dir = value;
    } else if (!word->starts_with('-') && language_of(*word)) {
      command.sources.push_back(*word);
    } else if (const bool is_output = takes("-o") || takes("-MF") || takes("-MT") || takes("-MQ");
               !is_output && !takes("-l") && !takes("-L") && !word->starts_with("-M") &&
               !is_linkable(*word)) {
      command.flags.push_back(*word);
    }
  }
  return command;
}

void compile(Language language, const Words& arguments, const probes::PassOptions& options,
             const std::string& folder, const std::string& source) {
  Words command = base_flags(language);
  command.insert(command.begin(), compiler_for(language));
  command.insert(command.end(), arguments.begin(), arguments.end());
  command.insert(command.end(), {"-w", "-c", source});
  const ProcessResult run = run_program(
      command, {{{"LC_ALL", "C"}, {probes::options_variable, options.to_text()}}, folder});
  if (!run.ending.ok()) throw compiler_error(run.err, source);
}

/// Has that MPI's modules, and `mpi.o`, whose code compares handles and is the same for any MPI.
fs::path modules_for(Mpi mpi) {
  const std::string source = mpi_modules_source(mpi);
  Words flags = mpi_compile_flags(mpi, Language::Fortran);
  return cached_folder(
      "toolchains", source + join(flags, " ") + toolchain_digest(Language::Fortran),
      [&](const ScratchFolder& scratch) {
        flags.insert(flags.end(), {"-O2", "-fPIC", "-o", "mpi.o"});
        compile(Language::Fortran, flags, {.keep = true, .flags = "-O2"}, scratch.path(), source);
      });
}

Words header_flags(Mpi mpi, Language language) {
  Words flags = mpi_compile_flags(mpi, language);
  if (language == Language::Fortran) flags.insert(flags.begin(), "-I" + modules_for(mpi).string());
  return flags;
}

bool depends_on_mpi(const SourceScan& scan, const Words& module_dirs) {
  if (scan.includes_mpi || scan.uses_mpi_modules()) return !scan.has_mpi_stub();
  return std::ranges::any_of(scan.used_modules, [&](const std::string& name) {
    return std::ranges::any_of(module_dirs, [&](const fs::path& folder) {
      return fs::exists(folder / twin_modules / (name + ".mod"));
    });
  });
}

}  // namespace

Words prepare_mpi(Language language, const Words& arguments, probes::PassOptions options) {
  const Command command = sorted(arguments);
  const bool fortran = language == Language::Fortran;
  Words folders = command.include_dirs;
  if (fortran) folders.insert(folders.begin(), {".", command.module_dir});
  const fs::path twins = fs::path(command.module_dir) / twin_modules;
  const bool makes_code = std::ranges::none_of(arguments, [](const std::string& word) {
    return word == "-E" || word == "-M" || word == "-MM" || word == "-###";
  });
  options.writes_twin = true;
  bool any = false;
  for (const std::string& source : command.sources) {
    if (!fs::is_regular_file(source)) continue;
    const SourceScan scan = scan_source(source, command.include_dirs);
    if (!depends_on_mpi(scan, folders)) {
      for (const std::string& name : scan.defined_modules) fs::remove(twins / (name + ".mod"));
      continue;
    }
    any = true;
    if (!makes_code) continue;
    Words flags = header_flags(Mpi::Simulated, language);
    for (const std::string& folder : fortran ? folders : Words{})
      flags.push_back("-I" + (fs::absolute(folder) / twin_modules).string());
    for (const std::string& folder : folders)
      flags.push_back("-I" + (fortran ? fs::absolute(folder).string() : folder));
    flags.insert(flags.end(), command.flags.begin(), command.flags.end());
    flags.insert(flags.end(), {"-o", options.twin_folder + "/object"});
    // Flang looks for modules in its own folder first, and writes them there.
    if (!scan.defined_modules.empty()) fs::create_directories(twins);
    const std::string folder = !fortran                       ? ""
                               : scan.defined_modules.empty() ? options.twin_folder
                                                              : twins.string();
    compile(language, flags, options, folder, fortran ? fs::absolute(source).string() : source);
  }
  return any ? header_flags(Mpi::Host, language) : Words{};
}

Words mpi_link_flags(Language language, const Words& arguments) {
  if (!host_has_mpi(language)) return {};
  Words flags = host_mpi_flags(language);
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("-I"); });
  flags.insert(flags.begin(), "-Wl,--push-state,--as-needed");
  flags.emplace_back("-Wl,--pop-state");
  const auto needs_modules = [](const std::string& word) {
    if (word.starts_with('-') || !fs::is_regular_file(word)) return false;
    if (language_of(word)) return scan_source(word, {}).used_modules.contains("mpi_f08");
    return is_linkable(word) && read_file(word).find("_QMmpi_f08") != std::string::npos;
  };
  if (language == Language::Fortran && std::ranges::any_of(arguments, needs_modules))
    flags.push_back(modules_for(Mpi::Host) / "mpi.o");
  return flags;
}

}  // namespace loopcast::build
