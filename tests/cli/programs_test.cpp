// The ways to give loopcast a whole program, and how it chooses between reading and executing.
#include <filesystem>

#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/project.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;

namespace {

/// It converges in 20 steps, which only its data can tell.
const std::string converging = R"(#define N 1000
double a[N];
void solve(void) {
  a[0] = 1;
  for (int step = 0; step < 5000; step++) {
    for (int i = 0; i < N; i++) a[i] /= 2;
    if (a[0] < 1e-6) break;
  }
}
)";
const std::string main_source = "int main(void) { solve(); }\n";

}  // namespace

TEST_CASE("A C file is read unless that needs a guess", "[execute][method]") {
  const Project project;
  project.write("plain.c",
                "double a[99]; int main(void) { for (int i = 0; i < 99; i++) a[i] = i; }");
  project.write("p.c", converging + main_source);
  CHECK(project.point("plain.c")["method"] == "read");
  CHECK_THAT(notes_of(project.point("plain.c -- 1")),
             Contains("executed, since the reader cannot give it command-line arguments"));
  const Json point = project.point("p.c");
  CHECK(point["method"] == "execute");
  CHECK(row_with(point["by_loop"], "line", 6)["executions"] == 20);
  CHECK_THAT(notes_of(point), Contains("executed, since reading it needs a guess: p.c:7"));
  CHECK(project.point("p.c --set probability.7=0.05")["guesses"].empty());
  CHECK(project.point("p.c --set probability.7=0.05")["method"] == "read");
  for (const Json& each : project.points("p.c --sweep workload=plain.c,p.c"))
    CHECK(each["method"] == "execute");
}

TEST_CASE("What cannot be executed is still read, with its guesses beside the time",
          "[execute][method]") {
  const Project project;
  project.write("kernel.c", converging);
  project.write(
      "missing.c",
      converging + "void elsewhere(void); void unused(void) { elsewhere(); }\n" + main_source);
  project.write("p.c", converging + main_source);
  project.write(
      "usage.c",
      converging + "int main(int argc, char** argv) { if (argc < 2) return 1; solve(); }");
  project.write("uncalled.c", converging + "int main(void) {}");
  for (const char* inputs : {"kernel.c", "missing.c", "usage.c", "uncalled.c --entry solve",
                             "p.c --set N=100000000 --set memory_limit=500MiB",
                             "p.c --set padding=64", "p.c --set method=read"}) {
    CAPTURE(inputs);
    CHECK_THAT(project.must(std::string("loopcast run ") + inputs),
               Contains("if these guesses hold:") && Contains(".c:7: a condition on data"));
  }
  for (const Json& each : project.points("p.c --sweep tile=none,8"))
    CHECK(each["method"] == "read");
}

TEST_CASE("A workload file gives sources, arguments, input and environment", "[execute]") {
  const Project project;
  project.write("app/include/size.h", "#define SIZE 1\n");
  project.write("app/main.c", R"(#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include "size.h"
int main(int argc, char** argv) {
  int piped, named;
  scanf("%d", &piped);
  fscanf(fopen(argv[1], "r"), "%d", &named);
  printf("%d %d %d %s|%s|%s %s %d", SIZE, piped, named, argv[2], argv[3], argv[4], getenv("MODE"), omp_get_max_threads());
})");
  project.write("app/piped", "5");
  project.write("app/named", "6");
  project.write("app/app.yaml", R"(sources: [main.c]
include: include
params: {SIZE: 2, n: 1e3}
args: [named, {n}, two words, "{{n}}"]
stdin: piped
environment: {MODE: "t{threads}r{ranks}", OMP_NUM_THREADS: {threads}}
link: -lm -lpthread
)");
  const Json points = project.points("app/app.yaml --set threads=3 --set SIZE=4 --sweep n=7,2e3");
  CHECK(points[0]["output"] == "4 5 6 7|two words|{n} t3r1 3");
  CHECK(points[1]["output"] == "4 5 6 2000|two words|{n} t3r1 3");
  project.write("again.yaml", points[1]["inputs"].dump());
  CHECK(project.point("again.yaml")["time_s"] == points[1]["time_s"]);
}

TEST_CASE("A saved sweep is used again only while the program's input files are the same",
          "[execute]") {
  const Project project;
  project.write("p.c",
                "#include <stdio.h>\nint main(void) { putchar(fgetc(fopen(\"in\", \"r\"))); }");
  const auto run = [&](const char* input) {
    project.write("in", input);
    const ProcessResult result = project.command(
        "loopcast run p.c --set method=execute --sweep threads=1,2 --show-output -o out.json");
    return result.err.substr(0, 2) +
           Json::parse(read_file(project.path() / "out.json"))["points"][1]["output"]
               .get<std::string>();
  };
  CHECK(run("A") == "AAA");
  CHECK(run("B") == "BBB");
}

