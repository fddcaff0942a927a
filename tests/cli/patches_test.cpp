// The remedies that `advise --patch` writes out. GCC checks that each keeps the program's output.
#include <nlohmann/json.hpp>

#include "common/process.hpp"
#include "common/text_file.hpp"
#include "tests/cli/patient.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;

namespace {

struct Patched : Patient {
  std::string shell(const std::string& line) const {
    const ProcessResult run = run_program({"sh", "-c", line}, {.folder = folder.path()});
    CAPTURE(line, run.out, run.err);
    REQUIRE(run.ending.ok());
    return run.out;
  }

  std::string output() const {
    return shell(
        "gcc -O2 -fopenmp -Werror=incompatible-pointer-types p.c -lm && OMP_NUM_THREADS=3 ./a.out");
  }

  /// The file after `patch -p0`.
  std::string patched() const {
    folder.write(name, code);
    std::string line = shell_quoted(program_path().string()) + " advise --patch p.diff " + name;
    for (const std::string& flag : flags) line += ' ' + shell_quoted(flag);
    shell(line + " && patch -p0 < p.diff");
    return read_file(folder.path() / name);
  }

  /// The rule comes first, its patch keeps the output, and the rule is then silent.
  std::string mended(const std::string& rule, int line) const {
    first(rule, line);
    const std::string before = output();
    const std::string text = patched();
    CAPTURE(text);
    CHECK(text != code);
    CHECK(output() == before);
    CHECK_FALSE(advises(rule, text));
    return text;
  }
};

constexpr const char* columns = R"(#include <stdio.h>
double a[1024][1024], b[1024][1024];
int main(void) {
  int i, j;
  for (j = 0; j < 1024; j++)  // columns
    for (i = 0; i < 1024; i++) /* rows */
      a[i][j] = b[i][j] + i - 2 * j;
  printf("%g\n", a[7][9]);
})";

std::string with(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace

TEST_CASE_METHOD(Patched, "a walk down columns is interchanged, and keeps its comments",
                 "[advise]") {
  code = columns;
  CHECK_THAT(
      mended("loop order", 5),
      Contains(
          "  for (i = 0; i < 1024; i++)  // columns\n    for (j = 0; j < 1024; j++) /* rows */\n"));
}

TEST_CASE_METHOD(Patched, "an interchanged parallel nest keeps its counters private", "[advise]") {
  code = with(columns, "  for (j", "#pragma omp parallel for private(i)\n  for (j");
  flags = {"--set", "threads=2"};
  CHECK_THAT(mended("loop order", 6), Contains("private(i) private(j)"));
}

TEST_CASE_METHOD(Patched, "loops are not interchanged against a dependence", "[advise]") {
  const std::string body = GENERATE("a[i][j] = i < 1023 && j > 0 ? a[i + 1][j - 1] + 1 : 0;",
                                    "a[7][9] += 0.1 * b[i][j];", "b[i][j] = printf(\"%d\", i);");
  CHECK_FALSE(advises("loop order", with(columns, "a[i][j] = b[i][j] + i - 2 * j;", body)));
}

TEST_CASE_METHOD(Patched, "an interchange that GCC makes itself is not advised", "[advise]") {
  code = R"(double a[1024][1024], b[1024][1024];
void f(void) {
  for (int j = 0; j < 1024; j++)
    for (int i = 0; i < 1024; i++) a[i][j] += b[i][j];
})";
  CHECK(advises("loop order", code));
  flags = {"--set", "cflags=-O3"};
  CHECK_FALSE(advises("loop order", code));
}

TEST_CASE_METHOD(Patched, "a product that sums in a variable is interchanged in place",
                 "[advise]") {
  code = R"(#include <stdio.h>
double a[8][1100], b[1100][1100], c[8][1100];
int main(void) {
  for (int k = 0; k < 1100; k++) a[3][k] = b[k][5] = 1.0 / (k + 1);
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 1100; j++) {
      double sum = 0;
      for (int k = 0; k < 1100; k++) sum += a[i][k] * b[k][j];
      c[i][j] = STORED;
    }
  printf("%.17g\n", c[3][5]);
})";
  flags = {"--set", "machine.caches.L2.size=64KiB"};
  code = with(code, "STORED", GENERATE("sum", "sum * 3"));
  CHECK_THAT(mended("loop order", 6), Contains("c[i][j] += a[i][k] * b[k][j];"));
}

TEST_CASE_METHOD(Patched, "a loop with fewer iterations than threads is collapsed", "[advise]") {
  code = R"(#include <math.h>
#include <stdio.h>
double x[16][4000];
int main(void) {
#pragma omp parallel for  // few rows
  for (int i = 0; i < 16; i++)
    for (int j = 0; j < 4000; j++) x[i][j] = sin(i + j) * cos(j);
  printf("%g\n", x[9][77]);
})";
  flags = {"--set", "threads=40"};
  CHECK_THAT(mended("too few iterations", 6), Contains("parallel for collapse(2)  // few rows"));
  code = with(code, "x[i][j] = sin(i + j)", "x[i][j] = sin(j ? x[i][j - 1] : 1)");
  CHECK(first("too few iterations", 6).at("flags") == "--set threads=16");
}

