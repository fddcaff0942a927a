// `advise` on a program with one known fault for each rule, and on one without.
#include "tests/cli/patient.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;

namespace {

constexpr const char* triad = R"(double a[1 << 20], b[1 << 20];
void init(void) {
  for (int i = 0; i < 1 << 20; i++) a[i] = b[i] = 1;
}
void f(void) {
#pragma omp parallel for
  for (int i = 0; i < 1 << 20; i++) a[i] += 2 * b[i];
}
)";

}  // namespace

TEST_CASE_METHOD(Patient, "a sound program needs no change", "[advise]") {
  code = R"(#include <math.h>
double x[40000], y[40000];
void f(void) {
#pragma omp parallel for
  for (int i = 0; i < 40000; i++) y[i] = exp(x[i]) / sqrt(x[i]);
})";
  flags = {"--set", GENERATE("threads=1", "threads=4")};
  CHECK(loopcast_csv(command("advise", code)).empty());
  CHECK_THAT(run_loopcast(command("advise", code)).out, Contains("Nothing needs changing"));
}

TEST_CASE_METHOD(Patient, "a triangular loop gets another schedule", "[advise]") {
  code = R"(double x[1000], y[1000];
void f(void) {
#pragma omp parallel for
  for (int i = 0; i < 1000; i++) {
    double sum = 0;
    for (int j = 0; j < i; j++) sum += 1 / x[j];
    y[i] = sum;
  }
})";
  flags = {"--set", "threads=8"};
  // The last of 8 blocks has 15/64 of the work, and an even share is 8/64.
  CHECK(std::stod(first("imbalance", 4).at("gain")) == Approx(1 - 8.0 / 15).margin(0.06));
}

TEST_CASE_METHOD(Patient, "a tiny parallel loop is made serial", "[advise]") {
  code = R"(double x[64];
void f(void) {
  for (int step = 0; step < 200; step++)
#pragma omp parallel for
    for (int i = 0; i < 64; i++) x[i] = 0.5 * x[i] + 1;
})";
  flags = {"--set", "threads=8"};
  CHECK(first("loop too small", 5).at("flags") == "--set loops.f:5.threads=1");
}

TEST_CASE_METHOD(Patient, "chunks that are over at once are made larger", "[advise]") {
  code = R"(double x[20000][8];
void f(void) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < 20000; i++) x[i][0] += 1;
})";
  flags = {"--set", "threads=4"};
  first("chunks too small", 4);
}

TEST_CASE_METHOD(Patient, "false sharing is cured by blocks or by padding", "[advise]") {
  flags = {"--set", "threads=4"};
  code = R"(double x[20000], y[20000];
void f(void) {
#pragma omp parallel for schedule(static, 1)
  for (int i = 0; i < 20000; i++) y[i] += x[i];
})";
  CHECK_THAT(first("false sharing", 4).at("evidence"), Contains("lines of y"));

  code = R"(#include <omp.h>
volatile long seen[4]; int key[20000];
void f(void) {
#pragma omp parallel for
  for (int i = 0; i < 20000; i++) seen[omp_get_thread_num()] += key[i];
})";
  const CsvRow row = first("false sharing", 5);
  CHECK_THAT(row.at("remedy"), Contains("seen[8 * i]"));
  check_edit(row, {{"seen[4]", "seen[32]"}, {"[omp_", "[8 * omp_"}});
}

TEST_CASE_METHOD(Patient, "set conflicts are cured by padding rows or arrays", "[advise]") {
  code = R"(double a[64][512], sum[512];
void add(double m[64][512], int j) {
  for (int i = 0; i < 64; i++) sum[j] += m[i][j];
}
void f(void) {
  for (int r = 0; r < 4; r++)
    for (int j = 0; j < 512; j++) add(a, j);
})";
  flags = {"--set", "machine.caches.L2.size=128KiB"};
  const CsvRow row = first("set conflicts", 3);
  CHECK_THAT(row.at("remedy"), Contains("double a[64][520]"));
  check_edit(row, {{"a[64][512]", "a[64][520]"}, {"m[64][512]", "m[64][520]"}});

  code = R"(double a[8192], b[8192], c[8192];
