// Loops of the shapes that users write, in exact mode beside Cachegrind, and by default at large
// sizes. The time of each row is that of the whole command.
#include <fmt/core.h>

#include "common/text_file.hpp"
#include "tests/bench/measure.hpp"
#include "tests/support/cachegrind.hpp"
#include "tests/support/paths.hpp"

namespace loopcast::bench {
namespace {

enum class Kind { OnePass, Indirect, Repeating };

struct Shape {
  std::string name;
  test::Params large;  ///< Thousands of times the work of its own sizes.
  Kind kind = Kind::OnePass;
  bool is_set_aside = false;  ///< Nothing was tuned on it.

  std::string file() const { return test::source_dir() / "tests/bench/shapes" / (name + ".c"); }
};

std::vector<Shape> shapes() {
  return {
      {"tiled", {{"N", 20000}}},
      {"contraction", {{"N", 1500}}},
      {"transform", {{"N", 30000}}},
      {"triangle", {{"N", 30000}}},
      {"boundary", {{"N", 3000}}},
      {"filter", {{"N", 100000}}},
      {"layer", {{"C", 2048}, {"N", 500}}},
      {"batch", {{"N", 1000000000}}},
      {"columns", {{"N", 20000}}},
      {"pairs", {{"N", 3000000}}},
      {"cube", {{"N", 2500}}},
      {"distances", {{"N", 400000}}},
      {"cholesky", {{"N", 30000}}},
      {"butterfly", {{"N", 131072}}},
      {"scatter", {}, Kind::Indirect},
      {"red-black", {{"N", 50000}}, Kind::Repeating},
      {"periodic", {{"N", 50000}}, Kind::Repeating},
      {"lattice", {{"N", 30000}}, Kind::Repeating},
      {"registers", {{"N", 20000}}, Kind::OnePass, true},
      {"attention", {{"N", 60000}}, Kind::OnePass, true},
      {"blur", {{"N", 100000}}, Kind::OnePass, true},
      {"elements", {{"N", 30000000}}, Kind::OnePass, true},
      {"band", {{"N", 400000000}}, Kind::OnePass, true},
      {"chain", {{"N", 20000}}, Kind::OnePass, true},
      {"covariance", {{"N", 250000000}}, Kind::OnePass, true},
      {"waves", {{"N", 50000}}, Kind::Repeating, true},
  };
}

double cost_of(const Shape& shape, const std::vector<std::string>& sets) {
  std::vector<std::string> command{test::program_path(), "run", shape.file()};
  for (const std::string& set : sets) command.insert(command.end(), {"--set", set});
  return measure(command, {.time_limit_s = 120}).cpu_s;
}

struct Speedups {
  Figures one_pass, affine, set_aside, repeating;
};

double exactly(const Shape& shape, Speedups& all, benchmark::UserCounters& shown) {
  const double ours_s = cost_of(shape, {"fidelity=exact"});
  const double theirs_s = test::run_cachegrind(test::point_of(read_text_file(shape.file()))).cpu_s;
  const double speedup = theirs_s / ours_s;
  shown["cachegrind_s"] = theirs_s;
  shown["speedup"] = (shape.kind == Kind::Repeating ? all.repeating : all.one_pass).add(speedup);
  if (shape.kind == Kind::OnePass) all.affine.add(speedup);
  if (shape.kind == Kind::OnePass && shape.is_set_aside) all.set_aside.add(speedup);
  return ours_s;
}

/// What Cachegrind needs for 2 x 10^8 accesses.
double allowance_s() {
  static const double seconds = [] {
    const Case product{"matmul", {{"N", 500}}};
    return test::run_cachegrind(product.point()).cpu_s * 2e8 /
           simulate_apart(product, Fidelity::Exact).accesses;
  }();
  return seconds;
}

double by_default(const Shape& shape, Figures& ratios, benchmark::UserCounters& shown) {
  double most_s = 0;
  for (const bool is_large : {false, true}) {
    for (const int threads : {1, 64}) {
      std::vector<std::string> sets{fmt::format("threads={}", threads),
                                    "machine.memory.size=unlimited"};
      for (const auto& [name, value] : is_large ? shape.large : test::Params{})
        sets.push_back(fmt::format("{}={}", name, value));
      const double cost_s = cost_of(shape, sets);
      shown[fmt::format("{}_{}", is_large ? "large" : "small", threads)] = cost_s / allowance_s();
      most_s = std::max(most_s, cost_s);
    }
  }
  ratios.add(most_s / allowance_s());
  return most_s;
}

[[maybe_unused]] const bool registered = [] {
  static Speedups speedups;
  static Figures tuned, set_aside;
  for (const Shape& shape : shapes())
    add_row("shapes/" + shape.name, [=](auto& shown) { return exactly(shape, speedups, shown); });
  add_row("shapes/all", [](auto& shown) {
    shown["one_pass"] = speedups.one_pass.geometric_mean();
    shown["least_affine"] = speedups.affine.least();
    shown["set_aside"] = speedups.set_aside.geometric_mean();
    shown["least_set_aside"] = speedups.set_aside.least();
    shown["repeating"] = speedups.repeating.geometric_mean();
    return 0.0;
  });
  for (const Shape& shape : shapes()) {
    if (shape.kind == Kind::Indirect) continue;
    add_row("default/" + shape.name, [=](auto& shown) {
      return by_default(shape, shape.is_set_aside ? set_aside : tuned, shown);
    });
  }
  add_row("default/all", [](auto& shown) {
    shown["allowance_s"] = allowance_s();
    shown["most"] = tuned.most();
    shown["most_set_aside"] = set_aside.most();
    return 0.0;
  });
  return true;
}();

}  // namespace
}  // namespace loopcast::bench