TEST_CASE_METHOD(Patched, "passes over the same arrays are fused", "[advise]") {
  code = R"(#include <stdio.h>
#define N 1000000
double a[N], b[N];
int main(void) {
  for (int i = 0; i < N; i++) a[i] = i + b[i];
  // scale
  for (int k = 0; k < N; k++) {
    b[k] = 2 * a[k];
  }
  for (int i = 0; i < N; i++) {
    double t = a[i] + b[i];
    a[i] = t * t;
  }
  printf("%g\n", a[12345]);
})";
  CHECK_THAT(mended("repeated passes", 5), Contains("  // scale\n    b[i] = 2 * a[i];"));
  // Each of the later loops now needs the next element from the one before.
  CHECK_FALSE(advises(
      "repeated passes",
      with(with(code, "2 * a[k]", "2 * a[k + 1 < N ? k + 1 : 0]"), "a[i] + b[i]", "b[N - 1 - i]")));
}

TEST_CASE_METHOD(Patched, "an array of structs gets an array for each field", "[advise]") {
  code = R"(#include <stdio.h>
#include <stdlib.h>
#define N 100000
typedef double real;
typedef struct { real x, v; real rest[13]; int id; } Body;
static void move(Body *all, int n) {
  for (int i = 0; i < n; i++) all[i].x += all[i].v;  // drift
}
int main(void) {
  DECLARED;
  for (int i = 0; i < N; i++) bodies[i].x = bodies[i].v = bodies[i].rest[2] = i;
  for (int step = 0; step < 20; step++) move(bodies, N);
  printf("%g %g\n", bodies[9].x, bodies[N - 1].rest[2]);
})";
  const std::string all = code;
  code = with(all, "DECLARED",
              GENERATE("static Body bodies[N]", "Body *bodies = malloc(N * sizeof *bodies)"));
  CHECK_THAT(mended("unused fields", 7),
             Contains("real *all_x, real *all_v") && Contains("all_x[i] += all_v[i];  // drift"));
  CHECK_FALSE(
      advises("unused fields", with(code, "  printf", "  bodies[0] = bodies[1];\n  printf")));
}

TEST_CASE_METHOD(Patched, "pointers that never overlap become restrict", "[advise]") {
  code = R"(#include <stdio.h>
float x[1025], y[1025];
__attribute__((noinline)) void scale(float *to, const float *from) {
  for (int i = 0; i < 1024; i++) to[i] += 2 * from[i];
}
int main(void) {
  x[3] = 1;
  for (int step = 0; step < 1000; step++) scale(y, x);
  printf("%g\n", y[3]);
})";
  CHECK_THAT(mended("not vectorized", 4),
             Contains("float *restrict to, const float *restrict from"));
  CHECK_FALSE(advises("not vectorized", with(code, "scale(y, x)", "scale(x + 1, x)")));
}

TEST_CASE_METHOD(Patched, "a sum that blocks vectors gets omp simd", "[advise]") {
  code = R"(#include <stdio.h>
float x[2048];
int main(void) {
  for (int i = 0; i < 2048; i++) x[i] = i % 3;
  float sum = 0;
  for (int step = 0; step < 500; step++)
    for (int i = 0; i < 2048; i++) sum += x[i] * x[i];
  printf("%.0f\n", sum);
})";
  CHECK_THAT(mended("not vectorized", 7),
             Contains("    #pragma omp simd reduction(+: sum)\n    for"));
}

TEST_CASE_METHOD(Patched, "a plan goes on from the changed program, in the user's own lines",
                 "[advise]") {
  code = R"(#include <math.h>
#include <stdio.h>
double x[60000], y[600];
int main(void) {
  for (int i = 0; i < 60000; i++) x[i] = sin(i) * cos(i);
#pragma omp parallel for schedule(static)
  for (int i = 0; i < 600; i++)
    for (int j = 0; j < i; j++) y[i] += exp(x[j]);
  printf("%g\n", y[599]);
})";
  flags = {"--set", "threads=8", "--format", "json"};
  const auto plan = nlohmann::json::parse(run_loopcast(command("advise", code)).out).at("plan");
  REQUIRE(plan.size() == 2);
  CHECK(plan[0].at("rule") == "serial loop");
  CHECK(plan[1].at("rule") == "imbalance");
  CHECK(plan[1].at("line") == 7);
  CHECK_THAT(plan[1].at("flags"), Contains("loops.main:7.schedule"));
  CHECK(plan[1].at("before_s") == plan[0].at("time_s"));
  flags.resize(2);
  const std::string text = mended("serial loop", 5);
  CHECK_THAT(text, !Contains("schedule(static)"));
  CHECK(std::stod(loopcast_csv(command("run", text)).at(0).at("time_s")) ==
        Approx(plan[1].at("time_s").get<double>()));
}

