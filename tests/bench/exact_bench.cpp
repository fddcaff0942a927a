// Exact simulation beside Cachegrind, on the same C and the same caches, and on 64 threads beside
// one. The time of each row is loopcast's, to simulate.
#include "tests/bench/measure.hpp"
#include "tests/support/cachegrind.hpp"

namespace loopcast::bench {
namespace {

struct Kernel {
  std::string name;
  Case full;
  /// For one that goes over the same data again and again: the fewer steps that Cachegrind runs.
  test::Params shortened;
  bool parallel = true;
};

/// Like PolyBench's LARGE. All but the sparse product in one pass make 10^9 accesses or more.
std::vector<Kernel> kernels() {
  return {
      {"matmul", {"matmul", {{"N", 1000}}}},
      {"matmul-ijk", {"matmul-ijk", {{"N", 1000}}}},
      {"lu", {"lu", {{"N", 1200}}}},
      {"fir", {"fir", {{"N", 4000000}, {"TAPS", 128}, {"REPEAT", 1}}}},
      {"nbody", {"nbody", {{"N", 16000}, {"STEPS", 1}}}},
      {"shortest-paths", {"shortest-paths", {{"N", 680}}}},
      {"spmv-once", {"spmv", {{"N", 1000000}, {"REPEAT", 1}}}},
      {"jacobi", {"jacobi", {{"N", 1300}, {"STEPS", 100}}}, {{"STEPS", 10}}},
      {"heat3d", {"heat3d", {{"N", 120}, {"STEPS", 50}}}, {{"STEPS", 5}}},
      {"gauss-seidel", {"gauss-seidel", {{"N", 2000}, {"STEPS", 52}}}, {{"STEPS", 6}}, false},
      {"matvec", {"matvec", {{"N", 2000}, {"REPEAT", 130}}}, {{"REPEAT", 13}}},
      {"transpose", {"transpose", {{"N", 1500}, {"REPEAT", 230}}}, {{"REPEAT", 23}}},
      {"spmv", {"spmv", {{"N", 50000}, {"REPEAT", 400}}}, {{"REPEAT", 40}}},
  };
}

struct Speedups {
  Figures all, one_pass, repeated;
};

double beside_cachegrind(const Kernel& kernel, Speedups& speedups, benchmark::UserCounters& shown) {
  const bool repeats = !kernel.shortened.empty();
  const Case compared = kernel.full.with(kernel.shortened);
  const Simulation ours = simulate_apart(kernel.full, Fidelity::Exact);
  const Simulation same = repeats ? simulate_apart(compared, Fidelity::Exact) : ours;
  const test::Cachegrind theirs = test::run_cachegrind(compared.point());
  const double theirs_s = theirs.cpu_s * ours.accesses / same.accesses;
  shown["accesses"] = ours.accesses;
  shown["read_s"] = ours.read_s;
  shown[repeats ? "cachegrind_extrapolated_s" : "cachegrind_s"] = theirs_s;
  shown["speedup"] = speedups.all.add(theirs_s / ours.simulate_s);
  (repeats ? speedups.repeated : speedups.one_pass).add(theirs_s / ours.simulate_s);
  shown["L1_ratio"] = same.misses[0] / theirs.first_misses;
  shown["L2_ratio"] = same.misses[1] / theirs.last_misses;
  return ours.simulate_s;
}

double on_many_threads(Case one, Figures& ratios, benchmark::UserCounters& shown) {
  const double alone_s = simulate_apart(one, Fidelity::Exact).simulate_s;
  one.threads = 64;
  const Simulation many = simulate_apart(one, Fidelity::Exact);
  shown["read_s"] = many.read_s;
  shown["one_thread_s"] = alone_s;
  shown["ratio"] = ratios.add(many.simulate_s / alone_s);
  return many.simulate_s;
}

[[maybe_unused]] const bool registered = [] {
  static Speedups speedups;
  static Figures ratios;
  for (const Kernel& kernel : kernels()) {
    add_row("cachegrind/" + kernel.name,
            [=](auto& shown) { return beside_cachegrind(kernel, speedups, shown); });
  }
  add_row("cachegrind/all", [](auto& shown) {
    shown["geometric_mean"] = speedups.all.geometric_mean();
    shown["least"] = speedups.all.least();
    if (!speedups.one_pass.empty()) shown["one_pass"] = speedups.one_pass.geometric_mean();
    if (!speedups.repeated.empty()) shown["repeated"] = speedups.repeated.geometric_mean();
    return 0.0;
  });
  for (const Kernel& kernel : kernels()) {
    if (!kernel.parallel) continue;
    add_row("threads/" + kernel.name,
            [=](auto& shown) { return on_many_threads(kernel.full, ratios, shown); });
  }
  add_row("threads/all", [](auto& shown) {
    shown["geometric_mean"] = ratios.geometric_mean();
    shown["most"] = ratios.most();
    return 0.0;
  });
  return true;
}();

}  // namespace
}  // namespace loopcast::bench
