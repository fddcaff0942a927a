// Workloads: parameters, the choice of entry, the driver, and the data that a file supplies.
#include <algorithm>

#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/workloads/reading.hpp"
#include "workloads/data/generators.hpp"
#include "workloads/data/matrix.hpp"
#include "workloads/load/load.hpp"

namespace loopcast::test {
namespace {

using Catch::Matchers::Contains;
using Catch::Matchers::StartsWith;
using Values = std::vector<std::int64_t>;

Workload from_yaml(const std::string& text, const WorkloadOptions& options = {}) {
  return load_workload(parse_document(text, "w.yaml"), options);
}

std::string driver_of(const std::string& code, const WorkloadOptions& options = {}) {
  const ir::Program program = workload_from_code(code, options).program;
  return steps_of(program, program.driver);
}

Values generated(const std::string& values, std::uint64_t seed = 1) {
  const Workload workload = from_yaml(
      "code: 'void f(int n, short *v) {}'\nparams: {n: 6}\n"
      "arrays: {v: {extent: n, values: " +
          values + "}}",
      {.seed = seed});
  return *variable_named(workload.program, "v").values;
}

TEST_CASE("A parameter replaces a macro, an enumerator, a constant or a global", "[front]") {
  const TempDir folder;
  folder.write("my sizes.h",
               "#if !defined(A) && !defined(B)\r\n#define A 1\r\n#define B 2\r\n#endif\r\n");
  const std::string file = folder.write("k.c", R"(#include "my sizes.h"
    #define C \
      3
    enum { D = 4, E }; static const int F = 6; int g = 7;
    char x[A][B][C][E][F][H];
    void f(void) { for (int i = 0; i < g; i++); })");
  const ir::Program program =
      load_workload(Document::scalar(file),
                    {.params = {param("A", "1e1"), param("C", "A + 1"), param("D", "20"),
                                param("F", "30"), param("g", "40"), param("H", "5")},
                     .defines = {"H=1"}})
          .program;
  CHECK(declaration_of(program, "x") == "char x[10][2][11][21][30][5]");
  CHECK(variable_named(program, "g").initializer->integer == 40);
  CHECK(ir::all_loops(program).at(0).stmt->position.line == 6);
}

TEST_CASE("A parameter that is unknown or does not fit is refused where it was given", "[front]") {
  const std::string code = "#define STEPS 3\nvoid f(int size) { while (size--); }";
  CHECK_THAT(refusal_of(code, {.params = {param("STEP", "1")}}),
             StartsWith("--set STEP=1") && Contains("did you mean 'STEPS'"));
  CHECK_THAT(refusal_of(code, {.params = {param("size", "3e9")}}), Contains("out of range"));
  CHECK_THAT(refusal_of(code, {.params = {param("size", "2.5")}}), Contains("whole number"));
  CHECK_THAT(refusal_of(code, {.params = {param("size", "size + 1")}}), Contains("itself"));
  CHECK_THAT(refusal_of(code), StartsWith("code.c:2: ") && Contains("--set size="));
}

TEST_CASE("A parameter stands for what main would read from its command line", "[front]") {
  const std::string code = R"(int main(int argc, char **argv) {
    if (argc != 2) { puts("usage"); return 1; }
    int n = atoi(argv[1]), steps = argc > 2 ? atoi(argv[2]) : 10;
    for (int i = 0; i < n * steps; i++);
  })";
  CHECK_THAT(refusal_of(code), StartsWith("code.c:3: ") && Contains("--set n="));
  CHECK(steps_of(workload_from_code(code, {.params = {param("n", "8")}}).program, 0) == "8; 10; 0");
}

TEST_CASE("The entry is the named function, else scop's, else main, else the uncalled one",
          "[front]") {
  const std::string scop = "void k(void) {\n#pragma scop\n}\n";
  const std::string pair = "void a(void) {} void b(void) { a(); }";
  CHECK(driver_of(scop + pair + "int main(void) {}", {.entry = "a"}) == "a()");
  CHECK(driver_of(scop + pair + "int main(void) {}") == "k()");
  CHECK(driver_of(pair + "int main(void) {}") == "main()");
  CHECK(driver_of(pair) == "b()");
  CHECK(driver_of(pair + "void c(void) {}", {.setup = "c"}) == "c(); b()");
  CHECK_THAT(refusal_of(pair + "void c(void) {}"), Contains("b, c") && Contains("--entry"));
  CHECK(workload_from_code(pair + "void c(void) {}", {.must_run = false}).program.driver == -1);
}

