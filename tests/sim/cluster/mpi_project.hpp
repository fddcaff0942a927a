// A project with MPI programs in it.
#pragma once

#include <fmt/format.h>

#include <cstdlib>

#include "tests/support/project.hpp"

namespace loopcast::test {

/// One switch with round figures: 2 us and 1 GB/s between nodes, and 1 us and 4 GB/s inside one.
inline constexpr const char* plain_cluster =
    "--set machine.network.latency=2us --set machine.network.bandwidth=1GB/s --set "
    "machine.network.send_overhead=0s "
    "--set machine.network.receive_overhead=0s --set machine.network.eager_limit=1KiB "
    "--set machine.network.node.latency=1us --set machine.network.node.bandwidth=4GB/s";

struct MpiProject : Project {
  MpiProject() {
    for (const char* name : {"OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"})
      setenv(name, "1", 1);
    std::filesystem::copy(source_dir() / "tests/sim/cluster/programs", path());
  }

  /// Writes p.c, whose line 5 is the body. That has `rank`, `ranks`, `world` and `data`.
  void write_main(const std::string& body, const std::string& before = "") const {
    write("p.c", fmt::format(R"(#include "check.h"
#include <unistd.h>
static char data[1 << 24]; {}
int main(void) {{ begin();
{}
return MPI_Finalize();
}}
)",
                             before, body));
  }

  Json run(const std::string& body, const std::string& flags) const {
    write_main(body);
    return point("p.c " + flags);
  }

  /// Why the run fails. Nothing of SimGrid's may show.
  std::string failure(const std::string& body, const std::string& flags = "--set ranks=2") const {
    write_main(body);
    const ProcessResult result = command("loopcast run p.c --format json " + flags);
    if (result.ending.ok() || (result.out + result.err).find("simgrid") != std::string::npos)
      return "not one clear error: " + result.err;
    return Json::parse(result.out).at("points").at(0).at("failure");
  }
};

}  // namespace loopcast::test
