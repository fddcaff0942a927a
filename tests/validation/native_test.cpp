// Native runs: what they compute, count and report. No test here asserts how long anything takes.
#include "validation/backend/native.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

#include "common/process.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "platforms/machine_file.hpp"
#include "studies/policies/prepare.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/code.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"
#include "validation/host/compiler.hpp"
#include "validation/host/host.hpp"
#include "validation/native/executable.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast {
namespace {

using Catch::Matchers::Contains;
using Numbers = std::vector<double>;

Point point_of(const std::string& code, int threads = 1) {
  return {load_machine("generic"),
          test::workload_from_code(code, {.entry = "kernel"}),
          {.threads = threads}};
}

/// The program's array of doubles called `out`, as a run leaves it.
Numbers output_of(const Point& point, native::Launch launch = {},
                  native::Probes probes = native::Probes::None) {
  const test::TempDir folder;
  const native::Executable executable(point, probes);
  launch.output = folder.path() / "data";
  executable.run(launch);
  std::ifstream file(launch.output, std::ios::binary);
  for (std::int64_t header[2]; file.read(reinterpret_cast<char*>(header), sizeof header);) {
    Numbers values(header[1] / sizeof(double) + 1);
    file.read(reinterpret_cast<char*>(values.data()), header[1]);
    values.pop_back();
    if (executable.code().objects.at(header[0]).name == "out") return values;
  }
  return {};
}

/// The same from the text itself, compiled without loopcast.
Numbers direct_output_of(const std::string& code) {
  const std::string source = code + R"(
#include <stdio.h>
int main(void) {
  kernel();
  for (unsigned i = 0; i < sizeof out / sizeof *out; i++) printf("%.17g\n", out[i]);
})";
  const EmbeddedFile files[] = {{"direct.c", source}};
  std::istringstream text(run_program({compile(files, {"-O2", "-lm"})}).out);
  return {std::istream_iterator<double>(text), {}};
}

constexpr const char* plain_c = R"(
#include <math.h>
#include <stdlib.h>
#include <string.h>
struct particle { char tag; double position[2]; short kind; };
enum { n = 12 };
double out[n];
static const int primes[] = {2, 3, 5, 7};
static int next(void) { static int calls = 3; return calls++; }
static double trace(int size, double m[size][size]) {
  double sum = 0;
  for (int i = size - 1; i >= 0; --i) sum += m[i][i];
  return sum;
}
void kernel(void) {
  struct particle *all = malloc(n * sizeof *all);
  double (*grid)[4] = calloc(4, sizeof *grid);
  unsigned char wraps = 250;
  for (int i = 0; i < n; i++) all[i] = (struct particle){'a' + i, {i / 4.0, -i}, i % 3};
  for (struct particle *p = all; p != all + n; p++) {
    double *to = &out[p - all];
    *to = 0;
    switch (p->kind) {
      case 0: *to = sqrt(p->position[0]); break;
      case 1: *to = 1;
      default: *to += p->tag + (wraps += 3) + next();
    }
    if (p->kind == 2) continue;
    grid[p->kind][(p - all) & 3] += (float)*to / primes[p->kind] - (-7 >> 1) % 3;
  }
  int k = 0;
  do out[k] += trace(4, grid); while (++k < 3);
  memcpy(out + 10, out + 2, 2 * sizeof(double));
  srand(5);
  out[9] += rand() % 100;
  free(all);
})";

constexpr const char* openmp_c = R"(
double out[40], grid[6][5];
void kernel(void) {
  long sum = 0, count = 0;
  int last = 0, most = 0, i;
#pragma omp parallel for collapse(2) schedule(dynamic, 4)
  for (int y = 0; y < 6; y++)
    for (int x = 4; x >= 0; x--) grid[y][x] = 10 * y + x;
#pragma omp parallel
  {
#pragma omp single
    for (int k = 0; k < 40; k++) out[k] = 0;
#pragma omp for reduction(+ : sum) reduction(max : most) lastprivate(last)
    for (i = 0; i <= 29; i += 1) {
      out[i] = grid[i / 5][i % 5];
      sum += last = i * i;
      if (i % 7 > most) most = i % 7;
#pragma omp atomic
      count += 2;
#pragma omp critical(tally)
      out[35] += i;
    }
  }
  out[30] = sum, out[31] = last, out[32] = most, out[33] = count;
})";

