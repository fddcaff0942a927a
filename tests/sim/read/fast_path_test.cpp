// Whole programs on the fast path, against the reference and against Cachegrind.
#include <fmt/core.h>

#include "platforms/machine_file.hpp"
#include "tests/support/cachegrind.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/predict.hpp"
#include "tests/support/random_machine.hpp"

namespace loopcast {
namespace {

/// Writes nests whose subscripts stay within three arrays, whatever the counters are.
class NestWriter {
 public:
  explicit NestWriter(test::Dice& dice) : dice_(dice) {}

  std::string program() {
    const bool one_region = dice_.one_in(4);
    std::string nests;
    for (int count = dice_.between(1, 2); count > 0; --count) {
      if (one_region || dice_.one_in(2)) {
        nests += fmt::format("#pragma omp {}for schedule({})\n", one_region ? "" : "parallel ",
                             dice_.pick({"static", "static", "static, 1", "dynamic, 3", "guided"}));
      }
      nests += nest(0, dice_.between(1, 3));
    }
    return fmt::format(
        "double A[2][100][{}]; float B[2][100][{}]; double C[2][100][128]; int P[100];\n"
        "void kernel(void) {{\nfor (int i = 0; i < 100; i++) P[i] = i * 37 % 100;\n"
        "{}for (int t = 0; t < {}; t++) {{\n{}}}\n}}\n",
        dice_.pick({100, 104, 128}), dice_.pick({101, 112, 128}),
        one_region ? "#pragma omp parallel\n" : "", dice_.pick({1, 3, 11}), nests);
  }

 private:
  std::string counter(int depth) { return std::string(1, "ijk"[dice_.between(0, depth)]); }

  std::string subscript(int depth) {
    switch (dice_.between(0, 11)) {
      case 0:
        return "7";
      case 1:
        return "P[" + counter(depth) + "]";
      case 2:
        return "99 - " + counter(depth);
      case 3:
        return counter(depth) + " + 1";
      default:
        return counter(depth);
    }
  }

  std::string element(int depth) {
    const char* const array = dice_.pick({"A", "B", "C"});
    const char* const plane = dice_.pick({"0", "0", "0", "1", "t % 2"});
    const std::string row = subscript(depth);
    return fmt::format("{}[{}][{}][{}]", array, plane, row, subscript(depth));
  }

  std::string statement(int depth) {
    std::string text = dice_.one_in(12) ? "if (" + element(depth) + " > 0) " : "";
    text += element(depth);
    text += dice_.pick({" = 1", " += 1"});
    for (int terms = dice_.between(0, 3); terms > 0; --terms) text += " + " + element(depth);
    return text + ";\n";
  }

  std::string nest(int depth, int levels) {
    const char name = "ijk"[depth];
    const bool innermost = depth + 1 == levels;
    std::string limit = std::to_string(
        levels == 3 && depth == 0 ? dice_.between(1, 5)
                                  : dice_.between(innermost ? 40 : 10, innermost ? 98 : 40));
    if (depth > 0 && dice_.one_in(5)) limit = counter(depth - 1);
    std::string body = innermost ? "" : nest(depth + 1, levels);
    if (innermost || dice_.one_in(3)) body += statement(depth);
    return dice_.one_in(6)
               ? fmt::format("for (int {0} = {1}; {0} >= 0; {0}--) {{\n{2}}}\n", name, limit, body)
               : fmt::format("for (int {0} = 0; {0} < {1}; {0} += {2}) {{\n{3}}}\n", name, limit,
                             dice_.pick({1, 1, 1, 2}), body);
  }

