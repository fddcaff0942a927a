// Whole programs beside Cachegrind and beside their own run, and the searches beside one point.
// LOOPCAST_PROGRAMS may name a list of other programs, in the form of programs.yaml. The time of
// each row is that of the whole command, with the program already built.
#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "common/document.hpp"
#include "common/text_file.hpp"
#include "tests/bench/measure.hpp"
#include "tests/support/paths.hpp"

namespace loopcast::bench {
namespace {

/// Shorter programs show start-up more than they show simulation.
constexpr double least_long_s = 2;

struct Program {
  std::string name;
  std::string build;  ///< A shell command, run once in a fresh folder.
  std::string native, input;
};

std::vector<Program> programs() {
  const char* const list = std::getenv("LOOPCAST_PROGRAMS");
  const std::string path =
      list != nullptr ? list : test::source_dir() / "tests/bench/programs.yaml";
  std::vector<Program> all;
  for (const Document& entry : parse_document(read_text_file(path), path).items) {
    const auto text = [&](const char* key) {
      return entry.find(key) != nullptr ? entry.find(key)->as_text() : "";
    };
    all.push_back({text("name"), text("build"), text("native"), text("input")});
  }
  return all;
}

/// Runs commands in a folder where the program has been built.
class Bench {
 public:
  explicit Bench(const Program& program) : program_(program) {
    first_build_s = shell(program.build).cpu_s + loopcast("run --dry-run").cpu_s;
  }

  Usage shell(const std::string& line) const {
    return measure({"sh", "-c", "ulimit -s unlimited; " + line + " >out"},
                   {.environment = {{"OMP_NUM_THREADS", "1"},
                                    {"CHECKOUT", test::source_dir()},
                                    {"PATH", test::program_path().parent_path().string() + ':' +
                                                 std::getenv("PATH")}},
                    .folder = folder_.path(),
                    .time_limit_s = 300});
  }
  Usage loopcast(const std::string& command) const {
    return shell(fmt::format("loopcast {} {}", command, program_.input));
  }
  double predicted_s() const {
    return nlohmann::json::parse(read_text_file(folder_.path() / "out"))["points"][0]["time_s"];
  }

  double first_build_s = 0;

 private:
  const Program& program_;
  test::TempDir folder_;
};

using Sums = std::map<std::string, Figures>;

double exactly(const Program& program, Sums& sums, benchmark::UserCounters& shown) {
  const Bench bench(program);
  const double theirs_s =
      bench
          .shell(
              "valgrind --tool=cachegrind --cache-sim=yes --I1=32768,8,64 --D1=32768,8,64 "
              "--LL=1048576,16,64 --cachegrind-out-file=/dev/null " +
              program.native)
          .cpu_s;
  const double ours_s = bench.loopcast("run --set fidelity=exact").cpu_s;
  shown["first_build_s"] = bench.first_build_s;
  shown["speedup"] = sums["speedup"].add(theirs_s / ours_s);
  return ours_s;
}

double by_default(const Program& program, Sums& sums, benchmark::UserCounters& shown) {
  const Bench bench(program);
  const Usage own = bench.shell(program.native), ours = bench.loopcast("run");
  shown["own_s"] = own.cpu_s;
  shown["over_own"] = ours.cpu_s / own.cpu_s;
  if (own.cpu_s >= least_long_s) sums["over_own"].add(ours.cpu_s / own.cpu_s);
  shown["more_MiB"] = sums["more_MiB"].add(std::max(1.0, ours.peak_mib - own.peak_mib));
  return ours.cpu_s;
}

double on_many_threads(const Program& program, Sums& sums, benchmark::UserCounters& shown) {
  const Bench bench(program);
  const double many_s = bench.loopcast("run --set threads=64").cpu_s;
  shown["over_one"] = sums["over_one"].add(many_s / bench.loopcast("run").cpu_s);
  return many_s;
}

double beside_exact(const Program& program, Sums& sums, benchmark::UserCounters& shown) {
  const Bench bench(program);
  bench.loopcast("run --format json --set fidelity=exact");
  const double exact_s = bench.predicted_s();
  const double cost_s = bench.loopcast("run --format json").cpu_s;
  shown["error"] = sums["error"].add(std::abs(bench.predicted_s() / exact_s - 1));
  return cost_s;
}

double in_searches(const Program& program, Sums& sums, benchmark::UserCounters& shown) {
  const Bench bench(program);
  const double sweep_s =
      bench.loopcast("run --sweep machine.caches.L2.size=256KiB..4MiB:256KiB").cpu_s;
  shown["sweep"] = sums["sweep"].add(sweep_s / bench.loopcast("run").cpu_s);
  shown["advise"] = sums["advise"].add(bench.loopcast("advise --set threads=8").cpu_s /
                                       bench.loopcast("run --set threads=8").cpu_s);
  return sweep_s;
}

[[maybe_unused]] const bool registered = [] {
  static std::map<std::string, Sums> sums;
  using Row = double (*)(const Program&, Sums&, benchmark::UserCounters&);
  for (const auto& [group, row] :
       std::vector<std::pair<std::string, Row>>{{"exact", exactly},
                                                {"default", by_default},
                                                {"threads", on_many_threads},
                                                {"error", beside_exact},
                                                {"searches", in_searches}}) {
    for (const Program& program : programs()) {
      add_row(fmt::format("programs/{}/{}", group, program.name),
              [program, group = group, row = row](auto& shown) {
                return row(program, sums[group], shown);
              });
    }
    add_row(fmt::format("programs/{}/all", group), [group = group](auto& shown) {
      for (const auto& [name, figures] : sums[group]) {
        shown[name] = figures.geometric_mean();
        shown[name + "_least"] = figures.least();
        shown[name + "_most"] = figures.most();
      }
      return 0.0;
    });
  }
  return true;
}();

}  // namespace
}  // namespace loopcast::bench
