// Searches that are stopped, by their time budget or by Ctrl-C.
#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/project.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;

namespace {

/// Under any schedule but the one that it has, it never ends.
constexpr const char* stubborn = R"(#include <omp.h>
#include <stdio.h>
double a[512][512];
int main(void) {
  int moved = 0;
#pragma omp parallel for reduction(+ : moved)
  for (int i = 0; i < 512; i++) {
    moved += omp_get_num_threads() > 1 && omp_get_thread_num() != i / 128;
    for (int r = 0; r < 20; r++)
      for (int j = 0; j < i; j++) a[i][j] += r;
  }
  for (volatile int stay = moved; stay;) a[0][0] += 1;
})";

const std::string on_four = " p.c --set method=execute --set threads=4 ";

}  // namespace

TEST_CASE("At the end of its budget, advise names what it suspects", "[advise][execute]") {
  const Project project;
  project.write("p.c", stubborn);
  const ProcessResult run = project.command("loopcast advise" + on_four + "--time-budget 1s");
  CHECK(run.ending.ok());
  CHECK_THAT(run.out, Contains("Suspected, and not simulated") && Contains("imbalance"));
  CHECK_THAT(run.err, Contains("the time budget ended"));
}

TEST_CASE("Ctrl-C ends a search with what it has", "[advise][execute]") {
  const Project project;
  project.write("p.c", stubborn);
  project.must("loopcast run" + on_four);  // The build is then kept.
  const auto [command, shown] = GENERATE(table<std::string, std::string>({
      {"advise" + on_four, "imbalance"},
      {"tune" + on_four + "--sweep schedule=static,dynamic,guided", "tried 1 of 3 points"},
  }));
  const ProcessResult run =
      project.command("timeout --preserve-status --signal INT --foreground 4 loopcast " + command);
  CHECK(run.ending.status == 130);
  CHECK_THAT(run.out, Contains(shown));
  CHECK_THAT(run.err, Contains("the search was interrupted"));
}

TEST_CASE("However short the budget, tune has its first point and a report its run", "[tune]") {
  const Project project;
  CHECK_THAT(project.must("loopcast tune matmul --set N=64 --sweep threads=1..8 --time-budget 1us"),
             Contains("tried 1 of 8 points"));
  project.must("loopcast run triangular --set threads=4 --report r.html --time-budget 1us");
  CHECK_THAT(read_text_file(project.path() / "r.html"), Contains("the time budget ended"));
}

TEST_CASE("A time budget must be a time, and have a search to bound", "[cli]") {
  const Project project;
  const auto [line, message] = GENERATE(table<std::string, std::string>({
      {"advise matmul --time-budget 0", "above zero"},
      {"tune matmul --time-budget soon", "--time-budget soon"},
      {"run matmul --time-budget 5s", "time_limit"},
  }));
  const ProcessResult run = project.command("loopcast " + line);
  CHECK(run.ending.status == 2);
  CHECK_THAT(run.err, Contains(message));
}
