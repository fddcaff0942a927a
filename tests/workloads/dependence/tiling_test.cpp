// Nests that tile only once their scalars are carried in memory, or their last statements sink.
#include "workloads/transform/tiling.hpp"

#include <fmt/core.h>

#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/code.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"
#include "tests/workloads/dependence/brute_force.hpp"
#include "workloads/ir/build.hpp"

namespace loopcast {
namespace {

using transform::TileableNest;

/// The first nest of `body`, after checking that tiling all of them changes no result.
TileableNest checked_nest(const std::string& body) {
  CAPTURE(body);
  const Workload workload = test::workload_from_code(
      "long A[16][16], B[16][16], C[16][16], x[16], kept;\n"
      "static void f(int n) { int i, j, k; long w;\n" +
      body + "}\nvoid all(void) { f(7); f(1); f(0); }\n");
  const test::Memory expected = test::try_out(workload.program, workload.program.entry, 0).globals;
  const std::vector<TileableNest> nests = transform::find_tileable_nests(workload);
  for (const int size : {0, 1, 2, 3}) {
    ir::Program program = workload.program;
    for (const TileableNest& nest : nests)
      transform::tile_nest(program, nest, ir::make_integer(size));
    CAPTURE(size);
    REQUIRE((test::try_out(program, program.entry, 0).globals == expected));
  }
  return nests.empty() ? TileableNest{} : nests[0];
}

TEST_CASE("A sum around the innermost loop is carried from tile to tile", "[tiling]") {
  const TileableNest product = checked_nest(R"(
    for (i = 0; i < n; i++)
      for (j = n - 1; j >= 0; j -= 2) {
        long sum = 0, scale = x[i];
        for (k = 0; k < n; k++) sum = 3 * sum + scale * A[i][k] * B[k][j];
        C[i][j] = 2 * sum + 5 * C[i][j];
      })");
  CHECK(product.loops.size() == 3);
  CHECK(product.form.carried.size() == 2);
  CHECK_FALSE(product.form.sinks);

  const auto rows = [](const std::string& start, const std::string& limit, const std::string& end) {
    return checked_nest(fmt::format("w = 1; for (i = 0; i < n; i++) {{ {} for (j = 0; j < {}; j++) "
                                    "w = 3 * w + A[j][i]; x[i] = w; }} {}",
                                    start, limit, end))
        .loops.size();
  };
  CHECK(rows("w = 0;", "n", "") == 2);
  CHECK(rows("if (i % 2) w = 0;", "n", "") == 0);  // It runs on from row to row.
  CHECK(rows("w = 0;", "n", "kept = w;") == 0);
  CHECK(rows("w = 0;", "3", "") == 0);  // Too short to gain.
}

TEST_CASE("Statements that later iterations need sink into the tiles", "[tiling]") {
  const TileableNest cholesky = checked_nest(R"(
    for (i = 0; i < n; i++) {
      for (j = 0; j < i; j++) {
        for (k = 0; k < j; k++) A[i][j] -= A[i][k] * A[j][k];
        A[i][j] = 3 * A[i][j] + A[j][j];
      }
      for (k = 0; k < i; k++) A[i][i] -= A[i][k] * A[i][k];
      A[i][i] = 5 * A[i][i] + 1;
    })");
  CHECK(cholesky.loops.size() == 3);
  CHECK(cholesky.form.sinks);

  const TileableNest forward = checked_nest(R"(
    for (i = 0; i < n; i++) {
      w = B[0][i];
      for (j = 0; j < i; j++) w -= A[i][j] * x[j];
      x[i] = 3 * w;
    })");
  CHECK(forward.form.sinks);
  CHECK(forward.form.carried.size() == 1);

  // Each row starts with the element that the row before it has just finished.
  CHECK(checked_nest(R"(
    for (i = n - 1; i >= 0; i--) {
      w = B[0][i];
      for (j = i + 1; j < n; j++) w -= A[i][j] * x[j];
      x[i] = 3 * w;
    })")
            .loops.empty());
}

TEST_CASE("Random solver-like nests give the untiled result", "[tiling][property]") {
  std::mt19937 random(1);
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  int carrying = 0;
  int sinking = 0;
  for (int round = 0; round < 60; ++round) {
    std::string body = "for (i = 0; i < n; i++) { for (j = ";
    for (const std::vector<std::string>& choices : std::vector<std::vector<std::string>>{
             {"0; j < i", "0; j <= i", "0; j < n", "i; j < n", "2; j < n - i"},
             {"; j++) { w = A[i][j]; for (k = "},
             {"0; k < j", "0; k < j", "0; k < i", "0; k < n - j", "j; k < i", "1; k < 2 * j"},
             {"; k++) w = 3 * w + ", "; k++) A[i][j] = 3 * A[i][j] + "},
             {"A[i][k] * A[j][k]", "A[k][j]", "A[i][k] + x[k]", "B[k][j]", "B[j][k] + x[j]"},
             {"; A[i][j] += w + ", "; B[i][j] = w + ", "; A[i][j] *= 3 + "},
             {"1; }", "A[j][j]; }", "x[j]; }"},
             {" }", " x[i] = A[i][0]; }", " A[i][i] *= 7; }"}})
      body += pick(choices);
    const TileableNest nest = checked_nest(body);
    carrying += nest.form.carried.empty() ? 0 : 1;
    sinking += nest.form.sinks ? 1 : 0;
  }
  CHECK(carrying > 5);
  CHECK(sinking > 5);
}

TEST_CASE("Carried sums give the serial arrays natively, in any kind of region", "[tiling][cli]") {
  const test::TempDir folder;
  const std::string file = folder.write("t.c", R"(double a[40][40], b[40][40], c[40][40];
#define PRODUCT(to, from) for (int i = 0; i < 40; i++) for (int j = 0; j < 40; j++) { \
    double sum = 0; for (int k = 0; k < 40; k++) sum += a[i][k] * from[k][j]; to[i][j] = sum; }
void f(void) {
  #pragma omp parallel for
  PRODUCT(c, b)
  #pragma omp parallel
  {
    #pragma omp for schedule(dynamic)
    PRODUCT(b, c)
  }
})");
  for (const char* backend : {"sim", "native"}) {
    const test::Outcome outcome = test::run_loopcast(
        {"run", file, "--backend", backend, "--set", "tile=7", "--set", "threads=2"});
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.err, Catch::Matchers::Contains("3 loops at f:6") &&
                                Catch::Matchers::Contains("3 loops at f:10"));
  }
}

}  // namespace
}  // namespace loopcast