TEST_CASE("A native run computes what the source does when compiled directly", "[native]") {
  for (const char* code : {plain_c, openmp_c}) {
    const Numbers expected = direct_output_of(code);
    REQUIRE(expected.size() >= 12);
    CHECK(output_of(point_of(code, 2)) == expected);
  }
}

TEST_CASE("A collapsed triangle and a linear variable run under any schedule", "[native]") {
  const std::string code = R"(
    double out[100];
    void kernel(void) {
      int i, j, k = 81;
      for (i = 0; i < 100; i++) out[i] = 0;
      #pragma omp parallel for collapse(2) lastprivate(i, j)
      for (i = 0; i < 9; i++)
        for (j = 0; j < i; j++) out[9 * i + j] += i - j;
      #pragma omp parallel for simd collapse(2)
      for (int y = 8; y >= 0; y -= 2)
        for (int x = y; x < 9; x += 2) out[9 * y + x] += 100 + x;
      #pragma omp parallel for linear(k : 2)
      for (int n = 0; n < 7; n++) out[k] = n + 1, k += 2;
      out[97] = i, out[98] = j, out[99] = k;
    })";
  Point point = point_of(code, 2);
  point.settings.all_loops.schedule = GENERATE("static", "dynamic", "factoring");
  CHECK(output_of(adaptive::prepare(point, {})) == direct_output_of(code));
}

TEST_CASE("Every repetition starts from the same data", "[native]") {
  const Point point = point_of(R"(
    double out[2] = {5, 7};
    void kernel(void) { static int calls; for (int i = 0; i < 2; i++) out[i] += ++calls; })");
  const bool fresh_pages = GENERATE(false, true);
  CHECK(output_of(point, {.fresh_pages = fresh_pages, .budget_s = 0.05}) == Numbers{6, 9});
}

TEST_CASE("With fresh pages, every repetition makes the first touches itself", "[native]") {
  const Point point = point_of(R"(
    double big[1 << 20], in[2], out[2];
    void kernel(void) {
      for (int i = 0; i < 1 << 20; i += 256) big[i] = i;
      for (int i = 0; i < 2; i++) out[i] += in[i] + 1;
    })");
  const native::Launch fresh{.fresh_pages = true, .budget_s = 0.2};
  CHECK(output_of(point, fresh) == Numbers{1, 1});
  const auto faults = [] {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_minflt;
  };
  const native::Executable executable(point, native::Probes::None);
  const auto before = faults();
  const auto repetitions = std::ssize(executable.run(fresh).all("time"));
  CHECK(faults() - before >= repetitions * (8 << 20) / getpagesize());
}

TEST_CASE("Native arrays lie as the placement says", "[native]") {
  Point point = point_of(R"(
    double a[9], b[8], out[2];
    void kernel(void) {
      for (int i = 0; i < 1; i++) out[0] = (char *)b - (char *)a, out[1] = (char *)out - (char *)b;
    })");
  CHECK(output_of(point) == Numbers{128, 64});
  point.settings.placement = {.padding_bytes = 128, .offset_bytes = {{"out", 8}}};
  CHECK(output_of(point) == Numbers{256, 200});
}

TEST_CASE("The schedule setting reaches the OpenMP runtime", "[native]") {
  Point point = point_of(R"(
    #include <omp.h>
    double out[6];
    void kernel(void) {
      #pragma omp parallel for
      for (int i = 0; i < 6; i++) out[i] = omp_get_thread_num();
    })",
                         2);
  CHECK(output_of(point) == Numbers{0, 0, 0, 1, 1, 1});
  point.settings.all_loops.schedule = "static";
  point.settings.all_loops.chunk = 2;
  CHECK(output_of(point) == Numbers{0, 0, 1, 1, 0, 0});
}