TEST_CASE("Arguments come from constants up the calls, and arrays keep their identity", "[front]") {
  const std::string code = R"(
    void k(int n, int m, float w, double v, double A[n][m], double *x, double *y) { x[0] = y[0]; }
    void fill(double *z, int m) {}
    void outer(int size, double v) { double A[size][3], b[9]; fill(b, 1); k(size + 1, 3, 0.25, v * v, A, b, b); }
    int main(void) { int n = 2 * 5; double v; mystery(&v); outer(n, v); })";
  const Workload workload = workload_from_code(code, {.entry = "k"});
  CHECK(steps_of(workload.program, workload.program.driver) == "k(11, 3, 0.25, 1.5, A, x, x)");
  CHECK(declaration_of(workload.program, "A") == "double A[11][3]");
  CHECK(declaration_of(workload.program, "x") == "double x[]");
  CHECK(workload.params.at("n") == "11");
  CHECK(driver_of(code, {.params = {param("m", "4")}, .entry = "k", .setup = "fill"}) ==
        "fill(x, 4); k(11, 4, 0.25, 1.5, A, x, x)");
}

TEST_CASE("Main runs first when the entry needs its index arrays", "[front]") {
  const std::string code = R"(
    void k(int count, int *at, double *x) { for (int i = 0; i < count; i++) x[at[i]] = 0; }
    int main(void) {
      int n = 4, at[n]; double x[n];
      at[0] = 1;
      k(n, at, x);
      verify(x);
    })";
  const ir::Program program =
      workload_from_code(code, {.params = {param("count", "9")}, .entry = "k"}).program;
  CHECK(steps_of(program, program.driver) == "main()");
  CHECK(steps_of(program, 1) == "9; at[0] = 1; k(9, at, x); verify(x)");
  CHECK(program.functions[1].body.body.at(4).kind == ir::Stmt::Kind::Timed);
  CHECK_THAT(program.notes.at(0), Contains("main runs untimed") && Contains("'at'"));
}

TEST_CASE("Main runs first for an array of integers only if the entry steers by them", "[front]") {
  const auto driver = [](const std::string& body) {
    return driver_of("int all[9] = {0}; double x[9];\nvoid k(int *out, int *at) { " + body +
                         " }\nint main(void) { int own[9]; all[1] = 3; k(own, all); }",
                     {.entry = "k"});
  };
  CHECK(driver("out[0] = at[1];") == "k(out, all)");
  CHECK(driver("out[0] = x[at[1]];") == "main()");
  CHECK(driver("out[0] = 1; x[out[1]] = 0;") == "main()");
  CHECK(driver("while (*out > 0) out++;") == "main()");
  CHECK(driver("while (out != at) *out++ = 0;") == "main()");
}

TEST_CASE("A size from the input is named, also where no counter runs up to it", "[front]") {
  const std::string code =
      "int main(int argc, char **argv) {\nint n = atoi(argv[1]);\nfor (int s = 1; s < n; s *= 2); "
      "}";
  CHECK_THAT(refusal_of(code), StartsWith("code.c:2: ") && Contains("--set n="));
  CHECK_THROWS_AS(workload_from_code(code), skeleton::MissingNumber);
  CHECK(workload_from_code(code, {.must_run = false}).program.driver == -1);
}

TEST_CASE("A global size that nothing sets before the entry is refused", "[front]") {
  const std::string code =
      "int n; void init(void) { n = 5; } void k(void) { for (int i = 0; i < n; i++); }";
  CHECK_THAT(refusal_of(code, {.entry = "k"}), Contains("'n'") && Contains("--setup"));
  CHECK(driver_of(code, {.setup = "init"}) == "init(); k()");
  const Document kernel = parse_document("entry: k\ncode: " + code, "w.yaml");
  CHECK_THAT(refusal([&] { load_kernel(kernel, {}); }), Contains("'n'") && Contains("--setup"));
}

TEST_CASE("Rows of pointers are built from the workload's extents", "[front]") {
  const std::string code = "code: 'void f(int n, float **A) { A[0][0] = 0; }'\nparams: {n: 3}\n";
  CHECK_THAT(refusal([&] { from_yaml(code); }), Contains("extent: [n, m]"));
  const ir::Program program = from_yaml(code + "arrays: {A: {extent: [n, n + 2]}}").program;
  CHECK(declaration_of(program, "A") == "float A[15]");
  CHECK(steps_of(program, program.driver) == "0; A_rows[row] = A + row * 5; f(3, A_rows)");
}

TEST_CASE("Mistakes in a workload file point at its own lines", "[front]") {
  const auto refusal_for = [](const std::string& text) {
    return refusal([&] { from_yaml(text); });
  };
  const std::string code =
      "name: w\ncode: |\n  void f(double *a) {\n    if (a[0] > 0) log_it();\n  }\n";
  const std::string valid = code + "skip: [log_it]\n";
  CHECK_THAT(refusal_for(code), StartsWith("w.yaml:4: ") && Contains("log_it"));
  CHECK_THAT(refusal_for(valid + "array: {}"), StartsWith("w.yaml:7: ") && Contains("'arrays'"));
  CHECK_THAT(refusal_for(valid + "arrays: {b: {extent: 1}}"),
             StartsWith("w.yaml:7: ") && Contains("'b'"));
  CHECK_THAT(refusal_for(valid + "arrays: {a: {values: [1]}}"),
             Contains("not an array of integers"));
  CHECK_THAT(refusal_for(valid + "probabilities: {3: 0.1}"), Contains("no condition on line 3"));
  CHECK_THAT(refusal_for(valid + "probabilities: {4: 2}"), Contains("not a probability"));
  CHECK(from_yaml(valid + "probabilities: {4: 0.25}").probabilities.at(4) == 0.25);
}

