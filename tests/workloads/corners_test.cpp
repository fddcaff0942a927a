// Corners of C and OpenMP: the reader is right, or it hands the program over.
#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/project.hpp"

namespace loopcast::test {
namespace {

struct Corner {
  const char* declarations;
  const char* statements;  ///< They set r.
  long r;                  ///< On four threads, worked out by hand.
};

std::string program(const Corner& corner) {
  return fmt::format(
      "#include <omp.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <string.h>\n"
      "char sink[9999];\n{}\nint main(void) {{\nlong r = 0;\n{}\n"
      "probe: for (long q = 0; q < r; q++) sink[q] = 1;\nprintf(\"%ld\", r);\n}}\n",
      corner.declarations, corner.statements);
}

long probe_trips(const Json& point) {
  return row_with(point.at("by_loop"), "label", "probe").at("iterations");
}

TEST_CASE("The reader counts what ordinary kernels use") {
  const Corner corner = GENERATE(values<Corner>({
      {"", "int n = 3; long w[n]; n = 9; r = sizeof w;", 24},
      {"int calls; int size(void) { return ++calls; }",
       "char w[2][size()]; w[1][0] = 0; r = calls;", 1},
      {"long row(int m, char w[][m]) { m = 1; return sizeof w[0]; }",
       "char w[2][7]; r = row(7, w);", 7},
      {"", "unsigned n = 9; r = 1; for (int i = -2; i < n; i++) r++;", 1},
      {"", "for (size_t i = 0; i < SIZE_MAX; i++) if (++r == 12) break;", 12},
      {"", "for (uint8_t i = 250; i != 4; i += 2) r++;", 5},

      {"struct { struct { int a, b; } in; } s = {.in = {3, 4}, .in.b = 50};",
       "r = s.in.a + s.in.b;", 53},
      {"int own = 5, owns[2] = {1, 20};\n#pragma omp threadprivate(own, owns)",
       "#pragma omp parallel reduction(+: r)\nr += own + owns[1];", 100},
      {"",
       "int h[4] = {1, 1, 1, 1};\n#pragma omp parallel reduction(*: h[1:2])\nh[1] *= 2;\nr = h[0] "
       "+ h[1];",
       17},
      {"", "#pragma omp parallel reduction(||: r)\nr = r || 7;", 1},
      {"", "#pragma omp parallel if(0)\n#pragma omp parallel reduction(+: r)\nr++;", 4},
      {"#if __GNUC__ >= 6 && !defined __clang__\n#define TRIPS 8\n#endif", "r = TRIPS;", 8},
  }));
  const Project project;
  INFO(project.write("p.c", program(corner)) << "\n" << program(corner));
  CHECK(probe_trips(project.point("p.c --set threads=4 --set method=read")) == corner.r);
}

TEST_CASE("What the reader cannot be sure of is executed", "[execute]") {
  const Corner corner = GENERATE(values<Corner>({
      {"", "r = 1 + (0 ?: 4) + (2 ?: 9);", 7},
      {"", R"(const char s[20] = "kitten\0s"; r = strlen(s);)", 6},
      {"#include <math.h>", "double whole; modf(7.5, &whole); r = whole;", 7},
      {"int m[4] = {[0 ... 3] = 5};", "r = m[3];", 5},
      {"int set; __attribute__((constructor)) static void early(void) { set = 6; }", "r = set;", 6},
      {"",
       "#pragma omp parallel for lastprivate(conditional: r)\nfor (int i = 0; i < 40; i++) if (i "
       "== 7) r = i;",
       7},
      {"", "#pragma omp parallel\n#pragma omp masked filter(2)\nr = omp_get_thread_num();", 2},
      {"typedef struct { int a; } P;\n#pragma omp declare reduction(+ : P : omp_out.a += omp_in.a)",
       "P p = {0};\n#pragma omp parallel reduction(+: p)\np.a += 3;\nr = p.a;", 12},
      {"volatile int ready;",
       "#pragma omp parallel num_threads(2)\nif (omp_get_thread_num() == 1) ready = 9;\nelse while "
       "(!ready) {}\nr = ready;",
       9},
  }));
  const Project project;
  INFO(project.write("p.c", program(corner)) << "\n" << program(corner));
  const Json point = project.point("p.c --set threads=4");
  if (point.at("method") == "read") {
    CHECK(probe_trips(point) == corner.r);
  } else {
    CHECK(point.at("output") == std::to_string(corner.r));
    CHECK_FALSE(project.command("loopcast run p.c --set method=read").ending.ok());
  }
}

TEST_CASE("The compiler's flags and the machine's char reach the reader") {
  const Project project;
  project.write(
      "p.c",
      "#ifndef N\n#define N 10\n#endif\nchar sink[999];\n"
      "void f(void) { char c = 200; probe: for (int i = 0; i < N + 100 + c; i++) sink[i] = 1; }\n");
  CHECK(probe_trips(project.point("p.c")) == 54);
  CHECK(probe_trips(project.point("p.c --set 'cflags=-O2 -DN=500'")) == 544);
  CHECK(probe_trips(project.point("p.c --set cflags=-funsigned-char")) == 310);
  CHECK(probe_trips(project.point("p.c --machine a64fx")) == 310);
}

TEST_CASE("YAML's True is true in #if") {
  const Project project;
  project.write("p.yaml",
                "params: {FULL: True}\ncode: |\n  char a[9];\n  void f(void) {\n  #if FULL\n"
                "  probe: for (int i = 0; i < 9; i++) a[i] = 1;\n  #endif\n  }\n");
  CHECK(probe_trips(project.point("p.yaml")) == 9);
}

TEST_CASE("Only a reduction's section is private, wherever it starts") {
  const Project project;
  project.write("p.c",
                "double y[100000];\nvoid f(void) {\n#pragma omp parallel for reduction(+: y[K:1])\n"
                "for (int i = 0; i < 1000; i++) y[K] += i;\n}\n");
  const Json points = project.points("p.c --set threads=2 --sweep K=0,99999");
  CHECK(points[1].at("time_s").get<double>() ==
        Approx(points[0].at("time_s").get<double>()).epsilon(0.1));
}

TEST_CASE("Vectors are as wide as GCC makes them for each -march") {
  const auto [march, lanes] =
      GENERATE(table<std::string, int>({{"skylake-avx512", 4}, {"haswell", 4}, {"nehalem", 2}}));
  const Project project;
  project.write("p.c",
                "double a[1024], b[1024];\nvoid f(void) { probe: for (int i = 0; i < 1024; i++) "
                "a[i] += 3 * b[i]; }\n");
  const Json point =
      project.point("p.c --machine xeon-6148 --set 'cflags=-O3 -march=" + march + "'");
  CHECK(row_with(point.at("by_loop"), "label", "probe").at("vector_lanes") == lanes);
}

TEST_CASE("A vector divide takes as long as llvm-mca says") {
  const auto [machine, ghz, cycles] =
      GENERATE(table<std::string, double, double>({{"xeon-6148", 2.4, 2.0}, {"a64fx", 1.8, 19.3}}));
  const Project project;
  project.write("p.c",
                "double a[1024], b[1024];\nvoid f(void) {\nfor (int t = 0; t < 1000; t++)\n"
                "for (int i = 0; i < 1024; i++) a[i] = b[i] / a[i];\n}\n");
  const double time_s =
      project.point(fmt::format("p.c --machine {} --set machine.core.clock={}GHz", machine, ghz))
          .at("time_s");
  CHECK(time_s * ghz * 1e9 / 1024e3 == Approx(cycles).epsilon(0.1));
}

}  // namespace
}  // namespace loopcast::test
