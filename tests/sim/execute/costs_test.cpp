// What an executed program's work, branches and accesses are found to cost.
#include <fmt/core.h>

#include <algorithm>

#include "platforms/machine_file.hpp"
#include "tests/support/cachegrind.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/project.hpp"

using namespace loopcast::test;

namespace {

constexpr double generic_hz = 3e9;

const char* const axpy_source = R"(#include <stdlib.h>
double x[1024];
__attribute__((noinline)) void axpy(double* restrict y) {
  for (int i = 0; i < 1024; i++) y[i] += 3 * x[i];
}
int main(void) {
  double* y = calloc(1024, sizeof(double));
  for (int r = 0; r < 1000; r++) axpy(y);
  return y[5] != 0;
})";

}  // namespace

TEST_CASE("A C++ entry is found whatever its symbol ends in", "[execute]") {
  const Project project;  // The symbol is _Z4CopyPdS_, which ends as Fortran's do.
  project.write("p.cpp", R"(double a[100], b[100];
void Copy(double* to, double* from) { for (int i = 0; i < 100; i++) to[i] = from[i] + 1; }
int main() { Copy(a, b); })");
  CHECK(project.point("p.cpp --entry Copy")["flops"] == 100);
}

TEST_CASE("Iterations, accesses and operations are counted exactly, by loop and array",
          "[execute]") {
  const Json point = Project().execute(axpy_source, "--entry axpy");
  const Json loop = row_with(point["by_loop"], "label", "axpy:4");
  CHECK(point["fidelity"] == "exact");
  CHECK(loop["executions"] == 1000);
  CHECK(loop["iterations"] == 1024000);
  CHECK(point["flops"] == 2 * 1024000);
  CHECK(row_with(loop["by_array"], "name", "x")["accesses"] == 1024000);
  CHECK(row_with(loop["by_array"], "name", "p.c:7")["accesses"] == 2 * 1024000);
  CHECK(row_with(point["by_routine"], "name", "axpy")["time_s"].get<double>() ==
        Approx(point["time_s"].get<double>()));
}

TEST_CASE("Code has the simulated machine's vectors, whatever the host's", "[execute]") {
  const Project project;
  const auto lanes = [&](const std::string& flags) {
    return row_with(project.execute(axpy_source, flags)["by_loop"], "line", 4)["vector_lanes"];
  };
  CHECK(lanes("--machine origin2000") == 1);
  CHECK(lanes("") == 2);
  CHECK(lanes("--set 'cflags=-O3 -march=native'") == 4);
  CHECK(lanes("--machine a64fx") == 8);
}

TEST_CASE("A branch on random data is mispredicted half the time, and on sorted data never",
          "[execute]") {
  const std::string code = R"(#include <stdlib.h>
char data[4096 * 100]; volatile int taken;
__attribute__((noinline)) void scan(void) {
  for (int i = 0; i < sizeof data; i++) if (data[i]) taken = i;
}
int main(int argc, char** argv) {
  for (int i = 0; i < sizeof data; i++) data[i] = argc > 1 ? i > sizeof data / 2 : rand() >> 9 & 1;
  scan();
})";
  const Project project;
  const double each_s = 409600 * 15 / generic_hz;
  CHECK(time_in(project.execute(code, "--entry scan"), "branches") ==
        Approx(each_s / 2).epsilon(0.05));
  CHECK(time_in(project.execute(code, "--entry scan -- sorted"), "branches") < each_s / 1000);
}

TEST_CASE("A stream stays one when a fight over a line cuts its loop into short turns",
          "[execute]") {
  const std::string code = R"(double u[4000][501], v[4000][501];
int main(void) {
#pragma omp parallel for schedule(static, 16)
  for (int i = 0; i < 4000; i++)
    for (int j = 0; j < 500; j++) u[i][j] = v[i][j] + v[i][j + 1];
  return u[1][1];
})";
  const auto waited_s = [&](const std::string& threads) {
    return time_in(Project().execute(code, "--set fidelity=exact --set threads=" + threads),
                   "memory latency");
  };
  // Each line of both arrays misses once, for 80 ns, and a stream keeps 8 misses under way.
  const double alone_s = waited_s("1");
  CHECK(alone_s == Approx(2 * 4000 * 501 * 8 / 64.0 * 80e-9 / 8).epsilon(0.05));
  CHECK(4 * waited_s("4") == Approx(alone_s).epsilon(0.02));
}

