// OpenMP in executed programs: what the constructs mean, and what they cost.
#include "tests/support/catch.hpp"
#include "tests/support/project.hpp"
#include "tests/support/sanitizer.hpp"

using namespace loopcast::test;
using Catch::Matchers::Contains;

namespace {

/// Iteration i of `uneven` does i units of work.
const char* const triangle = R"(double out[256 * 16];
int main(int argc, char** argv) {
  for (int step = 0; step < 30; step++) {
#pragma omp parallel for
    for (int i = 0; i < 256; i++) {
      double x = argc + step;
      for (int k = 0; k < 20 * i; k++) x = x * 0.5 + 1;
      out[i * 16] = x;
    }
#pragma omp parallel for
    for (int i = 0; i < 8; i++) out[i * 16 + 8] += step;
  }
})";

std::string choice_for(const Json& point, const std::string& loop) {
  std::string last;
  for (const Json& decision : point["decisions"])
    last = decision["loop"] == loop ? decision["choice"].get<std::string>() : last;
  return last;
}

}  // namespace

TEST_CASE("Every construct keeps its promises, for any team and schedule", "[execute][openmp]") {
  const Project project;
  project.take("constructs.c");
  project.must("loopcast-cc -O2 -fopenmp constructs.c -o native");
  CHECK(project.must("env OMP_NUM_THREADS=2 ./native") == "all is well\n");
  for (const char* flags :
       {"--sweep threads=1,2,5,40 --sweep cflags=-O0,-O3",
        "--set threads=3 --sweep schedule=dynamic,guided,static --sweep chunk=1,11",
        "--set threads=4 --sweep schedule=factoring,trapezoid"}) {
    for (const Json& point :
         project.points(std::string("constructs.c --machine xeon-6148 ") + flags))
      CHECK(point["output"] == "all is well\n");
  }
}

TEST_CASE("A triangle under a static schedule takes as long as its last block",
          "[execute][openmp]") {
  const Project project;
  const double serial_s = project.execute(triangle)["time_s"];
  // The last quarter of the iterations holds 7/16 of the work.
  const Json blocks = project.execute(triangle, "--set threads=4");
  CHECK(blocks["time_s"].get<double>() == Approx(serial_s * 7 / 16).epsilon(0.03));
  CHECK(row_with(blocks["by_loop"], "line", 5)["iterations"] == 30 * 256);
  CHECK(row_with(blocks["by_loop"], "line", 5)["executions"] == 30);
  CHECK(blocks["by_thread"][3]["useful_s"].get<double>() ==
        Approx(14304.0 / 2016 * blocks["by_thread"][0]["useful_s"].get<double>()).epsilon(0.08));
  for (const char* setting : {"schedule=dynamic", "loops.main:5.schedule=static,1",
                              "loops.p.c:5.chunk=1", "loops.5.schedule=factoring"})
    CHECK(project.execute(triangle, std::string("--set threads=4 --set ") + setting)["time_s"]
              .get<double>() == Approx(serial_s / 4).epsilon(0.05));
  CHECK(project.execute(triangle, "--set threads=4 --set loops.5.threads=1")["time_s"]
            .get<double>() == Approx(serial_s).epsilon(0.02));
}

TEST_CASE("Serialization and learned teams leave the tiny loop to one thread",
          "[execute][policies]") {
  const Project project;
  for (const char* mode : {"profile", "dynamic",
                           "dynamic --set base_machine=generic --set machine.core.clock=0.3GHz"}) {
    const Json point =
        project.execute(triangle, std::string("--set threads=8 --set serialize=") + mode);
    CHECK(choice_for(point, "main:5") == "parallel");
    CHECK(choice_for(point, "main:11") == "serial");
  }
  CHECK_THAT(
      choice_for(project.execute(triangle, "--set threads=8 --set serialize=guarded"), "main:3"),
      Contains("serial in each step"));
  const Json learned = project.execute(triangle, "--set threads=learned --set machine.cores=4");
  CHECK(choice_for(learned, "main:5") == "4");
  CHECK(choice_for(learned, "main:11") == "1");
}

TEST_CASE("Independent tasks spread over the team, and a chain of them does not",
          "[execute][openmp]") {
  const std::string code = R"(double out[64 * 8];
int main(int argc, char** argv) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 64; i++) {
#pragma omp task depend(inout : out[argc > 1 ? 0 : i * 8])
    for (int k = 0; k < 100000; k++) out[i * 8] = out[i * 8] * 0.5 + 1;
  }
})";
  const Project project;
  const double serial_s = project.execute(code)["time_s"];
  CHECK(project.execute(code, "--set threads=8")["time_s"].get<double>() ==
        Approx(serial_s / 8).epsilon(0.05));
  CHECK(project.execute(code, "--set threads=8 -- chained")["time_s"].get<double>() ==
        Approx(serial_s).epsilon(0.05));
}

TEST_CASE("Work in a critical section, or awaited by spinning, does not overlap",
          "[execute][openmp]") {
  const std::string code = R"(#include <omp.h>
double x; volatile int turn; long tries[64];
__attribute__((noinline)) void work(void) { for (int k = 0; k < 500000; k++) x = x * 0.5 + 1; }
int main(int argc, char** argv) {
#pragma omp parallel
  if (argc > 1) {
    if (argc > 2) for (tries[omp_get_thread_num() * 8] = 0; turn != omp_get_thread_num();) tries[omp_get_thread_num() * 8]++;
    while (turn != omp_get_thread_num()) {}
    work();
    turn++;
  } else {
#pragma omp critical
    work();
  }
})";
  const Project project;
  const double one_s = project.execute(code)["time_s"];
  for (const char* flags : {"--set threads=6", "--set threads=6 -- spin"}) {
    const Json point = project.execute(code, flags);
    CHECK(point["time_s"].get<double>() == Approx(6 * one_s).epsilon(0.02));
    CHECK(time_in(point, "locks") == Approx(2.5 * one_s).epsilon(0.02));
  }
  CHECK(project.execute(code, "--set threads=6 -- spin counting")["time_s"].get<double>() ==
        Approx(6 * one_s).epsilon(0.08));
}

TEST_CASE("A target region runs on the cores, with a note", "[execute][openmp]") {
  const Json point = Project().execute(R"(int a[100];
int main(void) {
#pragma omp target teams distribute parallel for map(tofrom : a)
  for (int i = 0; i < 100; i++) a[i] = i;
  return a[99] != 99;
})",
                                       "--set threads=2");
  CHECK_THAT(notes_of(point), Contains("`target` regions ran on the machine's own cores"));
}

TEST_CASE("A program that links loopcast::policy tunes itself by simulated time",
          "[execute][policies]") {
  if (skips_if_sanitized("the library is sanitized here, and an executed program cannot be"))
    return;
  const Project project;
  const std::string source = source_dir() / "examples/self-tuning/transpose.c";
  const Json first = project.point(source + " --set threads=4");
  CHECK(first["method"] == "execute");
  CHECK(first["output"] == project.point(source + " --set threads=4")["output"]);
  CHECK(first["output"] !=
        project.point(source + " --set threads=4 --machine origin2000")["output"]);
}