  test::Dice& dice_;
};

std::vector<std::uint64_t> all_counts(const Result& result) {
  std::vector<std::uint64_t> all;
  const auto add = [&](const Counts& counts) {
    all.insert(all.end(), counts.misses.begin(), counts.misses.end());
    all.insert(all.end(), counts.write_backs.begin(), counts.write_backs.end());
    all.insert(all.end(),
               {counts.accesses, counts.tlb_misses, counts.invalidations, counts.cache_to_cache,
                counts.false_sharing, counts.memory_bytes, counts.remote_bytes});
  };
  for (const LoopResult& loop : result.loops) add(loop.counts);
  for (const ThreadResult& thread : result.threads) add(thread.counts);
  return all;
}

void check_against_reference(Point point) {
  const Result fast = simulate(point);
  point.settings.fidelity = Fidelity::Reference;
  const Result reference = simulate(point);
  REQUIRE(reference.counts.accesses > 0);
  REQUIRE(all_counts(fast) == all_counts(reference));
  REQUIRE(fast.time_s == Approx(reference.time_s).epsilon(1e-6));
}

TEST_CASE("Random nests give the reference's counts on random machines", "[fast]") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    test::Dice dice(seed);
    const std::string code = NestWriter(dice).program();
    Point point = test::point_of(code);
    for (int variant = 0; variant < 3; ++variant) {
      point.machine = (dice.one_in(2) ? test::random_machine : test::random_banded_machine)(
          dice, point.machine);
      point.settings.threads = variant == 0 ? 1 : dice.pick({1, 2, 3, 4, 6});
      const std::string machine = to_yaml(describe(point.machine));
      CAPTURE(seed, variant, code, machine, point.settings.threads);
      check_against_reference(point);
    }
  }
}

/// Writes deep nests of short loops, with conditions, clamps, remainders and running pointers.
class ShortNestWriter {
 public:
  explicit ShortNestWriter(test::Dice& dice) : dice_(dice) {}

  std::string program() {
    const char* const type = dice_.pick({"int", "int", "long", "unsigned", "unsigned long"});
    return fmt::format(
        "typedef {} I;\n#define MIN(a, b) ((a) < (b) ? (a) : (b))\n"
        "double A[150][{}]; float B[150][{}]; char C[150][203]; double S[100000];\n"
        "void kernel(void) {{\n#pragma omp parallel for schedule({})\n{}}}\n",
        type, dice_.pick({150, 152, 256}), dice_.pick({151, 160, 512}),
        dice_.pick({"static", "static", "dynamic, 3"}), nest(0, dice_.between(2, 5), 20000));
  }

 private:
  std::string counter(int depth) { return std::string(1, "ijklm"[dice_.between(0, depth)]); }

  /// Below 150, since counters are below 70.
  std::string subscript(int depth) {
    const std::string one = counter(depth), other = counter(depth);
    return fmt::format(fmt::runtime(dice_.pick(
                           {"{0}", "{0}", "{0}", "{0}", "{0} + {1}", "{0} + 1", "3", "70 - {0}",
                            "2 * {0}", "({0} + 5) % 17", "{0} / 4", "MIN({0} + {1}, 20)",
                            "({0} < 2 ? 0 : {0} - 2)", "{0} * {1} % 150", "{0} & 1"})),
                       one, other);
  }

  std::string element(int depth) {
    if (dice_.one_in(20)) return "S[at++]";
    const std::string row = subscript(depth), column = subscript(depth);
    return fmt::format("{}[{}][{}]", dice_.pick({"A", "A", "B", "B", "C"}), row, column);
  }

  std::string condition(int depth) {
    const std::string one = counter(depth), other = counter(depth);
    return fmt::format(fmt::runtime(dice_.pick({"{0} == 0 || {1} == 9", "{0} != {1}",
                                                "{0} + {1} > 6", "{0} <= {1}", "({0} + {1}) % 2",
                                                "{0} > 3 && {0} < 11", "A[{0}][{1}] > 0"})),
                       one, other);
  }

  std::string statement(int depth) {
    std::string text = element(depth);
    text += dice_.pick({" = 1", " += 1"});
    for (int terms = dice_.between(0, 2); terms > 0; --terms) text += " + " + element(depth);
    return text + ";\n";
  }

