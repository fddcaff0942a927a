// Shortcuts that must not change an answer, and estimates that must say what they are.

#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"
#include "tests/support/project.hpp"

namespace loopcast::test {
namespace {

double time_of(const Json& point) { return point.at("time_s"); }

TEST_CASE("Ranks with equal bounds but other index data are simulated apart") {
  const Project project;
  project.write("p.c", R"(#define N 128000
int col[N]; double x[N], y[N];
void init(void) { for (int i = 0; i < N; i++) col[i] = i / 4000 == 9 ? i * 7919L % N : i; }
void work(void) { for (int i = 0; i < N; i++) y[i] += x[col[i]]; }
)");
  const Json points = project.points(
      "p.c --entry work --setup init --machine hdr-cluster --set ranks=32 --set "
      "distribute.y.layout=BLOCK "
      "--set distribute.x.layout=replicated --sweep fidelity=exact,reference");
  CHECK(time_of(points[0]) == Approx(time_of(points[1])));
}

TEST_CASE("Two threads fight over a line as three do") {
  const Project project;
  project.write("p.c", R"(#include <omp.h>
double a[60000]; volatile double part[8];
void f(void) {
#pragma omp parallel for
  for (int i = 0; i < 60000; i++) part[omp_get_thread_num()] += a[i];
}
)");
  const Json points = project.points("p.c --sweep threads=2,3");
  // The threads update one line in turn, so each of the 60,000 updates takes it from another.
  for (const int index : {0, 1})
    CHECK(points.at(index).at("invalidations").get<double>() == Approx(60000).epsilon(0.01));
}

TEST_CASE("Sampling counts every iteration of a rare heavy row") {
  const Project project;
  project.write("p.c", R"(#define N 400000
int length[N]; float x[N][16], y[N][16];
void init(void) { for (int i = 0; i < N; i++) length[i] = i % 100000 == 7777 ? N : 3; }
void work(void) {
  for (int i = 0; i < N; i++)
    for (int k = 0; k < length[i]; k++)
      for (int v = 0; v < 16; v++) y[i][v] += x[(i + k * 37) % N][v];
}
)");
  const Json points =
      project.points("p.c --entry work --setup init --sweep fidelity=exact,sampled");
  CHECK(points[1].at("fidelity") == "sampled");
  CHECK(points[1].at("flops") == 16 * (3 * 399996 + 4 * 400000));
  CHECK(time_of(points[1]) ==
        Approx(time_of(points[0])).epsilon(points[1].at("noise").get<double>()));
}

TEST_CASE("A band's work does not hide under the misses of other rows") {
  const Project project;
  project.write("p.c", R"(#include <math.h>
double u[2048][2048];
void joined(void) {
  for (int i = 0; i < 2048; i++)
    for (int j = 0; j < 2048; j++)
      if (i < W) u[i][j] = exp(u[i][j]) * sin(u[i][j]); else u[i][j] *= 2;
}
void split(void) {
  for (int i = 0; i < W; i++)
    for (int j = 0; j < 2048; j++) u[i][j] = exp(u[i][j]) * sin(u[i][j]);
  for (int i = W; i < 2048; i++)
    for (int j = 0; j < 2048; j++) u[i][j] *= 2;
}
)");
  const auto added_s = [&](const std::string& entry) {
    const Json points = project.points("p.c --set fidelity=exact --sweep W=0,40 --entry " + entry);
    return time_of(points[1]) - time_of(points[0]);
  };
  CHECK(added_s("joined") == Approx(added_s("split")).epsilon(0.2));
}

TEST_CASE("A branch on data in the set-up counts as a guess") {
  const Project project;
  project.write("p.c", R"(double v[1000], s; int col[1000], kept;
void sum(void) { probe: for (int k = 0; k < kept; k++) s += v[col[k]]; }
int main(void) {
  for (int i = 0; i < 1000; i++) { v[i] = i + 1; if (v[i] != 0.0) col[kept++] = i; }
  sum();
  return s < 0;
}
)");
  CHECK(has(notes_of(project.point("p.c --entry sum --set method=read")), "p.c:4"));
}

TEST_CASE("A trace of ranks shows their communication") {
  const Project project;
  project.write("p.c", R"(double a[9000], b[9000];
void f(void) {
  for (int i = 1; i < 8999; i++) b[i] = a[i - 1] + a[i + 1];
  for (int i = 1; i < 8999; i++) a[i] = b[i];
}
)");
  const std::string trace = "r.prv";
  project.must(
      "loopcast run p.c --machine hdr-cluster --set ranks=4 --set distribute.a.layout=BLOCK "
      "--trace " +
      trace);
  double communication_s = 0;
  for (const CsvRow& row : parse_csv(project.must("loopcast trace --format csv " + trace)))
    communication_s += std::stod(row.at("communication_s"));
  CHECK(communication_s > 1e-6);
}

}  // namespace
}  // namespace loopcast::test
