// Every published experiment that is read, beside what Cachegrind needs for 20 untiled products of
// 512 x 512. The time of each row is that of the whole loopcast command.
#include <filesystem>
#include <numeric>
#include <set>
#include <stdexcept>

#include "tests/bench/measure.hpp"
#include "tests/support/cachegrind.hpp"
#include "tests/support/paths.hpp"

namespace loopcast::bench {
namespace {

std::set<std::filesystem::path> experiments() {
  std::set<std::filesystem::path> files;
  for (const auto& entry :
       std::filesystem::directory_iterator(test::source_dir() / "validation/papers")) {
    if (entry.path().extension() == ".yaml" && entry.path().stem() != "collectives-archer2" &&
        entry.path().stem() != "stencils")
      files.insert(entry.path());
  }
  return files;
}

double run_experiment(const std::filesystem::path& file) {
  const test::TempDir cache;  // So that nothing is known from an earlier run.
  return measure({test::program_path(), file.stem() == "allocation" ? "learn" : "run", file},
                 {.environment = {{"XDG_CACHE_HOME", cache.path()}}})
      .cpu_s;
}

[[maybe_unused]] const bool registered = [] {
  static std::vector<double> times_s;
  for (const std::filesystem::path& file : experiments()) {
    add_row("papers/" + file.stem().string(),
            [=](auto& /*shown*/) { return times_s.emplace_back(run_experiment(file)); });
  }
  add_row("papers/all", [](auto& shown) {
    constexpr int products = 20;
    if (times_s.size() < experiments().size()) throw std::runtime_error("not all were run");
    const double ours_s = std::accumulate(times_s.begin(), times_s.end(), 0.0);
    const double theirs_s =
        products * test::run_cachegrind(Case{"matmul", {{"N", 512}}}.point()).cpu_s;
    shown["cachegrind_extrapolated_s"] = theirs_s;
    shown["speedup"] = theirs_s / ours_s;
    return ours_s;
  });
  return true;
}();

}  // namespace
}  // namespace loopcast::bench
