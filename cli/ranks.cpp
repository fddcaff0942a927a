#include "cli/ranks.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "common/quantity.hpp"

namespace loopcast::cli {
namespace {

std::int64_t number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? parse_integer(text).value_or(0) : 0;
}

/// The variables alone do not tell: a script or a shell that runs on each rank passes them on.
bool is_one_of_several_ranks() {
  if (copies_started() < 2) return false;
  const std::set<std::string> starters{"mpirun",  "mpiexec", "orterun",         "orted",
                                       "prterun", "prted",   "hydra_pmi_proxy", "slurmstepd"};
  std::string parent;
  std::getline(std::ifstream(fmt::format("/proc/{}/comm", getppid())), parent);
  return starters.contains(parent.substr(0, parent.find('.')));
}

}  // namespace

void hand_over_to_launcher(const std::vector<std::string>& words) {
  const auto is_shard = [](const std::string& word) { return word.starts_with("--shard"); };
  if (words.empty() || words[0] != "run" || std::any_of(words.begin(), words.end(), is_shard) ||
      !is_one_of_several_ranks()) {
    return;
  }
  std::string launcher =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("loopcast-mpi");
  std::vector<char*> arguments{launcher.data()};
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execv(launcher.c_str(), arguments.data());
  throw Error({launcher}, "cannot start the MPI launcher: " + last_system_error(),
              "build loopcast where MPI is installed, or split the sweep with --shard");
}

std::unique_ptr<Ranks> join_ranks() {
  const auto socket = static_cast<int>(number_in(channel_variable));
  if (socket <= 0) return nullptr;
  unsetenv(channel_variable);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  return std::make_unique<Ranks>(FileDescriptor(socket));
}

}  // namespace loopcast::cli