TEST_CASE("A chain of pointers waits for each miss, and a gather overlaps them", "[execute]") {
  const std::string code = R"(#include <stdlib.h>
enum { N = 1 << 18 };
struct cell { struct cell* next; long value, spare[6]; } cells[N];
int order[N]; long sum;
__attribute__((noinline)) void chase(void) { for (struct cell* c = &cells[order[0]]; c; c = c->next) sum += c->value; }
__attribute__((noinline)) void gather(void) { for (int i = 0; i < N; i++) sum += cells[order[i]].value; }
int main(void) {
  for (int i = 0; i < N; i++) { int j = rand() % (i + 1); order[i] = order[j]; order[j] = i; }
  for (int i = 0; i + 1 < N; i++) cells[order[i]].next = &cells[order[i + 1]];
  chase(); gather();
})";
  const Json loops = Project().execute(code, "--set fidelity=exact")["by_loop"];
  const double chase_s = row_with(loops, "function", "chase")["time_s"];
  CHECK(chase_s == Approx((1 << 18) * 80e-9).epsilon(0.1));
  CHECK(row_with(loops, "function", "gather")["time_s"].get<double>() ==
        Approx(chase_s / 8).epsilon(0.3));
}

TEST_CASE("Misses are within 3% of Cachegrind's on the same compiler's build",
          "[execute][cachegrind]") {
  const Project project;
  project.must("clang-22 -O2 -o native " + project.take("patterns.c"));
  for (const int pattern : {0, 1, 2, 3, 4}) {
    CAPTURE(pattern);
    const Json point = project.point(fmt::format("patterns.c --set fidelity=exact -- {}", pattern));
    const Cachegrind found = run_cachegrind({project.path() / "native", std::to_string(pattern)},
                                            loopcast::load_machine("generic"));
    CHECK(point["L1_misses"].get<double>() == Approx(found.first_misses).epsilon(0.03));
    CHECK(point["L2_misses"].get<double>() == Approx(found.last_misses).epsilon(0.03));
  }
}

TEST_CASE("Reading and executing a kernel count the same misses", "[execute]") {
  for (const char* kernel :
       {"spmv --set N=20000", "transpose", "jacobi", "matmul --set N=200", "histogram"}) {
    CAPTURE(kernel);
    const Json points =
        Project().points(std::string(kernel) + " --set fidelity=exact --sweep method=read,execute");
    CHECK(points[1]["method"] == "execute");
    for (const char* key : {"L1_misses", "L2_misses", "flops"})
      CHECK(points[1][key].get<double>() == Approx(points[0][key].get<double>()).epsilon(0.03));
  }
  // Its local arrays share the stack when it is executed, so only a global is compared.
  const Json bt = Project().points("bt --set fidelity=exact --sweep method=read,execute");
  CHECK(row_with(bt[1]["by_array"], "name", "u")["L2_misses"] ==
        row_with(bt[0]["by_array"], "name", "u")["L2_misses"]);
}

TEST_CASE("Sampling counts all work, sees a loop that runs last, and bounds its error",
          "[execute][sampling]") {
  const std::string code = R"(#include <stdlib.h>
double a[1 << 20], b[1 << 20];
int main(int argc, char** argv) {
  for (int r = 0; r < 300; r++)
    for (int i = 1; i < 1 << 20; i++) b[i] = a[i] + b[i] * argc;
  unsigned at = 1;
  for (int i = 0; i < 3000000; i++) a[(at = at * 1664525 + 1013904223) >> 12] += 1;
})";
  const Project project;
  const Json exact = project.execute(code, "--set fidelity=exact"),
             sampled = project.execute(code, "--set fidelity=sampled");
  CHECK(sampled["fidelity"] == "sampled");
  CHECK(exact["fidelity"] == "exact");
  CHECK_FALSE(exact.contains("noise"));
  CHECK(sampled["accesses"] == exact["accesses"]);
  CHECK(sampled["noise"] < 0.05);
  CHECK(sampled["time_s"].get<double>() ==
        Approx(exact["time_s"].get<double>()).epsilon(sampled["noise"].get<double>()));
  CHECK(row_with(sampled["by_loop"], "line", 7)["L2_misses"].get<double>() ==
        Approx(row_with(exact["by_loop"], "line", 7)["L2_misses"].get<double>()).epsilon(0.03));
}

TEST_CASE("Windows see threads fight over a line", "[execute][sampling]") {
  const std::string code = R"(#include <omp.h>
volatile long counts[4];
int main(void) {
#pragma omp parallel
  for (int i = 0, me = omp_get_thread_num(); i < 400000; i++) counts[me]++;
})";
  const Project project;
  const Json sampled = project.execute(code, "--set threads=4 --set fidelity=sampled");
  CHECK(sampled["fidelity"] == "sampled");
  CHECK(
      sampled["time_s"].get<double>() ==
      Approx(project.execute(code, "--set threads=4 --set fidelity=exact")["time_s"].get<double>())
          .epsilon(0.05));
}

