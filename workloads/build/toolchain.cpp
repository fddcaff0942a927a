#include "workloads/build/toolchain.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <spawn.h>
#include <sys/wait.h>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <regex>
#include <span>

#include "common/digest.hpp"
#include "common/embedded.hpp"
#include "common/process.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"

namespace loopcast {

std::span<const EmbeddedFile> support_files();

namespace build {
namespace {

namespace fs = std::filesystem;

const std::string& support_digest() {
  static const std::string digest = [] {
    std::string digests;
    for (const EmbeddedFile& file : support_files()) digests += digest_of(file.text);
    return digest_of(digests);
  }();
  return digest;
}

/// In a checkout, `./dev` leaves a script beside the programs that installs a package.
void try_to_install(std::string package) {
  std::error_code ignored;
  std::string script =
      fs::read_symlink("/proc/self/exe", ignored).parent_path() / "install-package";
  // Not by `run_program`, since sudo may need the terminal.
  const std::array<char*, 3> words{script.data(), package.data(), nullptr};
  pid_t child = 0;
  if (posix_spawn(&child, words[0], nullptr, nullptr, words.data(), environ) == 0)
    waitpid(child, nullptr, 0);
}

std::string remedy_for(std::string_view cause) {
  if (cause.find("file not found") != cause.npos)
    return "name the folder that holds it with -I, or under `include` in the workload";
  if (cause.find("module file") != cause.npos) return "give the module's source as an input too";
  return "check that it compiles with the same -D, -I, parameters and cflags";
}

}  // namespace

std::string compiler_for(Language language) {
#ifndef __x86_64__
  throw Error({}, "programs can be executed only on an x86-64 host", "use --set method=read");
#endif
  const bool fortran = language == Language::Fortran;
  std::string path = std::string(LOOPCAST_LLVM "/bin/") + (fortran                     ? "flang"
                                                           : language == Language::Cxx ? "clang++"
                                                                                       : "clang");
  const std::string package = fortran ? "flang-22" : "clang-22";
  if (!find_program(path)) try_to_install(package);
  if (find_program(path)) return path;
  throw Error({path}, "this program needs a compiler that is not installed",
              "install it; on Debian: apt-get install " + package);
}

std::string toolchain_digest(Language language) {
  const fs::path compiler = compiler_for(language);
  return fmt::format("{} {} {} {}", support_digest(), compiler.string(), fs::file_size(compiler),
                     fs::last_write_time(compiler).time_since_epoch().count());
}

const fs::path& support_folder() {
  static const fs::path folder =
      cached_folder("toolchains", support_digest(), [](const ScratchFolder& scratch) {
        for (const EmbeddedFile& file : support_files()) {
          fs::create_directories((scratch.path() / file.name).parent_path());
          write_file(scratch.file(file.name), file.text);
        }
        // The link that -fopenmp looks for comes only with libomp's header.
        write_file(scratch.file("lib/libomp.so"), "INPUT(libomp.so.5)\n");
      });
  return folder;
}

Words base_flags(Language language) {
  Words flags{"-fpass-plugin=" + (support_folder() / "pass.so").string(), "-gline-tables-only"};
  if (language == Language::Fortran) return flags;
  const fs::path include = support_folder() / "include";
  flags.insert(flags.end(), {"-isystem", include, "-idirafter", include / "loopcast"});
  const Words c{"implicit-function-declaration",
                "implicit-int",
                "int-conversion",
                "incompatible-pointer-types",
                "incompatible-function-pointer-types",
                "return-mismatch",
                "main-return-type"};
  const Words cxx{"register", "c++11-narrowing", "reserved-user-defined-literal"};
  for (const std::string& warning : language == Language::C ? c : cxx)
    flags.push_back("-Wno-error=" + warning);
  flags.emplace_back(language == Language::C ? "-fcommon" : "-fno-strict-return");
  return flags;
}

Words drop_unknown_flags(Language language, Words& flags) {
  const auto is_doubtful = [](const std::string& flag) {
    return flag.size() > 2 && flag[0] == '-' && flag != "-fopenmp" && flag != "-fPIC" &&
           (std::string_view("fmg").find(flag[1]) != std::string_view::npos ||
            flag.starts_with("-std=") || flag.starts_with("-W") || flag == "-pipe" ||
            flag == "-pedantic");
  };
  Words command{compiler_for(language),
                "-###",
                "-c",
                "-x",
                language == Language::Fortran ? "f95"
                : language == Language::C     ? "c"
                                              : "c++",
                "/dev/null"};
  const std::size_t fixed = command.size();
  for (const std::string& flag : flags) {
    if (is_doubtful(flag) &&
        (language == Language::Fortran || (flag[1] != 'W' && flag[1] != 'g' && flag[1] != 'p')))
      command.push_back(flag);
  }
  if (command.size() == fixed) return {};
  const std::string messages = run_program(command, {.environment = {{"LC_ALL", "C"}}}).err;
  Words dropped;
  std::erase_if(flags, [&](const std::string& flag) {
    const auto names_it = [&](std::string_view line) {
      return line.find("error: ") != line.npos &&
             (line.find("'" + flag + "'") != line.npos ||
              line.find("'" + flag.substr(0, flag.find('=')) + "='") != line.npos);
    };
    const bool unknown = is_doubtful(flag) && std::ranges::any_of(split(messages, '\n'), names_it);
    if (unknown) dropped.push_back(flag);
    return unknown;
  });
  return dropped;
}

Error compiler_error(const std::string& messages, const std::string& source) {
  static const std::regex located("^(.+?):([0-9]+):(?:([0-9]+):)? (?:fatal )?error: (.*)");
  static const std::regex linker(
      "^(?:/\\S*/ld\\S*: )?(.+?)(?::([0-9]+))?:(?:\\(.*\\):)? (undefined reference to|multiple "
      "definition of) .([^']*)'.*");
  constexpr std::size_t longest_line = 2000;  // The matcher recurses for each character.
  std::string other;
  for (const std::string_view whole : split(messages, '\n')) {
    const std::string line(whole.substr(0, longest_line));
    std::smatch found;
    if (std::regex_match(line, found, located)) {
      return {{found[1], std::stoi(found[2]), found[3].matched ? std::stoi(found[3]) : 0},
              found[4],
              remedy_for(found[4].str())};
    }
    if (std::regex_match(line, found, linker)) {
      const Location where = found[2].matched
                                 ? Location{fs::proximate(found[1].str()), std::stoi(found[2])}
                                 : Location{source};
      if (found[3].str().starts_with("multiple"))
        return {where, in_quotes(found[4].str()) + " is defined twice",
                "leave out one of the sources"};
      return {where, "nothing defines " + in_quotes(found[4].str()),
              "give its source as an input too, or its library with -l or under `link`"};
    }
    const bool tells = line.find("error") != line.npos || line.find("cannot find") != line.npos ||
                       line.find("relocation") != line.npos;
    if (other.empty() && tells) other = line;
  }
  if (other.empty()) other = split(trim(messages), '\n').front();
  return {{source},
          "this cannot be built: " + other,
          other.find("-fPIC") != other.npos ? "build that library with -fPIC, or with loopcast-cc"
                                            : remedy_for(other)};
}

}  // namespace build
}  // namespace loopcast
