#include "workloads/build/link.hpp"

#include <fmt/core.h>

#include <boost/core/demangle.hpp>
#include <functional>
#include <sstream>

#include "common/digest.hpp"
#include "common/process.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "workloads/build/host_mpi.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::build {
namespace {

namespace fs = std::filesystem;

std::string run(const Words& command, const std::string& source) {
  const ProcessResult result = run_program(command, {.environment = {{"LC_ALL", "C"}}});
  if (!result.ending.ok()) throw compiler_error(result.err, source);
  return result.out;
}

/// The libraries are found again where the linker found them.
Words with_run_paths(const Words& link) {
  Words words;
  for (const std::string& word : link) {
    words.push_back(word);
    const bool is_shared = !word.starts_with('-') && word.find(".so") != std::string::npos;
    if (is_shared || word.starts_with("-L")) {
      words.insert(words.end(),
                   {"-Xlinker", "-rpath", "-Xlinker",
                    fs::absolute(is_shared ? fs::path(word) / ".." : fs::path(word.substr(2)))
                        .lexically_normal()});
    }
  }
  return words;
}

bool is_openmp_library(const std::string& word) {
  return word == "-lomp" || word == "-lgomp" || word == "-liomp5" ||
         fs::path(word).stem() == "libomp";
}

Words own_libraries() {
  return {"-L" + (support_folder() / "lib").string(), "-lloopcast_policy", "-lstdc++", "-lm",
          "-latomic"};
}

std::string libraries_digest(const Words& link) {
  std::string digests;
  for (const std::string& word : link) {
    if (!word.starts_with('-')) digests += file_digest(word);
    if (!word.starts_with("-l")) continue;
    digests += word;
    for (const std::string& folder : link) {
      if (folder.starts_with("-L"))
        digests += file_digest(fmt::format("{}/lib{}.a", folder.substr(2), word.substr(2)));
    }
  }
  return digest_of(digests);
}

std::vector<Symbol> read_symbols(const std::string& listing) {
  std::vector<Symbol> symbols;
  for (const std::string_view line : split(listing, '\n')) {
    Symbol symbol;
    char kind = 0;
    std::istringstream words{std::string(line)};
    if (!(words >> symbol.name >> kind >> std::hex >> symbol.address)) continue;
    words >> symbol.bytes;
    symbol.is_code = kind == 'T' || kind == 't' || kind == 'W';
    symbol.starts_as_zeros = kind == 'B' || kind == 'b';
    symbols.push_back(std::move(symbol));
  }
  return symbols;
}

}  // namespace

std::string source_name(const std::string& symbol) {
  // Flang joins a variable's scopes with capitals, and has all names in lower case.
  if (symbol.starts_with("_Q")) return symbol.substr(symbol.find_last_of("EPQ") + 1);
  if (symbol.starts_with("_Z")) {
    const std::string name = boost::core::demangle(symbol.c_str());
    const std::size_t local = name.rfind(")::");
    return local != name.npos ? name.substr(local + 3) : name.substr(0, name.find('('));
  }
  // Clang names a static local FUNCTION.NAME, and numbers those that would clash.
  const std::vector<std::string_view> parts = split(symbol, '.');
  return std::string(parts.size() > 1 && !parts[1].empty() && std::isdigit(parts[1].front()) == 0
                         ? parts[1]
                         : parts[0]);
}

std::string runtime_library(const Words& names) {
  std::string code = ".text\n";
  for (std::size_t index = 0; index < names.size(); ++index) {
    code += fmt::format(".globl {0}\n.type {0},@function\n{0}: jmp *.Lruntime+{1}(%rip)\n",
                        names[index], 8 * index);
  }
  code += fmt::format(
      ".bss\n.balign 8\n.globl loopcast_runtime\nloopcast_runtime:\n.Lruntime: .zero {}\n.section "
      ".note.GNU-stack,\"\",@progbits\n",
      8 * names.size());
  const char* const name = "libloopcast-runtime.so";
  return cached_folder("programs", code,
                       [&](const ScratchFolder& scratch) {
                         write_file(scratch.file("runtime.s"), code);
                         run({compiler_for(Language::C), "-shared", "-nostartfiles",
                              "-Wl,--no-as-needed", fmt::format("-Wl,-soname,{}", name),
                              scratch.file("runtime.s"), "-o", scratch.file(name)},
                             name);
                       }) /
         name;
}

std::string link_natively(const Recipe& recipe, const std::vector<CompiledUnit>& units) {
  const Language language = recipe.fortran ? Language::Fortran : Language::Cxx;
  Words link = with_run_paths(recipe.link);
  std::erase_if(link, is_openmp_library);
  if (recipe.fast_math) link.emplace_back("-ffast-math");
  std::string key =
      "native" + toolchain_digest(language) + join(link, " ") + libraries_digest(link);
  for (const CompiledUnit& unit : units) key += digest_of(unit.object);
  return cached_folder("programs", key,
                       [&](const ScratchFolder& scratch) {
                         Words command{compiler_for(language), "-o", scratch.file("program"),
                                       "-Wl,--as-needed"};
                         const ScratchFolder objects;
                         for (std::size_t index = 0; index < units.size(); ++index)
                           write_file(
                               command.emplace_back(objects.file(fmt::format("{}.o", index))),
                               units[index].object);
                         command.insert(command.end(), link.begin(), link.end());
                         std::ranges::copy(own_libraries(), std::back_inserter(command));
                         command.emplace_back("-lomp");
                         run(command, recipe.jobs.front().source);
                       }) /
         "program";
}

Linked link_units(const Recipe& recipe, const std::vector<CompiledUnit>& units,
                  const std::string& runtime) {
  const Language language = recipe.fortran ? Language::Fortran : Language::Cxx;
  Words link = recipe.link;
  // The simulator stands in for both.
  std::erase_if(link, [](const std::string& word) {
    return is_openmp_library(word) || is_mpi_library(word);
  });
  link = with_run_paths(link);
  const std::string libraries = libraries_digest(link);
  std::string key = toolchain_digest(language) + runtime + join(link, " ") + libraries;
  for (const CompiledUnit& unit : units) key += digest_of(unit.object);
  const fs::path folder = cached_folder("programs", key, [&](const ScratchFolder& scratch) {
    Words command{compiler_for(language),
                  "-shared",
                  "-o",
                  scratch.file("program.so"),
                  "-Wl,-z,defs,-Bsymbolic,--as-needed",
                  fmt::format("-Wl,-Ttext-segment={:#x}", probes::image_address)};
    const ScratchFolder objects;
    Words archive{"ar", "rcs", objects.file("kept.a")};
    for (std::size_t index = 0; index < units.size(); ++index) {
      Words& words = recipe.jobs[index].in_archive ? archive : command;
      write_file(words.emplace_back(objects.file(fmt::format("{}.o", index))), units[index].object);
    }
    if (archive.size() > 3) {
      run(archive, "");
      command.push_back(archive[2]);
    }
    // A shared library's units may have been kept twice, or repeat what its program defines.
    if (!recipe.jobs.front().bitcode.empty())
      command.emplace_back("-Wl,--allow-multiple-definition");
    command.push_back(runtime);
    command.insert(command.end(), link.begin(), link.end());
    std::ranges::copy(own_libraries(), std::back_inserter(command));
    run(command, recipe.jobs.front().source);
    write_file(scratch.file("symbols"), run({"nm", "--portability", "--numeric-sort",
                                             "--defined-only", scratch.file("program.so")},
                                            ""));
  });
  return {folder / "program.so", read_symbols(read_file(folder / "symbols")), libraries};
}

}  // namespace loopcast::build