void f(void) {
  for (int r = 0; r < 8; r++)
    for (int i = 0; i < 8192; i++) a[i] = b[i] + c[i];
})";
  flags = {"--set", "machine.caches.L1.ways=1"};
  CHECK_THAT(first("set conflicts", 4).at("flags"), Contains("padding="));
}

TEST_CASE_METHOD(Patient, "rows that are only in the subscripts are padded too", "[advise]") {
  code = R"(#include <stdlib.h>
double add(double *m, int n) {
  double sum = 0;
  for (int j = 0; j < 512; j++)
    for (int i = 0; i < 100; i++) sum += m[i * n + j];
  return sum;
}
int main(void) {
  double *grid = malloc(8 * 100 * 512);
  return add(grid, 512) > 0;
})";
  const CsvRow row = first("set conflicts", 5);
  CHECK_THAT(row.at("remedy"), Contains("m[i * (n + 8) + j]"));
  check_edit(row, {{"i * n", "i * (n + 8)"}, {"100 * 512", "100 * 520"}});
}

TEST_CASE_METHOD(Patient, "a product that outgrows the caches is tiled", "[advise]") {
  code = R"(double a[200][200], b[200][200], c[200][200];
void f(void) {
  for (int i = 0; i < 200; i++)
    for (int k = 0; k < 200; k++)
      for (int j = 0; j < 200; j++) c[i][j] += a[i][k] * b[k][j];
})";
  flags = {"--set", "machine.caches.L2.size=128KiB"};
  CHECK_THAT(first("poor reuse", 3).at("flags"), Contains("loops.f:3.tile="));
}

TEST_CASE_METHOD(Patient, "pages that one thread touched first are touched by all", "[advise]") {
  code = triad;
  flags = {"--machine", "origin2000", "--set", "threads=16", "--setup", "init"};
  check_edit(first("remote pages", 3),
             {{"  for (int i = 0; i < 1 << 20; i++) a[i] =",
               "#pragma omp parallel for\nfor (int i = 0; i < 1 << 20; i++) a[i] ="}});
}

TEST_CASE_METHOD(Patient, "threads that saturate memory are spread out, or spared", "[advise]") {
  code = triad;
  flags = {"--machine", "epyc-7452", "--set", "threads=8", "--entry", "f"};
  CHECK(first("saturated bandwidth", 7).at("flags") == "--set bind=spread");
  flags = {"--set", "threads=64", "--entry", "f"};
  CHECK_THAT(first("saturated bandwidth", 7).at("remedy"), Contains("only queue for memory"));
}

TEST_CASE_METHOD(Patient, "a serial loop that could be parallel gets its directive", "[advise]") {
  code = R"(double x[50000], total;
void f(void) {
#pragma omp parallel for
  for (int i = 0; i < 50000; i++) x[i] = i;
  for (int i = 0; i < 50000; i++) total += 1 / x[i];
})";
  flags = {"--set", "threads=4"};
  const CsvRow row = first("serial loop", 5);
  CHECK_THAT(row.at("remedy"),
             Contains("`#pragma omp parallel for reduction(+: total)` before line 5"));
  check_edit(row, {{"x[i] = i;", "x[i] = i;\n#pragma omp parallel for reduction(+: total)"}});
}

TEST_CASE_METHOD(Patient, "a routine that a lock keeps from scaling gets fewer threads",
                 "[advise]") {
  code = R"(double x[2000], best;
void f(void) {
#pragma omp parallel for
  for (int i = 0; i < 2000; i++) {
#pragma omp critical
    best = best * 0.5 + x[i];
  }
})";
  flags = {"--set", "threads=8"};
  CHECK_THAT(first("stops scaling", 4).at("evidence"),
             Contains("in f,") && Contains("on 4 threads") && Contains("locks"));
}

