// Each limit names itself and can be raised, faults are located, and nothing is left half done.
#include "common/limits.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "common/process.hpp"
#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;
using Catch::Matchers::StartsWith;
using Words = std::vector<std::string>;

namespace {

struct Folder {
  TempDir folder;
  std::string program = folder.write("p.c", R"(double a[64];
void f(void) {
#pragma omp parallel for
  for (int i = 0; i < 64; i++) a[i] = 1;
})");

  ProcessResult loopcast(Words words, std::map<std::string, std::string> environment = {}) const {
    words.insert(words.begin(), program_path());
    return run_program(words, {.environment = std::move(environment), .folder = folder.path()});
  }

  ProcessResult run_body(const std::string& body) const {
    folder.write("b.c", "double a[8][8]; int k[8];\nvoid f(int n) {\n" + body + "\n}\n");
    return loopcast({"run", "b.c", "--set", "n=0", "--entry", "f"});
  }

  /// The command fails with the limit at `low`, and passes with it at `high`. The variable and the
  /// unit are spelled out by each caller, since users' scripts depend on them.
  void check(const std::string& variable, const std::string& unit, const Words& words,
             std::int64_t low, std::int64_t high, const std::string& place) const {
    CAPTURE(variable);
    const ProcessResult refused = loopcast(words, {{variable, std::to_string(low)}});
    CHECK(refused.ending.status == 2);
    CHECK_THAT(refused.err, Contains(place) && Contains(fmt::format("limit of {} {}", low, unit)) &&
                                Contains(variable));
    const ProcessResult passed = loopcast(words, {{variable, std::to_string(high)}});
    CAPTURE(passed.err);
    CHECK(passed.ending.ok());
  }
};

}  // namespace

TEST_CASE_METHOD(Folder, "limits on files name themselves, and can be raised", "[limits]") {
  check("LOOPCAST_MAX_FILE_SIZE", "B", {"run", "p.c"}, 50, 500, "p.c:");

  std::string nested = "generic";
  for (int level = 0; level < 70; ++level) nested.insert(0, "{extends: ").append("}");
  folder.write("deep.yaml", nested);
  CHECK_THAT(loopcast({"show", "deep.yaml"}).err,
             Contains("deep.yaml:1: the nesting here passes the limit of 64"));
  CHECK_THAT(loopcast({"show", "deep.yaml"}, {{"LOOPCAST_MAX_NESTING", "80"}}).err,
             Contains("'extends' passes the limit of 32"));
  CHECK(loopcast({"show", "deep.yaml"},
                 {{"LOOPCAST_MAX_NESTING", "80"}, {"LOOPCAST_MAX_EXTENDS", "80"}})
            .ending.ok());

  std::string list = "1";
  for (int item = 0; item < 400; ++item) list += ", 1";
  folder.write("aliases.yaml", "workload: p.c\nsweep: {chunk: [2]}\nexclude:\n- {chunk: &x [" +
                                   list + "]}\n- {chunk: *x}\n- {chunk: *x}\n");
  check("LOOPCAST_MAX_YAML_VALUES", "values", {"run", "aliases.yaml"}, 1000, 2000,
        "aliases.yaml:6:");

  folder.write("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n9 9 1\n1 1\n");
  folder.write("w.yaml",
               "code: 'void f(int n, int* s) { s[n] = 0; }'\nmatrix: {file: a.mtx, rows: n, "
               "row_starts: s}\n");
  check("LOOPCAST_MAX_ARRAY_VALUES", "values", {"run", "w.yaml"}, 8, 10, "a.mtx:2:");
  folder.write("t.csv", "a,b,c\n1,2,3\n2,4,5\n4,1,1\n");
  check("LOOPCAST_MAX_COLUMNS", "columns", {"analyze", "t.csv"}, 2, 3, "t.csv:");
}