TEST_CASE("The resolved workload gives the same program", "[front]") {
  const TempDir folder;
  folder.write("k.c", "float a[N][M]; void f(void) {} void g(void) {}");
  const std::string file = folder.write("w.yaml", "source: k.c\nparams: {N: 1}");
  const Workload first = load_workload(
      Document::scalar(file), {.params = {param("N", "8")}, .defines = {"M=3"}, .entry = "g"});
  const ir::Program again = from_yaml(to_yaml(first.resolved)).program;
  CHECK(declaration_of(again, "a") == "float a[8][3]");
  CHECK(steps_of(again, again.driver) == "g()");
}

TEST_CASE("Generators give what their names say, by seed", "[front]") {
  CHECK(generated("identity") == Values{0, 1, 2, 3, 4, 5});
  CHECK(generated("{linear: [n, -2]}") == Values{6, 4, 2, 0, -2, -4});
  CHECK(generated("{constant: n / 2}") == Values(6, 3));
  const Values shuffled = generated("permutation");
  CHECK(std::is_permutation(shuffled.begin(), shuffled.end(), generated("identity").begin()));
  CHECK(shuffled == generated("permutation"));
  CHECK(shuffled != generated("permutation", 2));
  Values drawn = generated("{random: [10, 20]}");
  std::sort(drawn.begin(), drawn.end());
  CHECK(drawn == generated("{sorted: [10, 20]}"));
  CHECK((drawn.front() >= 10 && drawn.back() <= 20));
  CHECK_THAT(refusal([] { generated("{constant: 40000}"); }), Contains("does not fit"));
  CHECK_THAT(refusal([] { generated("[1, 2]"); }), Contains("6 elements"));
  CHECK_THAT(refusal([] { generated("{random: [2, 1]}"); }), Contains("empty"));
}

TEST_CASE("The random stream is SplitMix64", "[front]") {
  // From seed 0 its first output is 0xe220a8397b1dcdaf.
  CHECK(RandomStream(0, "").between(0, 0xffffffff) == 0x7b1dcdaf);
}

TEST_CASE("A Matrix Market file gives index arrays and sizes", "[front]") {
  const TempDir folder;
  folder.write("m.mtx",
               "%%MatrixMarket matrix coordinate real symmetric\r\n% note\r\n\r\n3 3 3\r\n3\t1 "
               "2.5\r\n1 1 1\r\n 3 2 -1e3\r\n");
  const Workload workload = load_workload(Document::scalar(folder.write("w.yaml", R"(
code: 'int start[N + 1]; void f(int count, int *row, int *column) {}'
matrix: {file: m.mtx, rows: N, nonzeros: count, row_starts: start, row_indices: row, column_indices: column})")),
                                          {});
  CHECK(workload.params.at("count") == "5");
  CHECK(*variable_named(workload.program, "start").values == Values{0, 2, 3, 5});
  CHECK(*variable_named(workload.program, "row").values == Values{0, 0, 1, 2, 2});
  CHECK(*variable_named(workload.program, "column").values == Values{0, 2, 2, 0, 1});
}

TEST_CASE("A broken Matrix Market file is refused at its line", "[front]") {
  const auto refusal_for = [](const std::string& text) {
    return refusal([&] { read_matrix_market(text, "m.mtx"); });
  };
  const std::string banner = "%%MatrixMarket matrix coordinate pattern general\n";
  CHECK_THAT(refusal_for("2 2 0\n"), StartsWith("m.mtx:1: "));
  CHECK_THAT(refusal_for(banner + "2 2 1\n0 1\n"),
             StartsWith("m.mtx:3: ") && Contains("from 1 to 2"));
  CHECK_THAT(refusal_for(banner + "2 2 2\n1 1\n"),
             Contains("promises 2 entries, but the file has 1"));
  CHECK_THAT(refusal_for(banner + "2 99999999999 1\n"), StartsWith("m.mtx:2: "));
}

TEST_CASE("Generated matrices have the shape that was asked for", "[front]") {
  const auto columns = [](const std::string& shape) {
    Params params;
    return *bind_matrix(parse_document("{column_indices: c, " + shape + "}", "w.yaml"), 1, params)
                .at("c")
                .values;
  };
  CHECK(columns("banded: {rows: 4, half_width: 1}") == Values{0, 1, 0, 1, 2, 1, 2, 3, 2, 3});
  const Values scattered = columns("random: {rows: 50, columns: 4, per_row: 3}");
  REQUIRE(scattered.size() == 150);
  for (std::size_t at = 0; at < scattered.size(); at += 3) {
    CHECK((scattered[at] < scattered[at + 1] && scattered[at + 1] < scattered[at + 2] &&
           scattered[at + 2] < 4));
  }
}

}  // namespace
}  // namespace loopcast::test
