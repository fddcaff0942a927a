#include "workloads/build/host_mpi.hpp"

#include <cstdlib>

#include "common/process.hpp"
#include "common/text.hpp"

namespace loopcast::build {
namespace {

const char* variable_for(Language language) {
  return language == Language::Fortran ? "MPIFC" : "MPICC";
}

/// A build that has loopcast's compilers stand in for MPI's may name them in these variables.
std::string wrapper_for(Language language) {
  const char* const given = std::getenv(variable_for(language));
  if (given != nullptr &&
      !std::filesystem::path(given).filename().string().starts_with("loopcast-"))
    return given;
  return language == Language::Fortran ? "mpif90" : "mpicc";
}

Words shown_by(const std::string& wrapper) {
  const auto path = find_program(wrapper);
  if (!path) return {};
  const ProcessResult shown = run_program({*path, "-show"}, {.time_limit_s = 60});
  return shown.ending.ok() ? split_words(shown.out) : Words{};
}

}  // namespace

bool host_has_mpi(Language language) { return !shown_by(wrapper_for(language)).empty(); }

Words host_mpi_flags(Language language) {
  Words flags = shown_by(wrapper_for(language));
  if (flags.empty()) {
    throw Error({variable_for(language)},
                "native runs on ranks need MPI, and there is no working " +
                    in_quotes(wrapper_for(language)),
                std::string(how_to_install_mpi) + ", or set " + variable_for(language) +
                    "; simulating the sources needs neither");
  }
  flags.erase(flags.begin());
  return flags;
}

bool is_mpi_library(const std::string& word) {
  const std::string file = std::filesystem::path(word).filename();
  const std::string name = word.starts_with("-l")    ? word.substr(2)
                           : file.starts_with("lib") ? file.substr(3, file.find('.') - 3)
                                                     : "";
  for (const char* known :
       {"mpi", "mpich", "mpichcxx", "mpichfort", "mpicxx", "mpifort", "mpi_cxx", "mpi_mpifh",
        "mpi_usempif08", "mpi_usempi_ignore_tkr", "open-rte", "open-pal"}) {
    if (name == known) return true;
  }
  return false;
}

}  // namespace loopcast::build
