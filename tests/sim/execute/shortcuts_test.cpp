// Each shortcut of executed programs, beside the slow way that it stands for.
#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"
#include "tests/support/project.hpp"

using namespace loopcast::test;
using Catch::Matchers::Contains;

namespace {

constexpr const char* mixed = R"(#include <stdio.h>
struct Body { double x[3], v[3]; int kind; } bodies[20000];
double a[300][304], b[300][304], small[5][5];
int main(void) {
  for (int step = 0; step < 3; step++) {
#pragma omp parallel for
    for (int i = 0; i < 300; i++)
      for (int j = 0; j < 300; j++)
        b[i][j] = i == 0 || j == 0 || a[i][j] > 9 ? step : a[i - 1][j] + a[j][i] + 1;
#pragma omp parallel for
    for (int i = 0; i < 20000; i++) {
      bodies[i].kind += i % 7 == 0;
      for (int d = 0; d < 3; d++) bodies[i].x[d] += small[d][bodies[i].kind] * bodies[i].v[d];
    }
    for (int i = 0; i < 300; i++)
      for (int j = 0; j <= i; j++) a[i][j] = b[j][i];
  }
  printf("%g\n", a[7][3] + bodies[5].x[1]);
})";

void check_same_counts(const Json& one, const Json& other) {
  for (const char* count : {"accesses", "L1_misses", "L2_misses", "memory_bytes", "flops"}) {
    CAPTURE(count);
    CHECK(one.at(count) == other.at(count));
  }
}

double time_of(const Json& point) { return point.at("time_s").get<double>(); }

}  // namespace

TEST_CASE("Repeating accesses of an executed program miss as they do one by one", "[execute]") {
  const Project project;
  const std::string flags =
      fmt::format("--machine {} --set fidelity=", GENERATE("generic", "origin2000"));
  check_same_counts(project.execute(mixed, flags + "exact"),
                    project.execute(mixed, flags + "reference"));
}

TEST_CASE("Between windows a program does the same work, and prints the same", "[execute]") {
  const Project project;
  const char* code = R"(#include <stdio.h>
float x[50000], y[50000];
int main(void) {
  for (int r = 0; r < 1500; r++)
    for (int i = 0; i < 50000; i++)
      if ((x[i] += i % 5) > 100) y[i] += x[i] = 1;
  printf("%.1f\n", y[49999] + y[3]);
})";
  const Json exact = project.execute(code, "--set fidelity=exact");
  const Json sampled = project.execute(code, "--set fidelity=sampled");
  CHECK(sampled["fidelity"] == "sampled");
  CHECK(sampled["output"] == exact["output"]);
  CHECK(sampled["accesses"] == exact["accesses"]);
  CHECK(sampled["flops"] == exact["flops"]);
}

TEST_CASE("Threads that run ahead through locks or chunks take the time of those in order",
          "[execute]") {
  const Project project;
  const char* code = R"(double a[1000000], sum;
int main(void) {
  for (int r = 0; r < 2; r++) {
#pragma omp parallel for schedule(KIND, CHUNK)
    for (int i = 0; i < 1000000; i++) {
      a[i] += i;
#if LOCKS
#pragma omp critical
      sum += a[i];
#endif
    }
  }
})";
  const std::string flags =
      GENERATE("-DLOCKS=1 -DKIND=static -DCHUNK=125000", "-DLOCKS=0 -DKIND=dynamic -DCHUNK=8") +
      std::string(" --set threads=8");
  const Json ahead = project.execute(code, flags);
  CHECK(ahead["fidelity"] == "sampled");
  CHECK(time_of(ahead) ==
        Approx(time_of(project.execute(code, flags + " --set fidelity=exact"))).epsilon(0.03));
}

TEST_CASE("Machines that share an execution get the results of their own runs", "[execute]") {
  const Project project;
  project.write("p.c", mixed);
  const auto [key, values] = GENERATE(table<std::string, Words>({
      {"machine.caches.L2.size", {"128KiB", "512KiB", "4MiB"}},
      {"machine.core.clock", {"1GHz", "2GHz", "4GHz"}},
  }));
  const std::string run = "p.c --set method=execute --set fidelity=exact ";
  const Json together = project.points(
      fmt::format("{}--sweep {}={},{},{}", run, key, values[0], values[1], values[2]));
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Json alone = project.point(fmt::format("{}--set {}={}", run, key, values[index]));
    check_same_counts(together[index], alone);
    CHECK(time_of(together[index]) == Approx(time_of(alone)).epsilon(1e-9));
    CHECK(together[index]["output"] == alone["output"]);
  }
  CHECK(time_of(together[0]) > time_of(together[2]));
}

TEST_CASE("A program that works until its clock says stop is run for each machine", "[execute]") {
  const Project project;
  project.write("p.c", R"(#include <omp.h>
double a[1000];
int main(void) {
  for (double end = omp_get_wtime() + 0.002; omp_get_wtime() < end;)
    for (int i = 0; i < 1000; i++) a[i] += i;
})");
  const auto rows =
      parse_csv(project.must("loopcast run p.c --set method=execute --sweep "
                             "machine.core.clock=1GHz,2GHz,4GHz --format csv"));
  CHECK(std::stod(rows.at(2).at("accesses")) / std::stod(rows.at(0).at("accesses")) ==
        Approx(4).epsilon(0.05));
}

TEST_CASE("A program that would take longer to read than to run is executed", "[execute]") {
  const Project project;
  project.write("p.c", R"(#include <stdio.h>
int main(void) {
  long steps = 0;
  for (long n = 1; n < 400000; n++)
    for (long v = n; v != 1; steps++) v = v % 2 ? 3 * v + 1 : v / 2;
  printf("%ld\n", steps);
})");
  const Json point = project.point("p.c");
  CHECK(point["method"] == "execute");
  CHECK_THAT(notes_of(point), Contains("reading it would take longer"));
}