TEST_CASE("A build with the wrappers runs natively, and is predicted without its sources",
          "[execute][wrappers]") {
  const Project project;
  project.write("src/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(app C CXX)
find_package(OpenMP REQUIRED)
add_library(kernels STATIC kernel.c)
target_link_libraries(kernels OpenMP::OpenMP_C m)
add_executable(app main.cc)
target_link_libraries(app kernels)
)");
  project.write("src/kernel.c", R"(#include <math.h>
double total(int n) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 100)
  for (int i = 0; i < n; i++) sum += floor(sqrt(i));
  return sum;
})");
  project.write("src/main.cc",
                "#include <iostream>\nextern \"C\" double total(int);\nint main(int, char** argv) "
                "{ std::cout << total(atoi(argv[1])); }");
  project.must(
      "env -u LDFLAGS cmake -S src -B build -DCMAKE_BUILD_TYPE=Release "
      "-DCMAKE_C_COMPILER=loopcast-cc "
      "-DCMAKE_CXX_COMPILER=loopcast-c++");
  project.must("cmake --build build");
  std::filesystem::rename(project.path() / "build/app", project.path() / "app");
  for (const char* folder : {"src", "build"}) std::filesystem::remove_all(project.path() / folder);
  CHECK(project.must("./app 10000") == "661650");
  const Json point = project.point("./app --set threads=4 -- 10000");
  CHECK(point["output"] == "661650");
  CHECK(row_with(point["by_loop"], "label", "total:5")["iterations"] == 10000);
}

TEST_CASE("A library from the wrappers is simulated, however it is linked", "[execute][wrappers]") {
  const Project project;
  project.write("used.c",
                "double x; void used(void) { for (int i = 0; i < 1000; i++) x = x * x + 1; }");
  project.write("unused.c", "void absent(void); void unused(void) { absent(); }");
  project.write("main.c", "void used(void); int main(void) { used(); }");
  for (const char* line :
       {"loopcast-cc -O1 -fPIC -c used.c unused.c", "ar rcs libboth.a used.o unused.o",
        "loopcast-cc -shared used.o -o libone.so",
        "loopcast-cc main.c -L. -lone -Wl,-rpath,$ORIGIN -o app"})
    project.must(line);
  for (const char* inputs :
       {"main.c used.o", "main.c libboth.a", "main.c -L. -lboth", "main.c libone.so", "./app"}) {
    CAPTURE(inputs);
    CHECK(row_with(project.point(inputs)["by_loop"], "label", "used:1")["iterations"] == 1000);
  }
}

TEST_CASE("The Fortran wrapper builds modules one at a time", "[execute][wrappers][fortran]") {
  const Project project;
  project.must("loopcast-fortran -O2 -fopenmp -c " + project.take("field.f90"));
  project.must("loopcast-fortran -O2 -fopenmp field.o -o app " + project.take("smoother.f90"));
  CHECK(project.must("./app 12").starts_with("100 "));
  CHECK(project.point("./app --set threads=2 -- 12")["output"].get<std::string>().starts_with(
      "100 2"));
}

TEST_CASE("Flags that are added to a built program act as in its build", "[execute][wrappers]") {
  const Project project;
  project.write(
      "p.c",
      "double a[1000], sum; int main(int n, char** v) { a[n] = 1; for (int r = 0; r < 100; r++) { "
      "double s = sum; for (int i = 0; i < 1000; i++) s += a[i]; sum = s; } }");
  const auto time_s = [&](const std::string& built, const std::string& added) -> double {
    project.must("loopcast-cc p.c -o app " + built);
    return project.point("./app " + added)["time_s"];
  };
  CHECK(time_s("-O2", "--set cflags=-ffast-math") ==
        Approx(time_s("-O2 -ffast-math", "")).epsilon(0.05));
  CHECK(time_s("-O0", "--set cflags=-O2") == Approx(time_s("-O2", "")).epsilon(0.05));
  CHECK(time_s("-O2 -ffast-math", "") < time_s("-O2", "") / 2);
}

TEST_CASE("A machine's fast math changes no result, and a redirected file is the input",
          "[execute]") {
  const Project project;
  project.write("in", "-1");
  project.write("p.c",
                "#include <math.h>\n#include <stdio.h>\nint main(void) { double x = 1; "
                "scanf(\"%lf\", &x); printf(\"%d\", !!isnan(sqrt(x))); }");
  CHECK(project.command("sh -c 'loopcast run p.c --machine xeon-6148 --show-output < in'")
            .err.starts_with("1"));
  CHECK_THAT(notes_of(project.point("p.c --set method=execute")),
             Contains("found its standard input empty"));
}

TEST_CASE("A changed header is compiled again", "[execute]") {
  const Project project;
  for (const char* value : {"1", "2"}) {
    project.write("value.h", std::string("#define VALUE ") + value);
    CHECK(project.execute(
              "#include <stdio.h>\n#include \"value.h\"\nint main(void) { printf(\"%d\", VALUE); }")
              ["output"] == value);
  }
}

TEST_CASE("Traces, reports, advice and tuning take an executed program", "[execute]") {
  const Project project;
  const std::string solver = (source_dir() / "examples/solver").string();
  const std::string program = solver + "/main.cpp " + solver + "/grid.cpp --set machine.cores=4 ";
  const Json point =
      project.point(program + "--set threads=all --trace run.prv --report run.html -- 40 1");
  CHECK(point["by_thread"].size() == 4);
  CHECK_THAT(project.must("loopcast trace run.prv --by routine"), Contains("relax"));
  CHECK_THAT(read_file(project.path() / "run.html"), Contains("now_.swap(next_)"));
  CHECK_THAT(project.must("loopcast advise " + program + "--set threads=4 -- 10 1"),
             Contains("grid.cpp:17"));
  CHECK_THAT(project.must("loopcast tune " + program + "--budget 6 -- 200 1"),
             Contains("threads=4"));
}
