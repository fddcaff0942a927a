// Native runs of a user's own sources.
#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/project.hpp"

namespace loopcast::test {
namespace {

using Catch::Contains;

/// It prints the thread of each iteration, and what `lastprivate` and a reduction give.
constexpr const char* owners_source = R"(#include <omp.h>
#include <cstdio>
int main() {
  char owners[13] = {};
  long sum = 0;
  int last = 0;
  for (int step = 0; step < STEPS; step++) {
#pragma omp parallel for reduction(+ : sum) lastprivate(last) SCHEDULE
    for (int i = 0; i < 12; i++) owners[last = i] = '0' + omp_get_thread_num(), sum += i;
  }
  printf("%s %ld %d", owners, sum / STEPS, last);
})";

TEST_CASE("Settings choose the schedules and teams of a native program", "[native][execute]") {
  const Project project;
  project.write("p.cpp", owners_source);
  const std::string input =
      fmt::format("p.cpp -DSTEPS=3 --backend native --set threads=2 '-DSCHEDULE={}' ",
                  GENERATE("", "schedule(dynamic)"));
  const auto output = [&](const std::string& flags) {
    return project.point(input + flags).at("output").get<std::string>();
  };
  CHECK(output("--set schedule=static,2") == "001100110011 66 11");
  CHECK(output("--set loops.9.threads=1") == "000000000000 66 11");
  for (const char* schedule : {"guided", "trapezoid", "auto"})
    CHECK_THAT(output(fmt::format("--set schedule={}", schedule)), Catch::EndsWith(" 66 11"));
}

TEST_CASE("A policy serializes a tiny region of a program from the wrappers", "[native][execute]") {
  const Project project;
  project.write("p.cpp", owners_source);
  project.must("loopcast-c++ -O2 -fopenmp -DSTEPS=2000 -DSCHEDULE= p.cpp -o p");
  const Json point = project.point("./p --backend native --set threads=2 --set serialize=dynamic");
  CHECK_THAT(point.at("output").get<std::string>(), Catch::EndsWith(" 66 11"));
  CHECK(point.at("decisions").at(0).at("policy") == "serialize=dynamic");
  CHECK(point.at("decisions").at(0).at("elapsed_s") > 0);
}

TEST_CASE("Fortran's loops are steered too", "[native][execute]") {
  const Project project;
  project.write("p.f90", R"(use omp_lib
integer :: owners(8), i
!$omp parallel do
do i = 1, 8
  owners(i) = omp_get_thread_num()
end do
print '(8i1)', owners
end
)");
  CHECK(project.point("p.f90 --backend native --set threads=2 --set schedule=static,1")
            .at("output") == "01010101\n");
}

TEST_CASE("CXX names the compiler of a native run, which gets the parameters",
          "[native][execute]") {
  const Project project;
  project.write("size.h", "#define SIZE 1\n");
  project.write("p.cpp", R"(#include <cstdio>
#include "size.h"
int main() {
#ifdef __clang__
  printf("clang ");
#endif
  printf("%d", SIZE);
})");
  const std::string command = "loopcast run p.cpp --backend native --set SIZE=7 --format json";
  CHECK_THAT(project.must("env -u CXX " + command), Contains(R"("output": "clang 7")"));
  CHECK_THAT(project.must("env CXX=g++ " + command), Contains(R"("output": "7")"));
  CHECK_THAT(project.command("env CXX=none " + command).err, Contains("no compiler 'none'"));
}

TEST_CASE("A native run shows the program's output, keeps its files, and claims no more",
          "[native][execute]") {
  const Project project;
  project.write("p.cpp", R"(#include <cstdio>
int main() { fputs("saved", fopen("out.txt", "w")); puts("printed"); })");
  const std::string command = "loopcast run p.cpp --backend native --set threads=2 ";
  const ProcessResult shown = project.command(command + "--show-output --keep-files kept");
  CHECK_THAT(shown.err, Contains("printed"));
  CHECK_THAT(shown.out, !Contains("Efficiency"));
  CHECK(project.must("cat kept/out.txt") == "saved");
  CHECK(
      project.point("p.cpp --backend native --set threads=2").at("parallel_efficiency").is_null());
  for (const char* flag : {"--trace p.prv", "--by thread"})
    CHECK_THAT(project.command(command + flag).err, Contains("times only the whole"));
}

TEST_CASE("A native run finds its first blocks as clean as they are without loopcast",
          "[native][execute]") {
  const Project project;
  project.write("p.c", R"(#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int dirty = 0;
  for (int bytes = 16; bytes < 2000; bytes += 16) {
    volatile char* block = malloc(bytes);
    for (int at = 0; at < bytes; at++) dirty += block[at] != 0;
  }
  printf("%d", dirty);
})");
  project.must("loopcast-cc -O0 p.c -o p");
  // The links of a free block or two may be left.
  CHECK(std::stoi(project.point("./p --backend native").at("output").get<std::string>()) < 64);
}

TEST_CASE("Flags that could not reach the native run are refused", "[native][execute]") {
  const Project project;
  project.write("p.c", "int main(void) {}");
  project.must("loopcast-cc -O2 p.c -o p");
  CHECK_THAT(project.command("loopcast validate ./p --machine generic --set cflags=-O0").err,
             Contains("keeps the flags of the program's own build"));
}

TEST_CASE("A program that is read is timed as it is written", "[native]") {
  const Project project;
  project.write("p.c", R"(#include <stdio.h>
#define WIDTH 1
double a[100];
int main(void) {
  for (int i = 0; i < 100; i++) a[i] = i;
  fprintf(stdout, "%g\n", a[WIDTH]);
  return 3;
})");
  project.write("cc", "#!/bin/sh\necho \"$@\" >> " + std::string(project.path()) + "/log" +
                          "\nexec gcc \"$@\"\n");
  project.must("chmod +x cc");
  project.must(fmt::format("env CC={} loopcast run p.c --backend native --set WIDTH=2",
                           std::string(project.path()) + "/cc"));
  CHECK_THAT(project.must("cat log"), Contains("-DWIDTH=2") && Contains("/p.c -o"));
}

}  // namespace
}  // namespace loopcast::test
