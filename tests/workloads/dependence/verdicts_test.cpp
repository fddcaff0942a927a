// Verdicts, questions, assumptions and races on loops whose answers are plain by hand.
#include "tests/support/catch.hpp"
#include "tests/support/code.hpp"
#include "tests/support/errors.hpp"
#include "workloads/dependence/report.hpp"
#include "workloads/load/load.hpp"

namespace loopcast {
namespace {

using Catch::Matchers::Contains;
using dependence::LoopReport;
using dependence::Verdict;
using Words = std::vector<std::string>;

/// The code starts on line 1.
Workload load(const std::string& code, const Words& facts = {},
              const std::vector<Document>& params = {}) {
  const std::string globals =
      "double A[99][99], x[99], y[99], g; int at[99], h[16]; int printf(const char *, ...), "
      "rand(void); "
      "void *malloc(unsigned long), *memset(void *, int, unsigned long); double fmin(double, "
      "double); ";
  Workload workload =
      test::workload_from_code(globals + code, {.params = params, .must_run = false});
  for (const std::string& fact : facts)
    dependence::add_assumptions(workload, Document::scalar(fact, {"--assume"}));
  return workload;
}

LoopReport first_loop(const std::string& code, const Words& facts = {}) {
  return dependence::analyze_loops(load(code, facts)).at(0);
}

std::string body(const std::string& statements) {
  return "void f(int n, int m) { " + statements + " }";
}

struct Example {
  std::string code;
  Verdict verdict;
  std::string reason;
};

void check_all(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    CAPTURE(example.code);
    const LoopReport report =
        first_loop(example.code.starts_with("void") ? example.code : body(example.code));
    CHECK(to_string(report.verdict) == to_string(example.verdict));
    CHECK_THAT(report.reason, Contains(example.reason));
  }
}

TEST_CASE("Independent iterations are parallel, with their private variables", "[dependence]") {
  constexpr Verdict parallel = Verdict::Parallel;
  check_all({
      {"for (int i = 0; i < n; i += 2) x[i] = x[i + 1];", parallel, "independent"},
      {"int j; double t; for (int i = 0; i < n; i++) for (j = 0; j < m; j++) { t = A[i][j]; "
       "A[i][j] = t * t; }",
       parallel, "; private: j, t"},
      {"double t[99]; for (int i = 0; i < n; i++) { for (int j = 0; j < m; j++) t[j] = A[i][j]; "
       "for (int j = 1; j < m; j++) A[i][j] = t[j - 1]; }",
       parallel, "; private: t"},
      {"double t[99]; for (int i = 0; i < n; i++) { memset(t, 0, sizeof t); t[at[i]] += 1; y[i] = "
       "t[3]; }",
       parallel, "; private: t"},
      {"double t; for (int i = 0; i < n; i++) { if (x[i] > 0) t = 1; else t = 2; y[i] = t; }",
       parallel, "; private: t"},
      {"double t; for (int i = 0; i < n; i++) y[i] = t = x[i]; printf(\"%f\", t);", parallel,
       "lastprivate: t"},
      {"for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) g = x[j];", parallel,
       "firstprivate: g; lastprivate: g"},
      {"for (int ii = 0; ii < n; ii += m) for (int i = ii; i < ii + m; i++) x[i] = 0;", parallel,
       "independent"},
      {"void f(int n, double *restrict a) { for (int i = 0; i < n; i++) for (int j = 0; j < n; "
       "j++) for (int k = 1; k < n; k++) a[(i * n + j) * n + k] = a[(i * n + j) * n + k - 1]; }",
       parallel, "independent"},
      {"void f(int n, double a[n], double b[n]) { for (int i = 1; i < n; i++) a[i] = b[i - 1]; }",
       parallel, "independent"},
      {"void clear(double *row); void f(void) { for (int i = 0; i < 99; i++) clear(A[i]); } void "
       "clear(double *row) { row[0] = row[98]; }",
       parallel, "independent"},
  });
}

TEST_CASE("Sums, products, minima and maxima are reductions", "[dependence]") {
  constexpr Verdict reduction = Verdict::Reduction;
  check_all({
      {"for (int i = 0; i < n; i++) g = x[i] + g - y[i];", reduction, "sum into g"},
      {"for (int i = 0; i < n; i++) g *= x[i];", reduction, "product into g"},
      {"for (int i = 0; i < n; i++) g = fmin(g, x[i]);", reduction, "minimum into g"},
      {"for (int i = 0; i < n; i++) if (x[i] > y[m]) y[m] = x[i];", reduction, "maximum into y[m]"},
      {"for (int i = 0; i < n; i++) h[at[i]]++;", reduction, "sum into h[at[i]]"},
      {"for (int i = 0; i < n; i++) { g += x[i]; y[i] = g; }", Verdict::Serial, "g on line 1"},
      {"for (int i = 0; i < n; i++) g = x[i] - g;", Verdict::Serial, "g on line 1"},
      {"for (int i = 0; i < n; i++) { g += x[i]; g *= 2; }", Verdict::Serial, "g on line 1"},
  });
}

TEST_CASE("A serial loop names two references and two iterations, or what else holds it back",
          "[dependence]") {
  constexpr Verdict serial = Verdict::Serial;
  check_all({
      {"for (int i = 3; i < n; i++)\nx[i] =\nx[i - 3];", serial,
       "i = 3 writes x[i] on line 2, and i = 6 reads that element as x[i - 3] on line 3"},
      {"for (int i = 0; i < n; i++) x[i] = x[i + 1];", serial,
       "i = 0 reads x[i + 1] on line 1, and i = 1 writes that element as x[i]"},
      {"for (int i = 0; i < n; i++) x[i / 2] = y[i];", serial,
       "i = 0 writes x[i / 2] on line 1, and i = 1 writes it"},
      {"for (int i = 0; i < n; i++) x[i] = x[(i + 1) % n];", serial, "x[(i + 1) % n]"},
      {"for (int i = 0; i < n; i++) if (x[i] > 0) g = x[i];", serial,
       "the last iteration may not set it"},
      {"for (int i = 0; i < n; i++) if (x[i] > 0) break;", serial, "leave early"},
      {"for (int i = 0; i < n; i++) x[i] = rand();", serial, "calls rand"},
      {"for (int i = 0; i < n; i++) printf(\"%f\", x[i]);", serial, "calls printf"},
      {"while (g > 1) g /= 2;", serial, "number of iterations"},
      {"void use(int i); void f(void) { for (int i = 0; i < 99; i++) use(i); } void use(int i) { g "
       "= x[i]; y[i] = g; }",
       serial, "g is only scratch"},
      {"void f(double *a, double *b) { for (int i = 0; i < 50; i++) a[i] = b[i + 1]; } void "
       "all(void) { f(x, y); f(x, x); }",
       serial, "b[i + 1]"},
  });
}

TEST_CASE("An unknown loop asks a question whose answer makes it parallel", "[dependence]") {
  const std::vector<std::pair<std::string, std::string>> examples{
      {body("for (int i = 0; i <= 5; i++) x[i + n] = x[i];"), "parallel if n > 5"},
      {body("for (int i = 0; i < m; i++) x[i + n] = x[i];"), "parallel if n >= m"},
      {body("for (int i = 1; i < m; i++) if (n) x[i] = x[i - 1];"), "parallel if n == 0"},
      {body("for (int i = 0; i < 9; i++) for (int j = 0; j < m; j++) x[i * n + j] += 1;"),
       "parallel if n >= m"},
      {body("for (int i = 0; i < n; i++) x[at[i]] = y[i];"), "parallel if at holds no value twice"},
      {body("for (int i = 0; i < n; i++) for (int k = at[i]; k < at[i + 1]; k++) x[k] = 0;"),
       "parallel if the values in at never fall"},
      {body("for (int i = 0; i < n; i++) x[i] = x[at[i]];"),
       "parallel if no iteration uses an element of x that another writes"},
      {"void f(double *a, double *b) { for (int i = 0; i < 9; i++) a[i] = b[i]; }",
       "parallel if a and b do not overlap"},
      {"void f(double **a) { for (int i = 0; i < 9; i++) a[i][0] = 0; }",
       "parallel if the rows of a do not overlap"},
      {"struct S { int gap; }; void f(struct S *s) { for (int i = 0; i < 4; i++) x[i + s->gap] = "
       "x[i]; }",
       "parallel if s->gap > 3"},
      {"void unseen(int); void f(void) { for (int i = 0; i < 9; i++) unseen(i); }",
       "parallel if its iterations are independent"},
  };
  for (const auto& [code, question] : examples) {
    CAPTURE(code);
    const LoopReport report = first_loop(code);
    CHECK(report.verdict == Verdict::Unknown);
    CHECK(report.question == question);
    CHECK(first_loop(code, report.answers).verdict == Verdict::Parallel);
  }
  CHECK(first_loop(examples[0].first, {"n > 4"}).verdict == Verdict::Unknown);
  CHECK(first_loop(examples[0].first, {"n > 0", "n < 4"}).verdict == Verdict::Serial);
}

TEST_CASE("Pointers that are distinct at every visible call are distinct arrays", "[dependence]") {
  const std::string step =
      "void step(double *a, double *b) { for (int i = 1; i < 98; i++) a[i] = b[i - 1]; } int "
      "main(void) { "
      "double *u = malloc(800), *v = malloc(800); for (int t = 0; t < 9; t++) { step(u, v); double "
      "*w = u; ";
  CHECK(first_loop(step + "u = v; v = w; } }").verdict == Verdict::Parallel);
  CHECK(first_loop(step + "v = w; } }").verdict == Verdict::Unknown);
}

TEST_CASE("A variable can be declared private or shared", "[dependence]") {
  const std::string guarded = body(
      "double t; for (int i = 0; i < n; i++) { if (x[i] > 0) t = x[i]; if (x[i] > 0) y[i] = t; }");
  CHECK(first_loop(guarded).verdict == Verdict::Serial);
  CHECK_THAT(first_loop(guarded, {"private(t)"}).reason, Contains("independent; private: t"));
  const std::string flag = body("for (int i = 0; i < n; i++) if (x[i] > 0) g = 1;");
  CHECK(first_loop(flag).verdict == Verdict::Serial);
  CHECK(first_loop(flag, {"shared g"}).reason == "its iterations are independent");
}

TEST_CASE("An assumption that the run contradicts is an error", "[dependence]") {
  const auto error = [](const std::string& code, const std::string& fact) {
    return test::error_of(
        [&] { load(code, {fact}, {test::param("n", "4"), test::param("m", "9")}); });
  };
  const std::string shift = body("for (int i = 0; i < m; i++) x[i + n] = x[i];");
  CHECK_THAT(error(shift, "n > 5"),
             Contains("'n > 5' does not hold: n is 4 at the loop on line 1"));
  CHECK(error(shift, "n > 3 && m < 2 * n + 2") == "no error");
  CHECK_THAT(error(shift, "independent(x) in f:1"), Contains("i = 0 writes x[i + n]"));
  CHECK_THAT(error(body("for (int i = 0; i < m; i++) { y[i] = g; g = x[i]; }"), "private(g) in 1"),
             Contains("does not hold"));
  CHECK_THAT(error(body("for (int i = 0; i < m; i++) at[i] = i / 2; for (int i = 0; i < m; i++) "
                        "x[at[i]] = n;"),
                   "unique(at)"),
             Contains("at[i] on line 1 is given a value twice"));
  CHECK_THAT(
      error("int to[3] = {2, 0, 2}; " + body("for (int i = 0; i < 3; i++) x[to[i]] = n + m;"),
            "unique(to)"),
      Contains("to[0] and to[2] are both 2"));
  CHECK_THAT(error("void copy(double *a, double *b) { for (int i = 0; i < 9; i++) a[i] = b[i]; } " +
                       body("copy(x + n, x + m);"),
                   "distinct(a, b)"),
             Contains("a and b reach the same elements"));

  CHECK_THAT(error(shift, "nn > 5"), Contains("unknown variable 'nn'"));
  CHECK_THAT(error(shift, "n = 5"), Contains("cannot be read") && Contains("distinct(a, b)"));
  CHECK_THAT(error(shift, "0 < n < 9"), Contains("chains comparisons"));
  CHECK_THAT(error(shift, "privat(x)"), Contains("did you mean 'private'"));
  CHECK_THAT(error(shift, "n > 3 in h"), Contains("unknown loop or function 'h'"));
}

TEST_CASE("A workload hides macros, constants and arguments from the analysis", "[dependence]") {
  const std::string loop = "for (int i = 0; i <= 5; i++) a[i + K] = a[i]; }\n";
  for (const std::string& start :
       Words{"params: {K: 8}\ncode: |\n  double a[20]; void f(void) { ",
             "params: {K: 8}\ncode: |\n  double a[20]; void f(int K) { ",
             "code: |\n  #define K 8\n  double a[2 * K]; void f(void) { ",
             "code: |\n  enum { K = 8 }; double a[20]; void f(void) { ",
             "code: |\n  const int K = 8; double a[20]; void f(void) { "}) {
    const std::string file = start + loop;
    CAPTURE(file);
    const auto report = [&](const std::string& more) {
      return dependence::analyze_loops(load_workload(parse_document(file + more, "w.yaml"), {}))
          .at(0);
    };
    CHECK(report("").verdict == Verdict::Parallel);
    CHECK(report("unknown: [K]").question == "parallel if K > 5");
    CHECK(report("unknown: [K]\nassume: K > 5").verdict == Verdict::Parallel);
    CHECK_THAT(test::error_of([&] { report("unknown: [K]\nassume: [K > 8]"); }),
               Contains("w.yaml:") && Contains("K is 8"));
  }
}

TEST_CASE("A marked loop has a race unless its clauses or locks cover every conflict",
          "[dependence]") {
  const auto race = [](const std::string& clauses, const std::string& statement) {
    return first_loop("int omp_get_thread_num(void); " +
                      body("int j; double t;\n#pragma omp parallel for " + clauses +
                           "\nfor (int i = 1; i < n; i++)\n" + statement))
        .race;
  };
  CHECK_THAT(race("", "g += x[i];"), Contains("add reduction(+: g)"));
  CHECK_THAT(race("", "for (j = 0; j < m; j++) A[i][j] = 0;"), Contains("add private(j)"));
  CHECK_THAT(race("", "x[i] = x[i - 1];"), Contains("i = 1 writes x[i] on line 4"));
  CHECK(race("collapse(2)", "for (j = 0; j < m; j++) A[i][j] = 0;").empty());
  CHECK(race("private(t) reduction(+: g)", "{ t = x[i]; g += t; }").empty());
  CHECK(race("", "#pragma omp critical\ng = g * 2 + x[i];").empty());
  CHECK(race("", "y[omp_get_thread_num()] += x[i];").empty());
  CHECK(race("", "x[at[i]] = 0;").empty());
}

TEST_CASE("A loop with subscripted subscripts says whether a run-time test can settle it",
          "[dependence]") {
  const Workload workload =
      load(body("double t; for (int i = 0; i < n; i++) { t = y[i]; x[at[i]] = t; h[at[i]] += 1; }"
                "for (int i = 1; i < n; i++) { x[at[i]] = 0; y[i] = y[i - 1]; }"));
  const std::vector<LoopReport> reports = dependence::analyze_loops(workload);
  const auto name = [&](int id) { return workload.program.variables[id].name; };
  CHECK(name(reports[0].scoping.privates.at(0)) == "t");
  CHECK(reports[0].testable);
  CHECK_FALSE(reports[1].testable);
}

TEST_CASE("A sum into a narrow integer is a reduction, and a maximum that is cut short is none",
          "[dependence]") {
  check_all({
      {"short s = 0; for (int i = 0; i < n; i++) s = s + at[i]; h[0] = s;", Verdict::Reduction,
       "sum into s"},
      {"long s = 0; for (int i = 0; i < n; i++) s = (short)s + at[i]; h[0] = s;", Verdict::Serial,
       "writes s"},
      {"short s = 0; for (int i = 0; i < n; i++) s = at[i] > s ? at[i] : s; h[0] = s;",
       Verdict::Serial, "writes s"},
  });
}

TEST_CASE("A loop that would take too much work is unknown", "[dependence]") {
  std::string guard = "1";
  for (int prime : {3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41})
    guard += " && (i * 7 + j * 5 + n) % " + std::to_string(prime) + " != 1";
  const LoopReport report =
      first_loop(body("for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) if (" + guard +
                      ") x[i + j] = x[i - j];"));
  CHECK(report.verdict == Verdict::Unknown);
  CHECK_THAT(report.reason, Contains("limit of work"));
}

}  // namespace
}  // namespace loopcast