TEST_CASE("Unset data get ordinary values that follow the seed", "[native]") {
  Point point = point_of(R"(
    double in[50], out[50];
    void kernel(void) { for (int i = 0; i < 50; i++) out[i] = in[i]; })");
  const Numbers first = output_of(point);
  REQUIRE(first.size() == 50);
  for (const double value : first) CHECK((value > 1e-9 && value <= 1));
  CHECK(output_of(point) == first);
  point.settings.seed = 2;
  CHECK(output_of(point) != first);
}

TEST_CASE("Work that is only printed is not optimized away", "[native]") {
  // Each of the four results needs a libm function that nothing else calls.
  const Point point = point_of(R"(
    #include <math.h>
    #include <stdio.h>

    double x[100];
    static double total(void) { double s = 0; for (int i = 0; i < 100; i++) s += tanh(x[i]); return s; }
    void kernel(void) {
      double sum = 0, tested = 0, bins[4] = {0};
      for (int i = 0; i < 100; i++) sum += cbrt(x[i]);
      for (int i = 0; i < 100; i++) tested += erf(x[i]);
      for (int i = 0; i < 100; i++) bins[i & 3] += asinh(x[i]);
      if (tested > 7) puts("large");
      printf("%g %g %g", sum, total(), bins[1]);
    })");
  const std::string source =
      native::write_c(point.workload.program, point.settings, 64, native::Probes::None).source;
  std::vector<EmbeddedFile> files{{"program.c", source}};
  for (const EmbeddedFile& file : native_runtime()) {
    if (file.name.ends_with(".h")) files.push_back(file);
  }
  const std::string assembly = read_text_file(compile(files, {"-O2", "-fno-math-errno", "-S"}));
  for (const char* name : {"tanh", "cbrt", "erf", "asinh"}) CHECK_THAT(assembly, Contains(name));
}

TEST_CASE("A native result has each loop and thread, and its parts add up", "[native]") {
  const Result result = run_native(point_of(R"(
    double a[1000], total;
    void kernel(void) {
      double sum = 0;
      for (int step = 0; step < 5; step++) {
        #pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < 1000; i++) sum += a[i] / 3;
      }
      total = sum;
    })",
                                            2));
  REQUIRE(result.failure.empty());
  CHECK(result.fidelity == "native");
  CHECK(result.counts.accesses == 5000);
  CHECK(result.noise.value_or(-1) >= 0);
  REQUIRE(result.loops.size() == 2);
  const bool outer_first = !result.loops[0].parallel;
  const LoopResult& outer = result.loops[outer_first ? 0 : 1];
  const LoopResult& inner = result.loops[outer_first ? 1 : 0];
  CHECK(outer.iterations == 5);
  CHECK((inner.parallel && inner.parent == outer.id && inner.line == 7));
  CHECK((inner.executions == 5 && inner.iterations == 5000));
  REQUIRE(result.threads.size() == 2);
  for (const ThreadResult& thread : result.threads) {
    CHECK(thread.useful_s + thread.synchronization_s + thread.fork_join_s + thread.idle_s ==
          Approx(result.time_s).epsilon(1e-3));
  }
}

TEST_CASE("Output unlike the serial run's fails the point", "[native]") {
  const Result raced = run_native(point_of(R"(
    double out[8];
    void kernel(void) {
      double running = 0;
      #pragma omp parallel for firstprivate(running)
      for (int i = 0; i < 8; i++) out[i] = running += 1;
    })",
                                           2));
  CHECK_FALSE(raced.ok);
  CHECK_THAT(raced.failure, Contains("out[4] is 1, but 5 in the serial run"));

  const auto filling = [](const std::string& count) {
    return point_of("double a[4][4];\nvoid kernel(void) { for (int i = 0; i < " + count +
                    "; i++) a[i][1] = 2; }");
  };
  Point variant = filling("3");
  variant.original = std::make_shared<ir::Program>(filling("4").workload.program);
  CHECK_THAT(run_native(variant).failure, Contains("a[3][1]"));
  variant.original = std::make_shared<ir::Program>(filling("3").workload.program);
  CHECK(run_native(variant).ok);
}