TEST_CASE_METHOD(Folder, "limits on settings name themselves, and can be raised", "[limits]") {
  check("LOOPCAST_MAX_POINTS", "points", {"run", "p.c", "--dry-run", "--sweep", "chunk=1..5"}, 4, 5,
        "--sweep");
  check("LOOPCAST_MAX_POINTS", "points",
        {"run", "p.c", "--dry-run", "--sweep", "chunk=1,2", "--repeats", "3"}, 5, 6, "6 points");
  check("LOOPCAST_MAX_THREADS", "threads", {"run", "p.c", "--set", "threads=4097"}, 4096, 4097,
        "--set threads");
  check("LOOPCAST_MAX_RANKS", "ranks",
        {"run", "p.c", "--set", "distribute.a.layout=BLOCK", "--set", "ranks=4"}, 3, 4,
        "--set ranks");
  check("LOOPCAST_MAX_CACHE_LINES", "lines",
        {"show", "generic", "--set", "machine.caches.L2.size=8GiB"}, 1 << 26, 1 << 27, "L2 passes");
  CHECK_THAT(loopcast({"run", "p.c", "--set", "threads=2"}, {{"LOOPCAST_MAX_THREADS", "many"}}).err,
             StartsWith("error: LOOPCAST_MAX_THREADS: the limit cannot be 'many'"));
}

TEST_CASE_METHOD(Folder, "limits on simulated work name the loop, and can be raised", "[limits]") {
  folder.write("r.c", R"(#include <stdlib.h>
double a[8];
void f(void) {
  for (int i = 0; i < 3000000; i++) a[rand() % 8] = 1;
}
void g(void) {
  for (double x = 0; x < 9000; x += 1) a[0] = 1;
})");
  check("LOOPCAST_MAX_WORK", "simulated iterations", {"run", "r.c", "--entry", "f"}, 2'000'000,
        4'000'000, "r.c:4:");
  check("LOOPCAST_MAX_OPEN_LOOP", "iterations", {"run", "r.c", "--entry", "g"}, 5000, 10'000,
        "r.c:7:");
}

TEST_CASE_METHOD(Folder, "a run that would take ages is refused long before its limit",
                 "[limits]") {
  folder.write("r.c", R"(#include <stdlib.h>
double a[8];
void f(void) {
  for (long i = 0; i < 1L << 56; i++) a[rand() % 8] = 1;
})");
  CHECK_THAT(loopcast({"run", "r.c"}).err,
             StartsWith("error: r.c:4: at this pace, the run passes"));
}

TEST_CASE("the manual lists every limit with its value", "[limits]") {
  const std::string manual = read_text_file(source_dir() / "docs/limits.md");
  for (const Limit* limit : limits::all()) {
    std::string usual = limit->unit.empty() ? fmt::format("{} GiB", limit->usual >> 30)
                                            : std::to_string(limit->usual);
    for (auto at = std::ssize(usual) - 3; at > 0 && !limit->unit.empty(); at -= 3)
      usual.insert(at, ",");
    CHECK_THAT(manual, Contains(fmt::format("| {} | `{}` |", usual, limit->variable)));
  }
}

TEST_CASE_METHOD(Folder, "a fault in the program is an error at its line", "[limits]") {
  const auto [body, cause] = GENERATE(table<const char*, const char*>({
      {"while (1) a[0][0] += 1;", "never ends"},
      {"for (unsigned i = 8; i >= 0; i--) a[0][0] = 1;", "never ends"},
      {"for (int i = 0; i <= 8; i++) k[i] = 1;", "at element 8 of 8"},
      {"for (int i = 1; i < 800; i += 3) k[i] = 1;", "at element 10 of 8"},
      {"for (int i = 7; i > -800; i -= 2) k[i] = 1;", "at element -1 of 8"},
      {"for (long i = 0; i < 1L << 56; i++) k[i << 2] = 1;", "at element 8 of 8"},
      {"for (int i = 0; i < (n + 70000) * (n + 70000); i++) k[0] = 1;", "overflows"},
      {"for (long i = 0; i < 1 << (n + 32); i++) k[0] = 1;", "overflows"},
      {"for (long i = 0; i < 65536 * 65536; i++) k[0] = 1;", "overflows"},
      {"for (long i = 0; i < 1 << 32; i++) k[0] = 1;", "overflows"},
      {"k[(n - 2147483647 - 1) / (n - 1) & 7] = 1;", "overflows"},
      {"for (int i = 0; i < 8 / n; i++) k[i] = 1;", "divided by zero"},
      {"for (long i = 0; i < 1L << 50; i++) for (long j = 0; j < 1L << 50; j++) k[j % 8] = 1;",
       "1.3e+30 iterations"},
      {"for (long i = 0; i < 1L << 56; i++) for (int j = 0; j < 8; j++) k[j] = 1;",
       "5.8e+17 iterations"},
      // No address or branch needs these values.
      {"for (int i = 0; i < 8; i++) k[i] = i / n;", "divided by zero in i / n"},
      {"for (int i = 0; i < 8; i++) k[i] %= i - 3;", "divided by zero"},
  }));
  const ProcessResult result = run_body(body);
  CHECK(result.ending.status == 2);
  CHECK_THAT(result.err, StartsWith("error: b.c:3: ") && Contains(cause));
}

