// The peak memory and the time of the whole loopcast command, for programs with 1 TiB of arrays.
#include <fmt/core.h>

#include "tests/bench/measure.hpp"
#include "tests/support/paths.hpp"

namespace loopcast::bench {
namespace {

std::vector<Case> cases() {
  const std::vector<Case> programs{{"stream", {{"N", 46'000'000'000}}},
                                   {"jacobi", {{"N", 262200}}},
                                   {"transpose", {{"N", 262200}}}};
  std::vector<Case> all;
  for (const Case& program : programs) {
    all.push_back(program);
    all.push_back({program.workload, program.params, "epyc-7452", 16});
  }
  return all;
}

[[maybe_unused]] const bool registered = [] {
  static Figures peaks;
  for (const Case& one : cases()) {
    add_row(
        fmt::format("terabyte/{}/{}/{}", one.workload, one.machine, one.threads), [=](auto& shown) {
          const Usage usage = measure({test::program_path(), "run", one.workload, "--machine",
                                       one.machine, "--set", fmt::format("threads={}", one.threads),
                                       "--set", fmt::format("N={}", one.params.at("N")), "--set",
                                       "machine.memory.size=unlimited"});
          shown["peak_MiB"] = peaks.add(usage.peak_mib);
          return usage.cpu_s;
        });
  }
  add_row("terabyte/all", [](auto& shown) {
    shown["most_MiB"] = peaks.most();
    return 0.0;
  });
  return true;
}();

}  // namespace
}  // namespace loopcast::bench