TEST_CASE("A fresh page costs the machine's fault, once", "[execute]") {
  const Json point = Project().execute(
      "char a[1000 << 12]; int main(int argc, char** argv) { for (int i = 0; i < 2 * sizeof a; i "
      "+= 512) a[i % sizeof a] += argc; }",
      "--set machine.memory.page_fault=2us");
  CHECK(time_in(point, "page faults") == Approx(1000 * 2e-6).epsilon(0.01));
}

TEST_CASE("Pages lie where they are first touched, in or out of a window", "[execute]") {
  const std::string code = R"(#include <stdlib.h>
int main(int argc, char** argv) {
  enum { N = 1 << 24 };
  double* a = malloc(N * sizeof(double));
#pragma omp parallel for if (argc > 1)
  for (int i = 0; i < N; i++) a[i] = i;
  for (int r = 0; r < 10; r++)
#pragma omp parallel for
    for (int i = 0; i < N; i++) a[i] += r;
  return a[argc] < 0;
})";
  const auto remote_share = [&](const std::string& arguments) {
    const Json loop = row_with(
        Project().execute(code, "--machine xeon-6148 --set threads=all --set fidelity=sampled" +
                                    arguments)["by_loop"],
        "line", 9);
    return loop["remote_bytes"].get<double>() / loop["memory_bytes"].get<double>();
  };
  CHECK(remote_share("") == Approx(0.5).epsilon(0.1));
  CHECK(remote_share(" -- parallel") < 0.02);
}

TEST_CASE(
    "Threads wait for a contended line that they update, but not for one that they only store to",
    "[execute]") {
  const std::string code = R"(#include <omp.h>
_Alignas(64) volatile long slots[8];
int main(int argc, char** argv) {
#pragma omp parallel
  {
    volatile long* own = slots + omp_get_thread_num();
    if (argc > 1) for (long i = 0; i < 20000; i++) *own += i;
    else for (long i = 0; i < 20000; i++) *own = i;
  }
})";
  const Project project;
  const auto each_s = [&](const std::string& arguments) {
    const Json point = project.execute(code, "--set threads=2 --set fidelity=exact " + arguments);
    REQUIRE(point["false_sharing"] > 1000);
    return time_in(point, "coherence") / point["false_sharing"].get<double>();
  };
  CHECK(each_s("") < each_s("-- update") / 4);
}

TEST_CASE("A prefetcher hides leaps of a constant length, and no others", "[execute]") {
  const std::string code = R"(#include <math.h>
enum { N = 1 << 14 };
volatile double data[N][72];
__attribute__((noinline)) double visit(volatile double* at) {
  double x = *at;
#pragma clang loop unroll(full)
  for (int i = 0; i < 70; i++) x = x * 0.5 + 1;
  return x;
}
int main(int argc, char** argv) {
  double sum = 0;
  for (unsigned i = 0; i < N; i++) sum += visit(data[argc > 1 ? i * (i + 1) / 2 % N : i]);
  return sum < 0;
})";
  const Project project;
  const auto waiting_s = [&](const std::string& flags) {
    return project.execute(code, "--set machine.memory.latency=2us " + flags)["time_s"]
        .get<double>();
  };
  const std::string leaps = "--set machine.core.prefetch_leaps=3 ";
  CHECK(waiting_s(leaps) < waiting_s("") / 2);
  CHECK(waiting_s(leaps + "-- shuffled") == Approx(waiting_s("-- shuffled")).epsilon(0.01));
}

TEST_CASE("Other tenants slow what is bound by throughput, and not a chain", "[execute]") {
  const Project project;
  const auto slowdown = [&](const std::string& code, const std::string& entry) {
    const auto time_s = [&](const char* share) {
      return project
          .execute(code,
                   "--entry " + entry + " --set machine.variation.core_share=" + share)["time_s"]
          .get<double>();
    };
    return time_s("0.5") / time_s("1");
  };
  CHECK(slowdown(axpy_source, "axpy") == Approx(2).epsilon(0.05));
  CHECK(slowdown(R"(volatile double seed = 1;
__attribute__((noinline)) void chain(void) {
  double x = seed;
  for (int i = 0; i < 100000; i++) x = x * x + 1e-9;
  seed = x;
}
int main(void) { chain(); })",
                 "chain") == Approx(1).epsilon(0.01));
}
