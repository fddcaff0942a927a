// Files without a `main`, whose bodies the reader cannot model.
#include "tests/support/catch.hpp"
#include "tests/support/project.hpp"

using namespace loopcast::test;
using Catch::Matchers::Contains;

namespace {

constexpr const char* scale = R"(#include <emmintrin.h>
void scale(int n, double* out, const double* in, const int* order) {
  if (in[0] < 0.5 || order[0] != 7) __builtin_trap();
  for (int i = 0; i < n; i += 2) STORE(out + i, _mm_mul_pd(_mm_set1_pd(3), _mm_load_pd(in + i)));
})";

void write_scale(const Project& project) {
  project.write("scale.c", scale);
  project.write("scale.yaml", R"(source: scale.c
params: {n: 1000000, STORE: _mm_stream_pd}
arrays: {out: {extent: n}, in: {extent: n}, order: {values: [7]}})");
}

}  // namespace

TEST_CASE("A kernel with intrinsics is executed, and its streaming stores fetch no line",
          "[execute]") {
  const Project project;
  write_scale(project);
  const Json points = project.points(
      "scale.yaml --machine xeon-6148 --set fidelity=exact --sweep "
      "STORE=_mm_store_pd,_mm_stream_pd");
  CHECK(points[0]["method"] == "execute");
  CHECK_THAT(notes_of(points[0]), Contains("executed, since it cannot be read"));
  constexpr double lines = 1e6 * 8 / 64;
  CHECK(points[0]["L2_misses"].get<double>() == Approx(2 * lines).epsilon(0.001));
  CHECK(points[1]["L2_misses"].get<double>() == Approx(lines).epsilon(0.001));
}

TEST_CASE("Such a kernel runs natively with the same data", "[native][execute]") {
  const Project project;
  write_scale(project);
  const Json point = project.point("scale.yaml --backend native");
  CHECK(point["fidelity"] == "native");
  CHECK(point["time_s"] > 0);
}

TEST_CASE("A recursive kernel is executed", "[execute]") {
  const Project project;
  project.write("halves.c", R"(volatile double a[1024];
void fill(int from, int count) {
  if (count == 1) a[from] = 1;
  else fill(from, count / 2), fill(from + count / 2, count / 2);
})");
  const Json point = project.point("halves.c --entry fill --set from=0 --set count=1024");
  CHECK(row_with(point["by_array"], "name", "a")["accesses"] == 1024);
}

TEST_CASE("An unreadable kernel's array needs an extent, and a missing function a definition",
          "[execute][errors]") {
  const Project project;
  write_scale(project);
  CHECK_THAT(project.command("loopcast run scale.c -DSTORE=_mm_store_pd --set n=8").err,
             Contains("scale.c:") && Contains("the extent of 'out'"));
  project.write("calls.c", "void elsewhere(void);\nvoid work(void) { elsewhere(); }");
  CHECK_THAT(project.command("loopcast run calls.c").err, Contains("skip"));
}
