// One point on several of the host's cores.
#include <filesystem>

#include "common/process.hpp"
#include "sim/output/json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/predict.hpp"

namespace loopcast {
namespace {

std::ptrdiff_t host_threads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// In a process of its own, as every point is: SimGrid's clock never goes back, and its reading
/// sways the last digit.
std::string result_on(const Point& point, int host_cores) {
  const ForkedResult run =
      run_forked([&] { return encode({.result = simulate(point, {.host_cores = host_cores})}); });
  REQUIRE_THAT(run.value, Catch::Matchers::Contains("by_thread"));
  return run.value;
}

TEST_CASE("A result is the same to the last digit on any number of host cores", "[fast]") {
  const std::vector<std::pair<std::string, test::Params>> kernels{
      {"matmul", {{"N", 400}}},
      {"matmul-ijk", {{"N", 256}}},
      {"transpose", {{"N", 1000}, {"REPEAT", 3}}},
      {"spmv", {{"N", 60000}, {"REPEAT", 2}}}};
  for (const auto& [kernel, params] : kernels) {
    for (const char* machine : {"generic", "epyc-7452", "origin2000"}) {
      CAPTURE(kernel, machine);
      const Point point = test::point_of(kernel, machine, 6, params);
      REQUIRE(result_on(point, 3) == result_on(point, 1));
    }
  }
}

TEST_CASE("No host thread is left that a later fork would lose", "[fast]") {
  const std::ptrdiff_t before = host_threads();
  simulate(test::point_of("transpose", "generic", 4, {{"N", 1000}, {"REPEAT", 1}}),
           {.host_cores = 4});
  REQUIRE(host_threads() == before);
}

}  // namespace
}  // namespace loopcast
