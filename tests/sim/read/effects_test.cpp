// Each effect that the models claim, in the size that the machine's figures give it.
#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/predict.hpp"

namespace loopcast {
namespace {

using test::point_of;
using test::predict;
using test::time_of;

/// Of one iteration over data in the first cache of `generic`, which runs at 3 GHz.
double cycles(const std::string& body, const std::string& flags = "-O2") {
  Point point = point_of(
      "double a[1001], b[1001], c[1001], s;\nvoid kernel(int n) { double x = s;\n"
      "for (int t = 0; t < 10000; t++) for (int i = 1; i <= n; i++) " +
          body + "\ns = x; }",
      "generic", 1, {{"n", 1000}});
  point.settings.cflags = flags;
  return simulate(point).time_s * 3e9 / 1e7;
}

TEST_CASE("The core is bound by its busiest unit or its longest chain", "[effects]") {
  const auto near = [](double expected) { return Approx(expected).epsilon(0.08); };
  CHECK(cycles("x += a[i];") == near(4));                      // The adder's latency.
  CHECK(cycles("a[i] = a[i - 1] * b[i] + c[i];") == near(8));  // A product, then a sum.
  CHECK(cycles("a[i] = b[i] / c[i];") == near(5));             // The divider's rate.
  CHECK(cycles("a[i] = b[i] + c[i] / s;") == near(5));
  CHECK(cycles("a[i] = b[i] + c[0] / c[1];") < 1.3);              // Hoisted.
  CHECK(cycles("{ a[i] = 0; b[i] = 0; c[i] = 0; }") == near(3));  // One store a cycle.
}

TEST_CASE("Loops are vectorized when the flags and the dependences allow", "[effects]") {
  const std::string native = "-O3 -march=native";
  const double scalar = cycles("a[i] = b[i] / c[i];");
  CHECK(scalar / cycles("a[i] = b[i] / c[i];", "-O3") == Approx(2).epsilon(0.05));
  // The divider takes two lanes at a time, however wide the vector.
  CHECK(scalar / cycles("a[i] = b[i] / c[i];", native) == Approx(2).epsilon(0.05));
  CHECK(cycles("x += a[i];", native) == Approx(cycles("x += a[i];")));
  CHECK(cycles("x += a[i];", native + " -ffast-math") < 1.1);
  CHECK(cycles("a[i] = a[i - 1] + b[i];", native) > 3.5);
}

TEST_CASE("A sum down columns is vectorized across them", "[effects]") {
  Point point = point_of("column-walk", "generic", 1, {{"N", 60}, {"REPEAT", 2000}});
  const Result scalar = simulate(point);
  point.settings.cflags = "-O3 -march=native";
  const Result vector = simulate(point);
  CHECK(vector.loops.back().vector_lanes == 4);
  CHECK(vector.counts.misses == scalar.counts.misses);
  CHECK(time_of(scalar.causes, "dependences") / time_of(vector.causes, "dependences") ==
        Approx(4).epsilon(0.1));
}

TEST_CASE("Counters in one line are many times slower than counters in their own", "[effects]") {
  const std::string code = R"(
    volatile long count[64 * GAP];
    void kernel(void) {
      #pragma omp parallel for
      for (int t = 0; t < 4; t++)
        for (int i = 0; i < 20000; i++) count[t * GAP]++;
    })";
  const Result shared = predict(code, "generic", 4, {{"GAP", 1}});
  const Result apart = predict(code, "generic", 4, {{"GAP", 8}});
  CHECK(apart.counts.invalidations == 0);
  CHECK(static_cast<double>(shared.counts.false_sharing) == Approx(80000).epsilon(0.05));
  CHECK(shared.time_s == Approx(20000 * 60e-9).epsilon(0.1));  // A transfer for every update.
  CHECK(shared.causes.front().name == "coherence");
  CHECK(shared.time_s > 20 * apart.time_s);
}

TEST_CASE("A counter that the compiler may not hold in a register is fought over", "[effects]") {
  const auto [declaration, update] = GENERATE(table<std::string, std::string>({
      {"volatile long count[4][2];", "count[t][0]++;"},
      {"volatile struct { long hits, misses; } count[4];", "count[t].hits++;"},
      {"volatile struct { long of[4]; } count;", "count.of[t]++;"},
      {"long count[4];", "_Pragma(\"omp atomic\") count[t]++;"},
      {"long count[4];", "count[t] += rand_r(&seed);"},
      {"long count[4]; __attribute__((noinline)) void add(int t) { count[t]++; }", "add(t);"},
  }));
  const std::string code = "#include <stdlib.h>\n" + declaration + R"(
    void kernel(void) {
      #pragma omp parallel for
      for (int t = 0; t < 4; t++) {
        unsigned seed = t;
        for (int i = 0; i < 20000; i++) { )" +
                           update + " }\n}}";
  INFO(code);
  CHECK(static_cast<double>(predict(code, "generic", 4).counts.false_sharing) ==
        Approx(80000).epsilon(0.05));
}

TEST_CASE("Interleaved chunks of one element share lines falsely", "[effects]") {
  const Result woven = predict("false-sharing", "generic", 4, {{"CHUNK", 1}, {"REPEAT", 100}});
  const Result blocks = predict("false-sharing", "generic", 4, {{"CHUNK", 512}, {"REPEAT", 100}});
  CHECK(blocks.counts.invalidations == 0);
  CHECK(woven.counts.invalidations >= 100 * 512 * 3);  // Every line visits every thread.
  CHECK(woven.time_s > 5 * blocks.time_s);
}

const char* const columns = R"(
  double a[ROWS][LENGTH], s;
  void kernel(void) {
    for (int j = 0; j < 512; j++)
      for (int i = 0; i < ROWS; i++) a[i][j] *= s;
  })";

TEST_CASE("A column of rows of 1024 falls into one set, and of 1000 does not", "[effects]") {
  const auto walk = [](long length) {
    Point point = point_of(columns, "generic", 1, {{"ROWS", 400}, {"LENGTH", length}});
    point.settings.cflags = "-O2 -fno-tree-vectorize";
    return simulate(point);
  };
  const Result spread = walk(1000);
  const Result piled = walk(1024);
  CHECK(spread.counts.misses == std::vector<std::uint64_t>(2, 400 * 512 / 8));
  CHECK(piled.counts.misses == std::vector<std::uint64_t>(2, 400UL * 512));
  // Four misses of 80 ns overlap in one set, and each dirty line costs half a read at 12 GB/s.
  CHECK(piled.time_s == Approx(400 * 512 * (80e-9 / 4 + 0.5 * 64 / 12e9)).epsilon(0.05));
  CHECK(piled.time_s > 4 * spread.time_s);
}

TEST_CASE("A walk over more pages than the TLB holds misses on every one", "[effects]") {
  // The Origin's 64 entries map 32 KiB each, and a refill takes 50 cycles of 195 MHz.
  const Result within = predict(columns, "origin2000", 1, {{"ROWS", 60}, {"LENGTH", 4112}});
  const Result beyond = predict(columns, "origin2000", 1, {{"ROWS", 70}, {"LENGTH", 4112}});
  CHECK(within.counts.tlb_misses <= 62);
  CHECK(beyond.counts.tlb_misses == 70 * 512);
  CHECK(time_of(beyond.causes, "TLB") == Approx(70 * 512 * 50 / 195e6));
  CHECK(beyond.time_s / 70 > 5 * within.time_s / 60);
}

TEST_CASE("Pages that one thread touched first are served by one controller", "[effects]") {
  const auto sweep = [](long parallel) {
    Point point = point_of(R"(
      double a[16000000], s;
      void kernel(void) {
        #pragma omp parallel for if (PARALLEL)
        for (int i = 0; i < 16000000; i++) a[i] = 0;
        #pragma omp parallel for reduction(+ : s)
        for (int i = 0; i < 16000000; i++) s += a[i];
      })",
                           "origin2000", 16, {{"PARALLEL", parallel}});
    return test::loop_at(simulate(point), 7);
  };
  const LoopResult one_home = sweep(0);
  const LoopResult own_homes = sweep(1);
  CHECK(one_home.time_s == Approx(128e6 / 620e6).epsilon(0.12));
  CHECK(static_cast<double>(one_home.counts.remote_bytes) > 0.8 * 128e6);
  CHECK(static_cast<double>(own_homes.counts.remote_bytes) < 0.01 * 128e6);
  CHECK(one_home.time_s / own_homes.time_s == Approx(5).epsilon(0.25));  // 8 controllers, not full.
}

TEST_CASE("A dynamic schedule evens out a triangular loop", "[effects]") {
  Point point = point_of(R"(
    double a[2000], s[2000][8];
    void kernel(void) {
      #pragma omp parallel for
      for (int i = 0; i < 2000; i++)
        for (int j = 0; j < i; j++) s[i][0] += a[j] / (j + 1.0);
    })",
                         "generic", 4);
  const Result fixed = simulate(point);
  point.settings.all_loops = {.schedule = "dynamic", .chunk = 4};
  const Result dealt = simulate(point);
  // The last quarter of a triangle holds 7/16 of it.
  CHECK(fixed.parallel_efficiency == Approx(4.0 / 7).epsilon(0.02));
  CHECK(fixed.time_s / dealt.time_s == Approx(7.0 / 4).epsilon(0.04));
}

