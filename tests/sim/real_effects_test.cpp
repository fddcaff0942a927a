// What real programs meet beyond caches and arithmetic, under each method that can know it.
#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/project.hpp"

namespace loopcast::test {
namespace {

using Catch::Contains;

constexpr double generic_hz = 3e9;

Json predict(const std::string& code, const std::string& flags) {
  const Project project;
  project.write("p.c", "#include <stdio.h>\n#include <stdlib.h>\n" + code);
  return project.point("p.c " + flags);
}

double seconds(const Json& point) { return point.at("time_s"); }

std::string either_method() { return GENERATE("--set method=read ", "--set method=execute "); }

TEST_CASE("A block that goes back to the system is faulted in again", "[execute][effects]") {
  const std::string flags = either_method() + "--set machine.memory.page_fault=1us ";
  const auto faults = [&](int kib, const std::string& more = "") {
    return time_in(predict(fmt::format(R"(int main(void) {{
  double sum = 0;
  for (int t = 0; t < 6; t++) {{
    volatile double* a = malloc({0} * 1024L);
    for (long i = 0; i < {0} * 128L; i += 8) a[i] = t;
    sum += a[8];
    free((void*)a);
  }}
  printf("%g", sum);
}})",
                                       kib),
                           flags + more),
                   "page faults") /
           1e-6;
  };
  CHECK(faults(40 << 10) == Approx(6 * 10240).epsilon(0.01));
  // The first is mapped, and the second comes from the heap, which then keeps it.
  CHECK(faults(4 << 10) == Approx(2 * 1024).epsilon(0.02));
  // One huge page's worth of the block's ends stays in small pages.
  CHECK(faults(40 << 10,
               "--set machine.memory.huge_page=2MiB --set machine.memory.huge_page_fault=100us") ==
        Approx(6 * (512 + 19 * 100)).epsilon(0.05));
}

TEST_CASE("Threads fight over a line only if the compiler leaves their slots in memory",
          "[execute][effects]") {
  const std::string update = GENERATE("slot[me] += i * 0.5;", "slot[me] = slot[me] + i * 0.5;");
  const std::string code = R"(#include <omp.h>
double slot[64];
int main(void) {
#pragma omp parallel
  {
    int me = omp_get_thread_num();
#pragma omp for
    for (int i = 0; i < 400000; i++) )" +
                           update + "\n  }\n}";
  const std::string flags = either_method() + "--set threads=2 --set fidelity=exact --set cflags=";
  // Each update takes the line from the other thread, which takes 60 ns.
  const Json in_memory = predict(code, flags + "-O0");
  CHECK(in_memory.at("false_sharing").get<double>() == Approx(400000).epsilon(0.01));
  CHECK(seconds(in_memory) == Approx(200000 * 60e-9).epsilon(0.15));
  // Each addition waits for the last, for 4 cycles.
  const Json in_register = predict(code, flags + "-O2");
  CHECK(in_register.at("false_sharing").get<double>() <= 2);
  CHECK(seconds(in_register) == Approx(200000 * 4 / generic_hz).epsilon(0.15));
}

TEST_CASE("Only the touched part of a static array is faulted in, and must fit",
          "[execute][effects]") {
  const std::string flags =
      either_method() + "--set machine.memory.page_fault=1us --set machine.memory.size=";
  const char* const code = R"(double a[1 << 27];
int main(void) { for (int i = 0; i < 1 << 20; i++) a[i] = i; printf("%g", a[rand() % 9]); })";
  CHECK(time_in(predict(code, flags + "16MiB"), "page faults") == Approx(2048e-6).epsilon(0.01));
  CHECK_THROWS_WITH(predict(code, flags + "4MiB"), Contains("do not fit into memory"));
}

TEST_CASE("Outcomes in order are foretold, and shuffled ones are not", "[execute][effects]") {
  const std::string flags = either_method();
  const auto misses = [&](const char* value) {
    return time_in(predict(fmt::format(R"(int a[100000], kept[100000];
int main(void) {{
  int n = 0;
  for (int i = 0; i < 100000; i++) a[i] = {};
  for (int i = 0; i < 100000; i++) if (a[i] % 2) kept[n++] = i;
  printf("%d", kept[n / 2]);
}})",
                                       value),
                           flags),
                   "branches") *
           generic_hz / 15;
  };
  CHECK(misses("rand()") == Approx(50000).epsilon(0.05));
  CHECK(misses("i / 1000 + rand() % 2 * 2") < 1000);
}

TEST_CASE("Updates of one element wait for each other", "[execute][effects]") {
  const std::string flags = either_method();
  const auto cycles = [&](int kinds) {
    return seconds(predict(fmt::format(R"(int label[1000]; double heat[256];
int main(void) {{
  for (int i = 0; i < 1000; i++) label[i] = i % {};
  for (int t = 0; t < 500; t++) for (int i = 0; i < 1000; i++) heat[label[i]] += 0.25;
  printf("%g", heat[0]);
}})",
                                       kinds),
                           flags)) *
           generic_hz / 500000;
  };
  // A store's latency of 5, and an addition's of 4.
  CHECK(cycles(1) == Approx(9).epsilon(0.03));
  CHECK(cycles(2) == Approx(4.5).epsilon(0.05));
  CHECK(cycles(256) < 2);
}

