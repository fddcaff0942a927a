// Sampled runs against exact ones.
#include <cmath>

#include "tests/support/catch.hpp"
#include "tests/support/predict.hpp"

namespace loopcast {
namespace {

Result sampled(Point point) {
  point.settings.fidelity = Fidelity::Sampled;
  return simulate(point);
}

void check_against_exact(const Point& point, double tolerance) {
  const Result exact = simulate(point);
  const Result estimate = sampled(point);
  const auto near = [&](auto value) {
    return Approx(static_cast<double>(value)).epsilon(tolerance);
  };
  CHECK(estimate.fidelity == "sampled");
  CHECK(estimate.noise.has_value());
  CHECK(estimate.time_s == near(exact.time_s));
  CHECK(static_cast<double>(estimate.counts.accesses) == near(exact.counts.accesses));
  for (std::size_t level = 0; level < exact.levels.size(); ++level)
    CHECK(static_cast<double>(estimate.counts.misses[level]) ==
          near(exact.counts.misses[level]).epsilon(2 * tolerance));
}

TEST_CASE("Sampling follows rectangular, triangular and indirect nests", "[sampling]") {
  const std::vector<std::pair<std::string, test::Params>> kernels{
      {"matmul", {{"N", 420}}},
      {"lu", {{"N", 600}}},
      {"column-walk", {{"N", 2000}, {"REPEAT", 2}}},
      {"jacobi", {{"N", 1500}, {"STEPS", 9}}},
      {"stream", {{"N", 4000000}, {"REPEAT", 3}}},
      {"spmv", {{"N", 150000}, {"REPEAT", 2}}}};
  for (const auto& [kernel, params] : kernels) {
    for (const int threads : {1, 3}) {
      CAPTURE(kernel, threads);
      check_against_exact(test::point_of(kernel, "generic", threads, params), 0.05);
    }
  }
}

TEST_CASE("Sampling keeps the homes that first touch gives", "[sampling]") {
  check_against_exact(test::point_of(R"(
    double a[12000000], s;
    void kernel(void) {
      for (int i = 0; i < 12000000; i++) a[i] = 0;
      #pragma omp parallel for reduction(+ : s)
      for (int i = 0; i < 12000000; i++) s += a[i];
    })",
                                     "origin2000", 4),
                      0.03);
}

TEST_CASE("Sampling counts a costly step as often as it comes", "[sampling]") {
  check_against_exact(test::point_of(R"(
    double a[500000];
    void kernel(void) {
      for (int t = 0; t < 53; t++)
        for (int i = 0; i < (t % 5 == 0 ? 500000 : 1000); i++) a[i] = 0;
    })"),
                      0.02);
}

TEST_CASE("A loop that fills an index array is never skipped", "[sampling]") {
  const Result result = sampled(test::point_of(R"(
    int length[2000000]; double a[10];
    void kernel(void) {
      for (int i = 0; i < 2000000; i++) length[i] = i % 7;
      for (int k = 0; k < length[1234567]; k++) a[k] = 0;
    })"));
  CHECK(test::loop_at(result, 5).iterations == 1234567 % 7);
}

TEST_CASE("A terabyte of arrays is predicted from a few windows", "[sampling]") {
  const long elements = 42'000'000'000;
  const Result result =
      sampled(test::point_of("stream", "generic", 1, {{"N", elements}, {"REPEAT", 10}}));
  CHECK(static_cast<double>(result.counts.accesses) == Approx(30.0 * elements));
  CHECK(static_cast<double>(result.counts.misses[1]) == Approx(30.0 * elements / 8).epsilon(0.001));
}

TEST_CASE("A short run stays exact unless asked, and a long one is sampled", "[sampling]") {
  Point point = test::point_of("matmul", "generic", 1, {{"N", 200}});
  const Result exact = simulate(point);
  point.settings.fidelity = Fidelity::Auto;
  CHECK(simulate(point).fidelity == "exact");
  CHECK(simulate(point).counts.misses == exact.counts.misses);
  point = test::point_of("stream-load", "generic", 1, {{"N", 40'000'000'000}, {"REPEAT", 1}});
  point.settings.fidelity = Fidelity::Auto;
  CHECK(simulate(point).fidelity == "sampled");
}

}  // namespace
}  // namespace loopcast