TEST_CASE_METHOD(Patched, "a patch keeps the file's own line ends, mark and margin", "[advise]") {
  const auto saved = [](const std::string& text, const std::string& start,
                        const std::string& line_end) {
    return start + join(split(text, '\n'), line_end);
  };
  code = columns;
  const std::string clean = patched();
  code = saved(columns, "\xEF\xBB\xBF", "\r\n");
  CHECK(patched() == saved(clean, "\xEF\xBB\xBF", "\r\n"));
  name = "w.yaml";
  code = saved(columns, "name: w\ncode: |\n    ", "\n    ") + "\nentry: main\n";
  CHECK(patched() == saved(clean, "name: w\ncode: |\n    ", "\n    ") + "\nentry: main\n");
}

TEST_CASE_METHOD(Patched, "an edit that hangs on unknown callers stays out of the patch",
                 "[advise]") {
  code =
      "void f(float *a, float *b) {\n  for (int r = 0; r < 99; r++)\n"
      "    for (int i = 0; i < 1024; i++) a[i] += b[i];\n}\n";
  flags = {"--set", "threads=1"};
  CHECK_THAT(first("not vectorized", 3).at("remedy"), Contains("if no caller"));
  CHECK(patched() == code);
}

TEST_CASE_METHOD(Patched, "an interchange never lets a counter capture a name", "[advise]") {
  const std::string limit = GENERATE("n", "LIMIT");
  const std::string nest = with(R"(#define COUNT n
#define LIMIT (COUNT + 0)
double a[1024][1024], b[1024][1024];
void f(void) {
  const int n = 900;
  for (int x = 0; x < BOUND; x++)
    for (int k = 0; k < 1024; k++) a[k][x] += b[k][x];
})",
                                "BOUND", limit);
  CHECK(advises("loop order", nest));
  CHECK_FALSE(advises("loop order", with(nest, "int k = 0; k < 1024; k++) a[k][x] += b[k][x]",
                                         "int n = 0; n < 1024; n++) a[n][x] += b[n][x]")));
}

TEST_CASE_METHOD(Patched, "fusion renames no counter that a macro hides", "[advise]") {
  code = R"(#define AT(k) a[k]
#define HERE a[k]
double a[1000000], b[1000000];
int k;
void f(void) {
  for (int i = 0; i < 1000000; i++) a[i] = i + b[i];
  for (int k = 0; k < 1000000; k++) b[k] = 2 * AT(k);
})";
  CHECK(advises("repeated passes", code));
  CHECK_FALSE(advises("repeated passes", with(code, "2 * AT(k)", "2 * HERE")));
}

TEST_CASE_METHOD(Patched, "a counter that becomes the shared one loses its first value",
                 "[advise]") {
  code = with(with(columns, "int i, j", "int i = 0, j"), "  for (j",
              "#pragma omp parallel for firstprivate(i) private(j)\n  for (j");
  flags = {"--set", "threads=2"};
  CHECK_THAT(mended("loop order", 6), Contains("parallel for private(j)\n"));
}

TEST_CASE_METHOD(Patched, "a reduction takes the place of a lock and of a shared clause",
                 "[advise]") {
  const auto [given, left] = GENERATE(table<std::string, std::string>(
      {{"shared(s)", "for"}, {"default(none), shared(a, s,n)", "shared(a, n)"}}));
  code = with(R"(#include <stdio.h>
int a[20000], n = 20000;
int main(void) {
  long s = 0;
#pragma omp parallel for CLAUSES
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    s += a[i] + i;
  }
  printf("%ld\n", s);
})",
              "CLAUSES", given);
  flags = {"--set", "threads=4"};
  CHECK_THAT(mended("contended lock", 6), Contains(left + " reduction(+: s)\n"));
}

TEST_CASE_METHOD(Patched, "a lock stays if the team also updates its variable elsewhere",
                 "[advise]") {
  code = R"(long a[20000], s, other;
void f(void) {
#pragma omp parallel
  {
#pragma omp for nowait
    for (int i = 0; i < 20000; i++) {
#pragma omp critical
      s += a[i];
    }
#pragma omp critical
    other *= 2;
  }
})";
  flags = {"--set", "threads=4"};
  CHECK_THAT(patched(), Contains("reduction(+: s)"));
  code = with(code, "other *= 2", "s += 2");
  CHECK(patched() == code);
}

TEST_CASE_METHOD(Patched, "serial loops are shared out together, if OpenMP takes their headers",
                 "[advise]") {
  code = R"(#include <math.h>
#include <stdio.h>
double x[60000], y[60000], z[60000];
int main(void) {
  for (int i = 0; i < 60000; i++) x[i] = sin(i);
  for (int i = 0; i < 60000; i++) y[i] = cos(x[59999 - i]);
  for (int i = 0; i < 6e4; i++) z[i] = exp(y[59999 - i]);
  printf("%g\n", z[599]);
})";
  flags = {"--set", "threads=4"};
  CHECK_THAT(patched(), Contains("parallel for\n  for (int i = 0; i < 60000; i++) x") &&
                            Contains("parallel for\n  for (int i = 0; i < 60000; i++) y") &&
                            Contains("i]);\n  for (int i = 0; i < 6e4"));
}