TEST_CASE("Threads queue for the lock inside rand", "[execute][effects]") {
  const std::string flags =
      either_method() + "--set 'machine.runtime.random={1: 20ns, 2: 70ns}' --set threads=";
  const char* const code = R"(int main(void) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 100000; i++) sum += rand();
  printf("%g", sum);
})";
  CHECK(seconds(predict(code, flags + "1")) == Approx(2e-3).epsilon(0.1));
  CHECK(seconds(predict(code, flags + "2")) == Approx(7e-3).epsilon(0.02));
}

TEST_CASE("A second hardware thread gains what the first leaves idle", "[execute][effects]") {
  const std::string flags =
      either_method() +
      "--set machine.cores=1 --set machine.core.hardware_threads=2 --set threads=";
  const auto gain = [&](const char* step) {
    const std::string code = fmt::format(R"(double a[2][512];
int main(void) {{
#pragma omp parallel for
  for (int k = 0; k < 2; k++) {{
    double x = a[k][0];
    for (int t = 0; t < 1000; t++) for (int i = 0; i < 512; i++) {};
    a[k][1] = x;
  }}
  printf("%g", a[1][1]);
}})",
                                         step);
    return seconds(predict(code, flags + "1")) / seconds(predict(code, flags + "2"));
  };
  CHECK(gain("x = x * 0.5 + 1") > 1.8);
  CHECK(gain("a[k][i] = 3 / (a[k][i] + 1)") == Approx(1).epsilon(0.06));
}

TEST_CASE("Scattered pages spread a column over the second cache, by the seed", "[effects]") {
  const char* const code = R"(double a[256][8192], sum;
void kernel(void) { for (int t = 0; t < 20; t++) for (int i = 0; i < 256; i++) sum += a[i][0]; })";
  const auto misses = [&](const std::string& flags) {
    return predict(code, flags).at("L2_misses").get<int>();
  };
  const std::string scattered =
      "--set machine.memory.scattered_pages=true --set machine.caches.L2.ways=32 --set "
      "machine.caches.L2.size=2MiB";
  // The rows are a way apart. Scattered, they have 16 sets of 32 ways.
  CHECK(misses("--set machine.caches.L2.ways=32 --set machine.caches.L2.size=2MiB") > 20 * 255);
  CHECK(misses(scattered) < 2 * 256);
  CHECK(misses("--set machine.memory.scattered_pages=true") !=
        misses("--set machine.memory.scattered_pages=true --set seed=2"));
}

TEST_CASE("Random replacement keeps a share of a stream that overflows", "[effects]") {
  const char* const code = R"(double a[3 << 16], sum;
void kernel(void) { for (int t = 0; t < 40; t++) for (int i = 0; i < 3 << 16; i += 8) sum += a[i]; })";
  const auto share = [&](const char* flags) {
    return predict(code, flags).at("L2_misses").get<double>() / (40 * (3 << 13));
  };
  CHECK(share("") == Approx(1).epsilon(0.001));
  // The share m that misses solves 1 - m = exp(-1.5 m).
  CHECK(share("--set machine.caches.L2.replacement=random") == Approx(0.583).epsilon(0.05));
}

TEST_CASE("A chain of loads pays for each level of the TLB that it misses", "[effects]") {
  const auto step_s = [](int pages) {
    return time_in(predict(fmt::format(R"(int next[{0} * 1040], last;
void setup(void) {{ for (int i = 0; i < {0}; i++) next[i * 1040] = (i + 7) % {0} * 1040; }}
void kernel(void) {{ int at = 0; for (int t = 0; t < 100000; t++) at = next[at]; last = at; }})",
                                       pages),
                           "--entry kernel --setup setup --set 'machine.tlb={entries: 256, miss: "
                           "30ns, first_entries: 16, first_miss: 4ns}'"),
                   "TLB") /
           100000;
  };
  CHECK(step_s(10) < 0.1e-9);
  CHECK(step_s(100) == Approx(4e-9).epsilon(0.02));
  CHECK(step_s(1000) == Approx(30e-9).epsilon(0.01));
}

TEST_CASE("Non-temporal stores fetch no line", "[execute][effects]") {
  const char* const code = R"(#include <emmintrin.h>
_Alignas(64) double a[1 << 20], b[1 << 20];
int main(int n, char** words) { b[n] = 1; for (int i = 0; i < 1 << 20; i += 2) _mm_stream_pd(a + i, _mm_load_pd(b + i)); printf("%g", a[n]); })";
  const auto arrays = [&](const char* flags) {
    return predict(code, flags).at("memory_bytes").get<double>() / (8 << 20);
  };
  CHECK(arrays("") == Approx(2).epsilon(0.01));
  CHECK(arrays("--set machine.memory.nontemporal_cost=0") == Approx(3).epsilon(0.03));
}

TEST_CASE("Subnormal numbers are named and charged", "[execute][effects]") {
  const auto point = [](const char* floor) {
    return predict(fmt::format(R"(int main(void) {{
  double x = 1;
  for (int t = 0; t < 200000; t++) x = x * 0.5 + {};
  printf("%g", x);
}})",
                               floor),
                   "--set 'machine.core.subnormal=100 cycles'");
  };
  const Json slow = point("1e-310");
  CHECK_THAT(notes_of(slow), Contains("p.c:5: the program computed with subnormal numbers"));
  CHECK(time_in(slow, "subnormal numbers") * generic_hz == Approx(2 * 200000 * 100).epsilon(0.05));
  CHECK_THAT(notes_of(point("1e-3 * rand()")), !Contains("subnormal"));
}

}  // namespace
}  // namespace loopcast::test
