#include "workloads/build/kept.hpp"

#include <fmt/core.h>

#include "common/process.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "workloads/probes/archive.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::build {
namespace {

namespace fs = std::filesystem;

/// Without the version.
constexpr std::string_view any_mark{probes::KeptUnit::format_mark.data(),
                                    probes::KeptUnit::format_mark.size() - 1};

/// Empty if the file has none of this name.
std::string section_of(const std::string& path, const char* name) {
  const ScratchFolder scratch;
  run_program({"objcopy", "--dump-section", fmt::format("{}={}", name, scratch.file("section")),
               fs::absolute(path), scratch.file("rest")});
  return fs::exists(scratch.file("section")) ? read_file(scratch.file("section")) : "";
}

void add_file(const std::string& path, KeptProgram& program) {
  const std::vector<probes::KeptUnit> units = kept_units_in(path);
  if (units.empty()) return;
  program.units.insert(program.units.end(), units.begin(), units.end());
  const std::string link = section_of(path, probes::link_section);
  for (const std::string_view word : split(link, '\0')) {
    // An archive that has been cleaned away is missed only if another compiler made part of it.
    if (!word.empty() && (word.starts_with('-') || fs::exists(word)))
      program.link.emplace_back(word);
  }
}

}  // namespace

/// They lie unchanged in objects, archives, libraries and programs alike.
std::vector<probes::KeptUnit> kept_units_in(const std::string& path) {
  const std::string bytes = read_file(path);
  std::vector<probes::KeptUnit> units;
  probes::Unpacker unpacker{bytes};
  for (std::size_t at = 0; (at = unpacker.bytes.find(any_mark)) != std::string::npos;) {
    unpacker.bytes.remove_prefix(at);
    unpacker(units.emplace_back());
    if (!unpacker.ok || units.back().mark != probes::KeptUnit::format_mark)
      throw Error({path}, "this file is damaged, or was built by a later loopcast",
                  "build it again");
  }
  return units;
}

KeptProgram read_kept(const std::string& path) {
  KeptProgram program;
  add_file(path, program);
  if (program.units.empty()) {
    throw Error({path}, "this program was not built by loopcast's compilers",
                "build it with CC=loopcast-cc, CXX=loopcast-c++ and FC=loopcast-fortran, or give "
                "its sources");
  }
  // The loader lists the libraries without running anything.
  const std::string listed =
      run_program({"/lib64/ld-linux-x86-64.so.2", "--list", fs::absolute(path)}).out;
  for (const std::string_view line : split(listed, '\n')) {
    const std::size_t start = line.find("=> /");
    if (start == line.npos) continue;
    const std::string library(line.substr(start + 3, line.rfind(" (") - start - 3));
    if (!library.starts_with("/lib/") && !library.starts_with("/usr/lib/"))
      add_file(library, program);
  }
  return program;
}

void keep_link(const std::string& path, const Words& arguments) {
  std::string kept;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    std::string word = arguments[at];
    if (word == "-o") ++at;
    if ((word == "-l" || word == "-L") && at + 1 < arguments.size()) word += arguments[++at];
    if (word.starts_with("-L")) {
      word = "-L" + fs::absolute(word.substr(2)).string();
    } else if (!word.starts_with('-') && is_linkable(word) && fs::exists(word)) {
      if (word.ends_with(".o") && !kept_units_in(word).empty()) continue;
      word = fs::absolute(word);
    } else if (!word.starts_with("-l")) {
      continue;
    }
    kept += word + '\0';
  }
  if (kept.empty()) return;
  const ScratchFolder scratch;
  write_file(scratch.file("link"), kept);
  const ProcessResult run = run_program(
      {"objcopy", "--add-section", fmt::format("{}={}", probes::link_section, scratch.file("link")),
       fs::absolute(path)});
  if (!run.ending.ok()) throw compiler_error(run.err, path);
}

}  // namespace loopcast::build
