// Sampled simulation beside the program itself, beside exact simulation, and beside itself on ten
// times the work. The time of each row is loopcast's, to simulate.
#include <algorithm>
#include <cmath>

#include "tests/bench/measure.hpp"
#include "tests/support/cachegrind.hpp"

namespace loopcast::bench {
namespace {

struct Kernel {
  Case full;
  long tenfold = 0;  ///< The N that makes ten times the work.
  /// For one that goes over the same data again and again: the parameter that counts its steps.
  std::string steps;
};

/// Like PolyBench's EXTRALARGE, as far as the exact runs can be afforded.
std::vector<Kernel> kernels() {
  return {
      {{"matmul", {{"N", 2000}}}, 4310},
      {{"matmul-ijk", {{"N", 1400}}}, 3017},
      {{"lu", {{"N", 3000}}}, 6464},
      {{"fir", {{"N", 20000000}, {"TAPS", 128}, {"REPEAT", 1}}}, 200000000},
      {{"nbody", {{"N", 30000}, {"STEPS", 1}}}, 94869},
      {{"shortest-paths", {{"N", 2000}}}, 4310},
      {{"jacobi", {{"N", 2800}, {"STEPS", 1000}}}, 8855, "STEPS"},
      {{"heat3d", {{"N", 200}, {"STEPS", 1000}}}, 429, "STEPS"},
      {{"gauss-seidel", {{"N", 4000}, {"STEPS", 1000}}}, 12650, "STEPS"},
      {{"triangular", {{"N", 4000}, {"REPEAT", 1000}}}, 12650, "REPEAT"},
      {{"transpose", {{"N", 4000}, {"REPEAT", 200}}}, 12650, "REPEAT"},
      {{"spmv", {{"N", 400000}, {"REPEAT", 1000}}}, 4000000, "REPEAT"},
  };
}

/// For a machine with a shared last cache, a TLB and NUMA, whose exact runs cost more.
std::vector<Case> team_cases() {
  std::vector<Case> cases{{"matmul", {{"N", 1000}}},
                          {"lu", {{"N", 1500}}},
                          {"jacobi", {{"N", 2800}, {"STEPS", 20}}},
                          {"triangular", {{"N", 12000}, {"REPEAT", 1}}},
                          {"transpose", {{"N", 4000}, {"REPEAT", 2}}},
                          {"spmv", {{"N", 1000000}, {"REPEAT", 2}}}};
  for (Case& one : cases) {
    one.machine = "epyc-7452";
    one.threads = 16;
  }
  return cases;
}

/// In percent.
class Errors {
 public:
  void compare(const Case& one, const Simulation& sampled, benchmark::UserCounters& shown) {
    const Simulation exact = simulate_apart(one, Fidelity::Exact);
    const auto error = [](double ours, double right) { return 100 * std::abs(ours / right - 1); };
    double worst = 0;
    for (std::size_t level = 0; level < exact.misses.size(); ++level)
      worst = std::max(worst, error(sampled.misses[level], exact.misses[level]));
    shown["read_s"] = sampled.read_s;
    shown["exact_s"] = exact.simulate_s;
    shown["time_error_%"] = time_.add(error(sampled.time_s, exact.time_s));
    shown["miss_error_%"] = misses_.add(worst);
    shown["noise_%"] = 100 * sampled.noise;
    beyond_noise_ += error(sampled.time_s, exact.time_s) > 100 * sampled.noise + 1e-6 ? 1 : 0;
  }

  void sum_up(benchmark::UserCounters& shown) const {
    shown["time_median_%"] = time_.median();
    shown["time_worst_%"] = time_.most();
    shown["miss_median_%"] = misses_.median();
    shown["miss_worst_%"] = misses_.most();
    shown["beyond_noise"] = beyond_noise_;
  }

 private:
  Figures time_, misses_;  ///< The latter at each case's worst level.
  int beyond_noise_ = 0;
};

struct Findings {
  Figures speedups, growths;
  Errors errors;
};

double beside_native(const Kernel& kernel, Findings& findings, benchmark::UserCounters& shown) {
  constexpr long shortening = 50;
  const Simulation ours = simulate_apart(kernel.full, Fidelity::Sampled);
  const bool repeats = !kernel.steps.empty();
  Case timed = kernel.full;
  if (repeats) timed.params[kernel.steps] /= shortening;
  const double native_s = test::time_without_cachegrind(timed.point()) * (repeats ? shortening : 1);
  shown[repeats ? "native_extrapolated_s" : "native_s"] = native_s;
  shown["speedup"] = findings.speedups.add(native_s / ours.simulate_s);
  const Simulation larger =
      simulate_apart(kernel.full.with({{"N", kernel.tenfold}}), Fidelity::Sampled);
  shown["tenfold_work"] = larger.accesses / ours.accesses;
  shown["tenfold_cost"] = findings.growths.add(larger.simulate_s / ours.simulate_s);
  findings.errors.compare(kernel.full, ours, shown);
  return ours.simulate_s;
}

[[maybe_unused]] const bool registered = [] {
  static Findings findings;
  static Errors team_errors;
  for (const Kernel& kernel : kernels()) {
    add_row("sampled/" + kernel.full.workload,
            [=](auto& shown) { return beside_native(kernel, findings, shown); });
  }
  add_row("sampled/all", [](auto& shown) {
    shown["speedup_geometric_mean"] = findings.speedups.geometric_mean();
    shown["speedup_least"] = findings.speedups.least();
    shown["tenfold_cost_geometric_mean"] = findings.growths.geometric_mean();
    shown["tenfold_cost_most"] = findings.growths.most();
    findings.errors.sum_up(shown);
    return 0.0;
  });
  for (const Case& one : team_cases()) {
    add_row("sampled_team/" + one.workload, [=](auto& shown) {
      const Simulation sampled = simulate_apart(one, Fidelity::Sampled);
      team_errors.compare(one, sampled, shown);
      return sampled.simulate_s;
    });
  }
  add_row("sampled_team/all", [](auto& shown) {
    team_errors.sum_up(shown);
    return 0.0;
  });
  return true;
}();

}  // namespace
}  // namespace loopcast::bench
