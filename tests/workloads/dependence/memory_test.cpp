// Values that pass through structs and pointers, counters that count round, and unseen calls.
#include "tests/support/catch.hpp"
#include "tests/support/code.hpp"
#include "workloads/dependence/report.hpp"
#include "workloads/transform/annotate.hpp"

namespace loopcast {
namespace {

using Catch::Matchers::Contains;
using dependence::LoopReport;
using dependence::Verdict;

const std::string preamble = R"(
void *malloc(unsigned long), *memcpy(void *, const void *, unsigned long);
int scanf(const char *, ...);
typedef struct { int n, gap; double *a, *b; int t[4], z; } G;
double x[400], y[400]; int at[100];
void unseen(G *);
static G make(int gap) { G g = {100, gap, x, y}; return g; }
static void set(G *g, int gap) { g->gap = gap; }
static void swap(double **a, double **b) { double *t = *a; *a = *b; *b = t; }
#define SHIFT(by) here: for (int i = 0; i < 100; i++) x[i + (by)] = x[i] + 1;
#define COPY(to, from) here: for (int i = 1; i < 99; i++) to[i] = from[i - 1];
)";

/// On the loop labelled `here`.
LoopReport report_on(const std::string& statements) {
  const Workload workload = test::workload_from_code(
      preamble + "void f(int n) { G g = make(100); " + statements + " }", {.must_run = false});
  for (const LoopReport& report : dependence::analyze_loops(workload)) {
    if (report.label == "here") return report;
  }
  FAIL("no loop is labelled");
  return {};
}

TEST_CASE("Sizes and pointers are followed through structs", "[dependence]") {
  const std::string code = GENERATE(
      "SHIFT(g.gap)", "G h = g; g.gap = 1; SHIFT(h.gap)", "g.z = 100; g.t[at[0]] = 1; SHIFT(g.z)",
      "G *p = malloc(sizeof *p); set(p, 100); for (int t = 0; t < n; t++) { SHIFT(p->gap) }",
      "for (int t = 0; t < n; t++) { COPY(g.a, g.b) double *w = g.a; g.a = g.b; g.b = w; }",
      "double *u = x, *v = y; for (int t = 0; t < n; t++) { COPY(u, v) swap(&u, &v); }");
  CAPTURE(code);
  CHECK(report_on(code).verdict == Verdict::Parallel);
}

TEST_CASE("A field is forgotten however it may be changed", "[dependence]") {
  const std::string code = GENERATE(
      "set(&g, 1); SHIFT(g.gap)", "int *p = &g.gap; *p = 1; SHIFT(g.gap)",
      "for (int t = 0; t < 3; t++) { SHIFT(g.gap) g.gap = 1; }",
      "if (y[0] > 0) g.gap = 1; SHIFT(g.gap)",
      "G h = g, *p = y[0] > 0 ? &g : &h; p->gap = 1; SHIFT(g.gap)", "g = make(1); SHIFT(g.gap)",
      "G h = make(1); memcpy(&g, &h, sizeof g); SHIFT(g.gap)", "((int *)&g)[1] = 1; SHIFT(g.gap)",
      "scanf(\"%d\", &g.gap); SHIFT(g.gap)", "unseen(&g); SHIFT(g.gap)",
      "G h[2]; h[0] = g; h[at[0]].gap = 1; SHIFT(h[0].gap)",
      "G *all[2] = {&g, &g}; all[at[0]]->gap = 1; SHIFT(g.gap)",
      "int *all[2] = {&g.gap, &g.gap}; *all[at[0]] = 1; SHIFT(g.gap)",
      "union { G g; int w[2]; } u; u.g = g; u.w[1] = 1; SHIFT(u.g.gap)",
      "G h = y[0] > 0 ? g : make(1); SHIFT(h.gap)",
      "for (int t = 0; t < n; t++) g.gap--; SHIFT(g.gap)",
      "for (int t = 0; t < 9; t++) { SHIFT(g.gap) for (int u = 0; u < t; u++) set(&g, u); }",
      "for (int t = 0; t < 9; t++) { COPY(g.a, g.b) g.a = g.b; }",
      "for (int t = 0; t < 9; t++) if (y[t] > 0) { g.b = x; break; } COPY(g.a, g.b)");
  CAPTURE(code);
  CHECK(report_on(code).verdict >= Verdict::Unknown);
}

TEST_CASE("An unsigned counter that counts down past zero has all its iterations", "[dependence]") {
  const std::string header =
      GENERATE("for (unsigned long i = 99; i-- > 0;)", "for (unsigned i = 99; i--;)",
               "for (unsigned i = n; i--;)", "for (unsigned char i = 99; i-- > 0;)",
               "for (unsigned long i = 98; i != -1ul; i--)", "for (int i = 98; i != -1ul; i--)");
  CAPTURE(header);
  CHECK(report_on("here: " + header + " x[i] = x[i + 1];").verdict == Verdict::Serial);
  CHECK_THAT(report_on("here: " + header + " x[i] = y[i];").reason, Contains("independent"));
  CHECK_FALSE(report_on("here: " + header + " x[i] = y[i];").obstacle.empty());
}

TEST_CASE("A counter that must wrap around to reach its limit is not trusted", "[dependence]") {
  CHECK(report_on("here: for (unsigned char i = 250; i != 5; i++) x[i] = x[i + 1];").verdict ==
        Verdict::Serial);
}

TEST_CASE("Unseen code is no witness of a conflict on a global", "[dependence]") {
  CHECK(report_on("here: for (int i = 0; i < n; i++) { x[i] = 0; unseen(0); }").question ==
        "parallel if its iterations are independent");
}

TEST_CASE("Updates that no clause can name are made atomic, unless all threads would queue",
          "[dependence]") {
  const auto annotated = [](const std::string& statement) {
    return transform::annotate(test::workload_from_code(
        "struct P { double x, f; }; struct S { int *start; double *v, sum; };\n"
        "void f(int n, struct P *restrict p, struct S *restrict s) {\n"
        "for (int i = 0; i < n; i++)\n" +
            statement + "\n}",
        {.must_run = false}));
  };
  CHECK_THAT(
      annotated("for (int j = 0; j < i; j++) {\np[i].f += p[j].x;\np[j].f -= p[i].x;\n}").text,
      Contains("parallel for\nfor (int i") && Contains("atomic\np[i].f") &&
          Contains("atomic\np[j].f"));
  const transform::Annotated summed = annotated("s->sum += p[i].x;");
  CHECK_THAT(summed.text, !Contains("#pragma"));
  CHECK_THAT(summed.notes.at(0), Contains("collect it in a local variable"));
}

TEST_CASE("The rows of a sparse matrix in a struct are parallel if their starts never fall",
          "[dependence]") {
  Workload workload = test::workload_from_code(
      "struct M { int n, *start; double *v; };\n"
      "void f(struct M *m) { for (int i = 0; i < m->n; i++)\n"
      "for (int k = m->start[i]; k < m->start[i + 1]; k++) m->v[k] = i; }",
      {.must_run = false});
  CHECK(dependence::analyze_loops(workload).at(0).question ==
        "parallel if the values in m->start never fall");
  CHECK_THAT(transform::annotate(workload).text, !Contains("#pragma"));
  dependence::add_assumptions(workload, Document::scalar("increasing(m->start)"));
  CHECK(dependence::analyze_loops(workload).at(0).verdict == Verdict::Parallel);
}

}  // namespace
}  // namespace loopcast