TEST_CASE("A compiler error, a crash and a time-out are each said plainly", "[native]") {
  Point point = point_of(R"(
    double x[4], out[4];
    void kernel(void) { for (int i = 0; i < 4; i++) out[i] = 7 / (int)(x[i] * 1e-3); })");
  point.settings.cflags = "-O2 -fno-such-flag";
  CHECK_THAT(run_native(point).failure, Contains("the compiler") && Contains("-fno-such-flag"));
  point.settings.cflags =
      "-O1 -fsanitize=integer-divide-by-zero -fsanitize-undefined-trap-on-error";
  CHECK_THAT(run_native(point).failure, Contains("was ended by signal"));

  point = point_of(R"(
    volatile double x[1];
    void kernel(void) { while (x[0] < 2) x[0] = 1; })");
  point.workload.probabilities[3] = 0.5;
  point.settings.time_limit_s = 0.2;
  CHECK_THAT(run_native(point).failure, Contains("time limit of 200 ms"));
}

TEST_CASE("Builds are cached by content", "[native]") {
  const EmbeddedFile one[] = {{"a.c", "int main(void) { return 1; }"}};
  const EmbeddedFile two[] = {{"a.c", "int main(void) { return 2; }"}};
  CHECK(compile(one, {}) == compile(one, {}));
  CHECK(compile(one, {}) != compile(one, {"-O1"}));
  CHECK(run_program({compile(two, {})}).ending.status == 2);
}

TEST_CASE("Flags are split as a shell would, but nothing is expanded", "[native]") {
  CHECK_THROWS_WITH(split_words("-O2\u00a0-g"), Catch::Contains("no-break space"));
  CHECK(split_words(R"( -O2  '-DA=b c' -D"X=$y" a\ b)") ==
        std::vector<std::string>{"-O2", "-DA=b c", "-DX=$y", "a b"});
  CHECK_THAT(test::error_of([] { split_words("-D'x"); }), Contains("left open"));
}

TEST_CASE("Threads take cores before their siblings", "[native]") {
  const Host host{.cores = {0, 2, 4, 6}, .siblings = {1, 3, 5, 7}};
  CHECK(bind_threads(host, 2, Binding::Spread) == std::vector{0, 2});
  CHECK(openmp_environment(host, bind_threads(host, 5, Binding::Close)).at("OMP_PLACES") ==
        "{0},{2},{4},{6},{1}");
}

TEST_CASE("Measuring the core times each innermost loop that is long enough", "[native]") {
  const Point point = point_of(R"(
    double a[50][2000], b[4];
    void kernel(void) {
      for (int i = 0; i < 50; i++) {
        for (int j = 0; j < 2000; j++) a[i][j] /= 3;
        for (int j = 0; j < 4; j++) b[j] += a[i][j];
      }
    })");
  const std::map<int, double> iteration_s = measure_iterations(point);
  REQUIRE(iteration_s.size() == 1);
  CHECK(iteration_s.begin()->first == ir::find_loop(point.workload.program, "5").stmt->loop.id);
  CHECK(iteration_s.begin()->second > 0);
}

TEST_CASE("A loop is also timed inside its parent, without changing the output", "[native]") {
  const Point point = point_of(R"(
    double a[40][40], out[40];
    void kernel(void) {
      int i, j;
      #pragma omp parallel for private(j)
      for (i = 0; i < 40; i++)
        for (j = 0; j < 40; j++) out[i] += a[j][i];
    })");
  const auto id = [&](const char* line) -> double {
    return ir::find_loop(point.workload.program, line).stmt->loop.id;
  };
  std::set<Numbers> timed;
  for (const Numbers& row :
       native::Executable(point, native::Probes::Samples).run({}).all("sample")) {
    timed.insert({row[0], row[1]});
  }
  CHECK(timed == std::set<Numbers>{{id("7"), id("6")}, {id("7"), id("7")}});
  CHECK(output_of(point, {}, native::Probes::Samples) == output_of(point));
}

}  // namespace
}  // namespace loopcast
