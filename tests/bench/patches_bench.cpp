// The gain that `advise --patch` predicts for this host, beside that of the patched program here.
// LOOPCAST_HOST may name the host's machine file, which is otherwise calibrated first.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "common/text_file.hpp"
#include "tests/bench/measure.hpp"
#include "tests/support/paths.hpp"

namespace loopcast::bench {
namespace {

constexpr int repetitions = 3;

std::string host_file() {
  static const test::TempDir folder;
  static const std::string path = [] {
    if (const char* const given = std::getenv("LOOPCAST_HOST")) return std::string(given);
    measure({test::program_path(), "calibrate", "-o", folder.path() / "host.yaml"});
    return (folder.path() / "host.yaml").string();
  }();
  return path;
}

class Trial {
 public:
  Trial(const std::string& name, int threads) : threads_(std::to_string(threads)) {
    folder_.write("p.c",
                  read_text_file(test::source_dir() / "tests/bench/patches" / (name + ".c")));
  }

  std::string shell(const std::string& line) const {
    const ProcessResult run =
        run_program({"sh", "-c", line},
                    {.environment = {{"OMP_NUM_THREADS", threads_}, {"OMP_PROC_BIND", "true"}},
                     .folder = folder_.path()});
    if (!run.ending.ok()) throw std::runtime_error(line + ": " + run.err);
    return run.out;
  }
  std::string loopcast(const std::string& command) const {
    return shell(shell_quoted(test::program_path().string()) + ' ' + command + " p.c --machine " +
                 shell_quoted(host_file()) + " --set threads=" + threads_);
  }
  double predicted_s() const {
    return nlohmann::json::parse(loopcast("run --format json"))["points"][0]["time_s"];
  }
  /// The least of some runs' elapsed times.
  double measured_s(std::string& output) const {
    shell("gcc -O2 -fopenmp p.c -lm");
    double least_s = INFINITY;
    for (int run = 0; run < repetitions; ++run) {
      const auto start = std::chrono::steady_clock::now();
      output = shell("./a.out");
      least_s = std::min(
          least_s, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return least_s;
  }

 private:
  test::TempDir folder_;
  std::string threads_;
};

[[maybe_unused]] const bool registered = [] {
  static Figures apart;
  static double gains = 0;
  for (const auto& [name, threads] : std::vector<std::pair<std::string, int>>{{"field", 1},
                                                                              {"product", 1},
                                                                              {"planes", 1},
                                                                              {"passes", 1},
                                                                              {"particles", 1},
                                                                              {"records", 1},
                                                                              {"pointers", 1},
                                                                              {"dot", 1},
                                                                              {"components", 2},
                                                                              {"triangle", 2},
                                                                              {"tally", 2},
                                                                              {"table", 2}}) {
    add_row("patches/" + name, [name = name, threads = threads](auto& shown) {
      const Trial trial(name, threads);
      std::string before, after;
      double predicted = trial.predicted_s(), measured = trial.measured_s(before);
      trial.loopcast("advise --patch p.diff");
      trial.shell("test -s p.diff && patch -p0 < p.diff");
      shown["predicted"] = predicted /= trial.predicted_s();
      shown["measured"] = measured /= trial.measured_s(after);
      if (after != before) throw std::runtime_error("the patch changes the output");
      gains += measured > 1 ? 1 : 0;
      shown["apart"] = apart.add(std::max(predicted / measured, measured / predicted));
      return 0.0;
    });
  }
  add_row("patches/all", [](auto& shown) {
    shown["gains"] = gains;
    shown["median_apart"] = apart.median();
    shown["most_apart"] = apart.most();
    return 0.0;
  });
  return true;
}();

}  // namespace
}  // namespace loopcast::bench
