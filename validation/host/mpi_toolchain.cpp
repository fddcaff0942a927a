#include "validation/host/mpi_toolchain.hpp"

#include <algorithm>
#include <cstdlib>
#include <deque>

#include "common/process.hpp"
#include "common/text.hpp"
#include "validation/host/compiler.hpp"
#include "validation/host/host.hpp"
#include "workloads/build/host_mpi.hpp"

namespace loopcast {

std::span<const EmbeddedFile> mpi_runtime();

namespace mpi {
namespace {

/// The embedded files all lie in one folder.
std::string without_folders(std::string_view source) {
  constexpr std::string_view directive = "#include \"";
  std::string text;
  for (const std::string_view line : split(source, '\n')) {
    const bool includes = line.starts_with(directive);
    text.append(includes ? directive : "")
        .append(line.substr(includes ? line.rfind('/') + 1 : 0)) += '\n';
  }
  return text;
}

}  // namespace

std::span<const EmbeddedFile> runtime_sources() { return mpi_runtime(); }

std::vector<std::string> runtime_libraries() {
  std::vector<std::string> libraries = build::host_mpi_flags(Language::C);
  std::deque<std::string> texts;
  std::vector<EmbeddedFile> files;
  std::string unit = "#include \"calls.hpp\"\n";
  for (const EmbeddedFile& file : runtime_sources()) {
    if (file.name.ends_with(".c")) continue;
    files.push_back({file.name, texts.emplace_back(without_folders(file.text))});
    if (file.name.ends_with(".cpp")) unit.append("#include \"").append(file.name) += "\"\n";
  }
  files.push_back({"unit.cpp", unit});
  std::vector<std::string> arguments{
      "-std=c++20",          "-O2", "-fPIC",   "-w", "-DOMPI_SKIP_MPICXX",
      "-DMPICH_SKIP_MPICXX", "-c",  "unit.cpp"};
  std::ranges::copy_if(libraries, std::back_inserter(arguments),
                       [](const std::string& flag) { return flag.starts_with("-I"); });
  libraries.insert(libraries.begin(), compile(files, arguments));
  libraries.emplace_back("-lstdc++");
  return libraries;
}

Launcher make_launcher(const std::string& command, int ranks, int threads) {
  Launcher launcher{split_words(command)};
  if (launcher.command.empty() || !find_program(launcher.command[0])) {
    throw Error(
        {"launcher"}, "cannot find the launcher " + in_quotes(command),
        std::string(build::how_to_install_mpi) + ", or name another with --set launcher=COMMAND");
  }
  launcher.command.insert(launcher.command.end(), {"-n", std::to_string(ranks)});
  // Other MPIs ignore these. Open MPI would refuse more ranks than cores, and give a rank one core.
  if (ranks > std::ssize(this_host().cores))
    launcher.environment["OMPI_MCA_rmaps_base_oversubscribe"] = "1";
  if (threads > 1) launcher.environment["OMPI_MCA_hwloc_base_binding_policy"] = "none";
  return launcher;
}

std::string explain_launch(const std::string& messages) {
  if (messages.find("OMPI_ALLOW_RUN_AS_ROOT") != std::string::npos) {
    return "Open MPI refuses to run as root; use another account, or export "
           "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1";
  }
  constexpr std::size_t most_lines = 4;
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(messages, '\n')) {
    if (lines.size() < most_lines && !trim(line).empty() && !line.starts_with("---"))
      lines.push_back(trim(line));
  }
  return join(lines, " ");
}

}  // namespace mpi
}  // namespace loopcast