  std::string nest(int depth, int levels, int iterations) {
    const int most = depth + 1 == levels ? iterations : iterations >> (levels - depth);
    const int trips = std::clamp(dice_.pick({2, 3, 5, 8, 12, 24, 40, 69}), 1, std::max(most, 1));
    std::string first = "0", limit = std::to_string(trips);
    if (depth > 0 && dice_.one_in(8)) limit = "MIN(" + counter(depth - 1) + ", " + limit + ")";
    if (depth > 0 && dice_.one_in(12)) first = counter(depth - 1);
    std::string body = depth == 0 ? "I at = 0;\n" : "";
    if (dice_.one_in(4)) body += statement(depth);
    if (dice_.one_in(4))
      body += "if (" + condition(depth) + ")" + dice_.pick({" ", " continue;\n"});
    body += depth + 1 == levels ? statement(depth) : nest(depth + 1, levels, iterations / trips);
    if (dice_.one_in(4)) body += statement(depth);
    return fmt::format("for (I {0} = {1}; {0} < {2}; {0} += {3}) {{\n{4}}}\n", "ijklm"[depth],
                       first, limit, dice_.pick({1, 1, 1, 2}), body);
  }

  test::Dice& dice_;
};

TEST_CASE("Short loops that are taken as one nest give the reference's counts", "[fast]") {
  for (std::uint64_t seed = 0; seed < test::seeds(150); ++seed) {
    test::Dice dice(seed);
    const std::string code = ShortNestWriter(dice).program();
    Point point = test::point_of(code + "void all(void) { S[0] = 1; kernel(); }");
    for (int variant = 0; variant < 4; ++variant) {
      if (variant > 0)
        point.machine = (dice.one_in(2) ? test::random_machine : test::random_banded_machine)(
            dice, point.machine);
      point.settings.threads = dice.pick({1, 1, 3});
      CAPTURE(seed, variant, code, point.settings.threads);
      check_against_reference(point);
    }
  }
}

TEST_CASE("A nest leaves a bad subscript or an overflow for the interpreter to name", "[fast]") {
  const auto run = [](const std::string& statement) {
    simulate(
        test::point_of("float a[3000];\nvoid f(void) { for (int i = 0; i < 900; i++)\n"
                       "for (int j = 0; j < 4; j++)\n" +
                       statement + "}"));
  };
  CHECK_THROWS_WITH(run("a[4 * i + j] = 1;"), Catch::Contains("at element 3000 of 3000"));
  CHECK_THROWS_WITH(run("if (i * 3000000 > j) a[j] = 1;"), Catch::Contains("overflows"));
}

/// One indirect loop, whose subscripts stay within 4096 elements.
std::string indirect_program(test::Dice& dice) {
  const auto subscript = [&] {
    return dice.pick({"i", "i + 3", "2 * i", "4000 - i", "9 * i", "7", "P[i]", "P[i] / 16",
                      "P[i + 1]", "P[P[i]]", "Q[i]", "Q[P[i]] + i", "L[400 - i]", "i * i % 4001",
                      "(unsigned char)(i * 3)", "P[t]", "i < 90 ? P[i] : i", "last"});
  };
  const auto element = [&] {
    const char* const array = dice.pick({"x", "y", "z", "rows[Q[i] % 2]"});
    return fmt::format("{}[{}]", array, subscript());
  };
  std::string body = "last = P[i + 2] % 500;\n";
  for (int count = dice.between(1, 3); count > 0; --count) {
    body += element();
    body += " += " + element() + ";\n";
  }
  return fmt::format(
      "int P[4096]; unsigned char Q[4096]; long L[4096]; double x[4096], y[4096]; float z[4096];\n"
      "void kernel(void) {{\n double* rows[2] = {{x, y}};\n"
      "for (int i = 0; i < 4096; i++) {{ L[i] = P[i] = i * {} % 4096; Q[i] = i * 7; }}\n"
      "#pragma omp parallel for\nfor (int t = 0; t < 12; t++) {{\n int last = 0;\n"
      "for (int i = t; i < {}; i += {}) {{\n{}}}\n z[last] = 0;\n}}\n}}\n",
      dice.pick({1, 5, 1237}), dice.pick({20, 400}), dice.pick({1, 1, 3}), body);
}

TEST_CASE("Indirect loops in batches give the reference's counts", "[fast]") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    test::Dice dice(seed);
    const std::string code = indirect_program(dice);
    Point point = test::point_of(code);
    for (int variant = 0; variant < 4; ++variant) {
      point.machine = (dice.one_in(2) ? test::random_machine : test::random_banded_machine)(
          dice, point.machine);
      point.settings.threads = dice.pick({1, 1, 3});
      CAPTURE(seed, variant, code);
      check_against_reference(point);
    }
  }
}