TEST_CASE("A tiny loop is slower in parallel, and far slower with new threads", "[effects]") {
  const test::Params params{{"N", 200}, {"REPEAT", 1000}};
  Point point = point_of("fine-grained", "generic", 8, params);
  const Result parallel = simulate(point);
  CHECK(time_of(parallel.causes, "fork/join") == Approx(1000 * 2e-6));
  CHECK(parallel.time_s > 4 * predict("fine-grained", "generic", 1, params).time_s);
  point.settings.pool = ThreadPool::PerLoop;
  CHECK(simulate(point).time_s - parallel.time_s == Approx(1000 * 8 * 20e-6));
}

TEST_CASE("More threads than cores gain nothing, and a critical section serializes", "[effects]") {
  const test::Params params{{"N", 20000}, {"REPEAT", 2}};
  const double full = predict("horner", "xeon-2005", 4, params).time_s;
  CHECK(predict("horner", "xeon-2005", 12, params).time_s == Approx(full).epsilon(0.1));
  const std::string locked = R"(
    double a[500], s;
    void kernel(void) {
      #pragma omp parallel for
      for (int i = 0; i < 400; i++) {
        #pragma omp critical
        for (int j = 0; j < 500; j++) s += 1 / a[j];
      }
    })";
  CHECK(predict(locked, "generic", 8).time_s > predict(locked, "generic", 1).time_s);
}