TEST_CASE_METHOD(Patient, "an outer loop that hangs on aliasing is asked about", "[advise]") {
  code = R"(void f(int n, double *a, double *b) {
  for (int i = 1; i < n; i++) {
#pragma omp parallel for
    for (int j = 0; j < 64; j++) a[64 * i + j] = 1 / b[64 * i - j];
  }
})";
  flags = {"--set", "threads=4", "--set", "n=500"};
  CHECK_THAT(first("open question", 2).at("remedy"), Contains("before line 2"));
}

TEST_CASE_METHOD(Patient, "ranks that mostly communicate get a layout, a strategy or overlap",
                 "[advise]") {
  code = R"(double a[128][128], b[128][128];
void f(void) {
  for (int i = 1; i < 127; i++)
    for (int j = 0; j < 128; j++) a[i][j] = b[i - 1][j] + b[i + 1][j];
})";
  const auto with = [&](const std::string& layout, const std::string& other) {
    flags = {"--machine", "sp2",
             "--set",     "ranks=4",
             "--set",     "distribute.b.align=a",
             "--set",     "distribute.a.layout=" + layout,
             "--set",     other};
    return first("communication", 3).at("flags");
  };
  CHECK(with("CYCLIC,*", "strategy=auto") ==
        "--set 'distribute.a.layout=*,BLOCK'");  // It sends nothing.
  CHECK_THAT(with("*,BLOCK", "strategy=elementwise"), Contains("strategy="));
  with("BLOCK,*", "strategy=auto");
  CHECK_THAT(run_loopcast(command("advise", code)).out, Contains("exchange=overlap"));
}

TEST_CASE("BT's missing assumption is found unaided", "[advise]") {
  const Words words{"advise", "bt", "--machine", "origin3000", "--set", "STEPS=1", "--set", "N=8"};
  const CsvRow row = loopcast_csv(words).at(0);
  CHECK(row.at("rule") == "open question");
  CHECK_THAT(row.at("flags"), Contains("'assume=N > 5'"));
  CHECK(split(row.at("places"), ',').size() == 3);  // The three solvers.
}

TEST_CASE_METHOD(Patient, "a lock that only guards a sum becomes a reduction", "[advise]") {
  const std::string lock = GENERATE("#pragma omp critical\n", "#pragma omp atomic\n");
  code = R"(double x[4000], total;
void f(void) {
#pragma omp parallel for
  for (int i = 0; i < 4000; i++) {
)" + lock +
         "total += x[i] * x[i];\n}}";
  flags = {"--set", "threads=4"};
  const CsvRow row = first("contended lock", 4);
  CHECK_THAT(row.at("remedy"), Contains("reduction(+: total)"));
  check_edit(row, {{lock, ""}, {"parallel for", "parallel for reduction(+: total)"}});
}

TEST_CASE_METHOD(Patient, "a lock that also guards a shared temporary is kept", "[advise]") {
  code = R"(double x[2000], total, square;
void f(void) {
#pragma omp parallel for
  for (int i = 0; i < 2000; i++) {
#pragma omp critical
    { square = x[i] * x[i]; total += square; }
  }
})";
  flags = {"--set", "threads=4"};
  CHECK_THAT(run_loopcast(command("advise", code)).out,
             Contains("locks") && !Contains("reduction("));
}

TEST_CASE("a run on ranks is titled by its ranks", "[advise]") {
  const TempDir folder;
  const std::string workload = folder.write("w.yaml", R"(code: |
  double a[64];
  void f(void) { for (int i = 0; i < 64; i++) a[i] = 1; }
distribute: {a: {layout: BLOCK}}
)");
  const auto title = [&](const char* name, const char* flag, const char* setting) {
    const std::string out = run_loopcast({name, workload, flag, setting}).out;
    return out.substr(0, out.find('\n'));
  };
  CHECK(title("advise", "--set", "ranks=4") == "w on generic, 4 ranks");
  CHECK(title("run", "--sweep", "ranks=2,4") == "w on generic");
}