TEST_CASE("A batch leaves a bad subscript for the interpreter to name", "[fast]") {
  const std::string code = R"(
    int p[300]; double x[100];
    void kernel(void) {
      for (int i = 0; i < 300; i++) p[i] = i < 170 ? i / 2 : i;
      for (int i = 0; i < 300; i++) x[p[i]] += 1;
    })";
  CHECK_THROWS_WITH(test::predict(code), Catch::Contains("at element 170 of 100"));
}

TEST_CASE("The functions that count bits may steer a program", "[fast]") {
  const Result result = test::predict(R"(
    double x[200];
    void kernel(void) {
      for (unsigned i = 1; i < 16; i++)
        for (int j = 0; j < __builtin_popcount(i) + __builtin_ctz(i) + __builtin_clz(i) +
                                __builtin_clzl(i * 0x100000000UL); j++)
          x[j] = 0;
    })");
  CHECK(result.counts.accesses == 32 + 11 + 2 * (31 + 2 * 30 + 4 * 29 + 8 * 28));
}

TEST_CASE("Catalog kernels give the reference's counts on catalog machines", "[fast]") {
  const std::vector<std::pair<std::string, test::Params>> kernels{
      {"jacobi", {{"N", 150}, {"STEPS", 7}}},
      {"matmul", {{"N", 64}, {"REPEAT", 6}}},
      {"matmul-ijk", {{"N", 104}}},
      {"heat3d", {{"N", 24}, {"STEPS", 6}}},
      {"column-walk", {{"N", 256}, {"REPEAT", 6}}},
      {"spmv", {{"N", 2000}, {"REPEAT", 6}}},
      {"stream", {{"N", 700000}, {"REPEAT", 1}}},
      {"false-sharing", {{"N", 500}, {"REPEAT", 20}}}};
  for (const auto& [kernel, params] : kernels) {
    for (const char* machine : {"generic", "origin2000", "ultra-enterprise", "epyc-7452"}) {
      const int threads = machine[0] == 'g' ? 1 : 5;
      CAPTURE(kernel, machine);
      check_against_reference(test::point_of(kernel, machine, threads, params));
    }
  }
}

TEST_CASE("Misses on the generic machine are within 2% of Cachegrind's", "[cachegrind]") {
  const std::vector<std::pair<std::string, test::Params>> kernels{
      {"matmul", {{"N", 248}}},
      {"matmul-ijk", {{"N", 256}}},
      {"jacobi", {{"N", 600}, {"STEPS", 3}}},
      {"heat3d", {{"N", 64}, {"STEPS", 2}}},
      {"gauss-seidel", {{"N", 504}, {"STEPS", 3}}},
      {"lu", {{"N", 400}}},
      {"transpose", {{"N", 1000}, {"REPEAT", 2}}},
      {"column-walk", {{"N", 1024}, {"REPEAT", 2}}},
      {"stream", {{"N", 400000}, {"REPEAT", 3}}},
      {"matvec", {{"N", 904}, {"REPEAT", 3}}},
      {"triangular", {{"N", 1000}, {"REPEAT", 3}}},
      {"expl", {{"N", 8000}, {"STEPS", 3}}},
      {"tridiagonal", {{"N", 200000}, {"REPEAT", 2}}},
      {"int p[300000]; double x[300000], y[300000];\n"
       "void kernel(void) {\n"
       "  for (long i = 0; i < 300000; i++) p[i] = i * i % 299993;\n"
       "  for (int i = 0; i < 300000; i++) y[i] += x[p[i]];\n"
       "}\n",
       {}}};
  for (const auto& [kernel, params] : kernels) {
    const Point point = test::point_of(kernel, "generic", 1, params);
    const Counts ours = simulate(point).counts;
    const test::Cachegrind theirs = test::run_cachegrind(point);
    CAPTURE(kernel);
    CHECK(static_cast<double>(ours.misses[0]) == Approx(theirs.first_misses).epsilon(0.02));
    CHECK(static_cast<double>(ours.misses[1]) == Approx(theirs.last_misses).epsilon(0.02));
  }
}

}  // namespace
}  // namespace loopcast