TEST_CASE_METHOD(Folder, "a division or a shift that is guarded, or never reached, is no fault",
                 "[limits]") {
  const char* body = GENERATE(
      "if (n != 0) k[0] = 8 / n;", "k[0] = n ? 8 / n : 0;", "if (n == 0) return; k[0] = 8 / n;",
      "for (int i = 0; i < n; i++) k[i] = i / n;",
      "for (int i = 0; i < 8; i++) { if (i == 3) continue; k[i] = 8 / (i - 3); }",
      "for (int i = 0; i < 8; i += 2) k[i] = 8 / (i - 3);",
      "for (int i = 0; i < 8; i++) k[i] = 8 / (i - (i - 1));", "n = 2; k[0] = 8 / n;",
      "a[0][0] = 1.0 / n;", "for (int i = 0; i < 40; i++) k[(i < 31 ? 1 << i : 0) & 7] = 1;",
      "for (int i = 0; i < 40; i++) if (i < 31 && (1 << i) & 5) k[0] = 1;",
      "for (int i = 0; i < 8; i++) if (n > 0) k[(1 << (n - 1)) & 7] = 1;",
      "for (int i = 0; i < n; i++) k[i + (1 << (n - 1))] = 1;");
  CAPTURE(body);
  CHECK(run_body(body).err.empty());
}

TEST_CASE_METHOD(Folder, "a constant that overflows where no run can see it is noted", "[limits]") {
  const char* body =
      GENERATE("static int big[65537 * 65536]; big[0] = 1;",
               "enum { m = 65536 * 65536 }; k[m & 7] = 1;", "int m = 5000000000; k[m & 7] = 1;");
  CAPTURE(body);
  CHECK_THAT(run_body(body).err, Contains("note: b.c:3: a constant does not fit its type"));
}

TEST_CASE_METHOD(Folder, "a subscript that leaves its row but not its array is noted", "[limits]") {
  const ProcessResult result = run_body("for (int j = 0; j < 8; j++) a[2][j + 1] = 1;");
  CHECK(result.ending.ok());
  CHECK_THAT(result.err,
             Contains("b.c:3: a[2][j + 1] is out of bounds, at element 8 of a row of 8"));
}

TEST_CASE_METHOD(Folder, "names and flags reach the compiler, and no shell", "[limits]") {
  const std::string name = "it's $(touch ran) `touch ran`; touch ran.c";
  folder.write(name, read_text_file(program));
  const ProcessResult result = loopcast({"run", name, "--backend", "native", "-D", "X=$(touch ran)",
                                         "--set", "cflags=-O1 -DY=;touch${IFS}ran"});
  CAPTURE(result.err);
  CHECK(result.ending.ok());
  CHECK_FALSE(std::filesystem::exists(folder.path() / "ran"));
  CHECK_FALSE(std::filesystem::exists(folder.path() / "ran.c"));
}

TEST_CASE_METHOD(Folder, "an interrupt ends every child, and leaves the old outputs", "[limits]") {
  folder.write("long.c",
               "#include <stdlib.h>\ndouble a[8];\nvoid f(void) { for (long i = 0; i < 1L << 38; "
               "i++) a[rand() % 8] = 1; }\n");
  REQUIRE(loopcast({"run", "p.c", "-o", "out.csv"}).ending.ok());
  const std::string before = read_text_file(folder.path() / "out.csv");
  // The signal goes to loopcast alone, once it has two children. They must then go too.
  const char* script = R"(env --default-signal=INT "$@" & parent=$!
until set -- $(cat /proc/$parent/task/$parent/children); [ $# -ge 2 ]; do sleep 0.01; done
kill -INT $parent; wait $parent; echo $?
for child; do while grep -qs '^State:.[RSD]' /proc/$child/status; do sleep 0.01; done; done)";
  const ProcessResult result =
      run_program({"sh", "-c", script, "sh", program_path(), "run", "long.c", "--sweep", "seed=1,2",
                   "--jobs", "2", "-o", "out.csv"},
                  {.folder = folder.path(), .time_limit_s = 500});
  CHECK(result.ending.ok());
  CHECK(result.out == "130\n");
  CHECK(read_text_file(folder.path() / "out.csv") == before);
}