TEST_CASE("A chain of dependent misses pays the whole latency of each", "[effects]") {
  const Result result = predict(R"(
    int next[1 << 22];
    void kernel(void) {
      for (long i = 0; i < 1 << 22; i++) next[i] = (i * 1664525 + 1013904223) % (1 << 22);
      int at = 0;
      for (int i = 0; i < 100000; i++) at = next[at];
    })");
  const LoopResult& chase = test::loop_at(result, 6);
  CHECK(chase.time_s == Approx(static_cast<double>(chase.counts.misses[1]) * 80e-9).epsilon(0.05));
}

TEST_CASE("The modern machines follow their published bandwidth curves", "[effects]") {
  const std::string machine = GENERATE("xeon-6148", "epyc-7452", "a64fx");
  const std::string text = read_text_file(test::source_dir() / "validation/papers/bandwidth.csv");
  std::vector<double> errors;
  for (const std::string_view line : split(text, '\n')) {
    const auto cells = split(line, ',');
    if (cells.front() != machine) continue;
    const int threads = std::stoi(std::string(cells[3]));
    if (threads != 1 && threads != 4 && threads != 11)
      continue;  // The whole curve is validation/papers/bandwidth.yaml.
    const double bytes = std::stod(std::string(cells[2])) * 1e6;
    const test::Params params{{"N", std::lround(bytes / (cells[1] == "copy" ? 16 : 8))},
                              {"REPEAT", 2}};
    const double rate =
        2 * bytes / predict("stream-" + std::string(cells[1]), machine, threads, params).time_s;
    errors.push_back(std::abs(rate / 1e9 / std::stod(std::string(cells[4])) - 1));
  }
  std::ranges::sort(errors);
  CAPTURE(machine, errors);
  CHECK(errors.at(errors.size() / 2) < 0.1);
}

}  // namespace
}  // namespace loopcast
