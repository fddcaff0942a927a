// Exact simulation beside Cachegrind, on the same C and the same caches. The time of each row is
// loopcast's CPU time to simulate; reading the program is apart, as is Valgrind's start-up.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "tests/support/cachegrind.hpp"
#include "tests/support/predict.hpp"

namespace loopcast {
namespace {

struct Kernel {
  const char* name;
  test::Params params;
  bool repeats = false;  ///< It goes over the same data again and again, as time steps do.
};

/// Each makes 10^9 accesses or more.
std::vector<Kernel> kernels() {
  return {{"matmul", {{"N", 1000}}},
          {"matmul-ijk", {{"N", 1000}}},
          {"lu", {{"N", 1200}}},
          {"fir", {{"N", 4000000}, {"TAPS", 128}, {"REPEAT", 1}}},
          {"nbody", {{"N", 16000}, {"STEPS", 1}}},
          {"shortest-paths", {{"N", 680}}},
          {"jacobi", {{"N", 1300}, {"STEPS", 100}}, true},
          {"heat3d", {{"N", 120}, {"STEPS", 50}}, true},
          {"gauss-seidel", {{"N", 2000}, {"STEPS", 52}}, true},
          {"matvec", {{"N", 2000}, {"REPEAT", 130}}, true},
          {"transpose", {{"N", 1500}, {"REPEAT", 230}}, true},
          {"spmv", {{"N", 50000}, {"REPEAT", 400}}, true}};
}

double cpu_s() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

std::map<bool, std::vector<double>>& speedups() {
  static std::map<bool, std::vector<double>> by_repeats;
  return by_repeats;
}

void compare(benchmark::State& state, const Kernel& kernel) {
  for ([[maybe_unused]] auto round : state) {
    const double start_s = cpu_s();
    const Point point = test::point_of(kernel.name, "generic", 1, kernel.params);
    const double loaded_s = cpu_s();
    const Counts counts = simulate(point).counts;
    const double simulated_s = cpu_s() - loaded_s;
    const test::Cachegrind theirs = test::run_cachegrind(point);
    state.SetIterationTime(simulated_s);
    state.counters["accesses"] = static_cast<double>(counts.accesses);
    state.counters["read_s"] = loaded_s - start_s;
    state.counters["cachegrind_s"] = theirs.cpu_s;
    state.counters["speedup"] = speedups()[kernel.repeats].emplace_back(theirs.cpu_s / simulated_s);
    state.counters["L1_ratio"] = static_cast<double>(counts.misses[0]) / theirs.first_misses;
    state.counters["L2_ratio"] = static_cast<double>(counts.misses[1]) / theirs.last_misses;
  }
}

double geometric_mean(const std::vector<double>& values) {
  double logs = 0;
  for (const double value : values) logs += std::log(value);
  return std::exp(logs / static_cast<double>(values.size()));
}

void sum_up(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) {
    std::vector<double> all;
    for (const auto& [repeats, values] : speedups()) {
      state.counters[repeats ? "repeating" : "one_pass"] = geometric_mean(values);
      all.insert(all.end(), values.begin(), values.end());
    }
    if (all.empty()) return state.SkipWithError("no kernel was run");
    state.counters["geometric_mean"] = geometric_mean(all);
    state.counters["least"] = std::ranges::min(all);
  }
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const Kernel& kernel : kernels()) {
    benchmark::RegisterBenchmark((std::string("cachegrind/") + kernel.name).c_str(), compare,
                                 kernel)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
  return benchmark::RegisterBenchmark("cachegrind/speedup", sum_up)->Iterations(1) != nullptr;
}();

}  // namespace
}  // namespace loopcast
