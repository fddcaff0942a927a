// Assumptions that only the run's own values can contradict.
#include "sim/checks/trial.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/code.hpp"
#include "tests/support/errors.hpp"
#include "workloads/dependence/report.hpp"

namespace loopcast {
namespace {

using Catch::Matchers::Contains;

/// The loop is on line 2. `at` starts as 0, 1, 2 and so on, and `zero` is 0 in a way that only a
/// run shows.
std::vector<std::string> trial(const std::string& change, const std::string& loop,
                               const std::string& fact) {
  Workload workload = test::workload_from_code(
      "int rand(void); typedef struct { int gap, *at; double *a, *b; } G; double x[300], y[300], "
      "*rows[100]; int at[101]; void step(G *g) { double t = 0;\n"
      "for (int i = 0; i < 100; i++) " +
      loop +
      " }\n"
      "int main(void) { int zero = rand() - 1804289383; G g = {100 + zero, at, x, x + 100 + "
      "zero};\n"
      "for (int i = 0; i <= 100; i++) at[i] = i + zero * rand();\n"
      "for (int i = 0; i < 100; i++) rows[i] = x + 2 * at[i];" +
      change + " step(&g); }");
  dependence::add_assumptions(workload, Document::scalar(fact, {"--assume"}));
  return checks::try_assumptions(workload);
}

TEST_CASE("Every kind of assumption is held against the run", "[dependence]") {
  struct Example {
    std::string loop, fact, breach, finding;
  };
  const std::vector<Example> examples{
      {"x[i + g->gap] = x[i];", "g->gap > 99", "g.gap -= 97;", "g->gap is 3"},
      {"x[g->at[i]] = y[i];", "unique(g->at)", "at[70] = 7;",
       "g->at[i] on line 2 finds 7 in two elements"},
      {"for (int k = at[i]; k < at[i + 1]; k++) x[k] = i;", "increasing(at)", "at[70] = 7;",
       "finds 7 after 69"},
      {"g->a[i] = g->b[i];", "distinct(g->a, g->b)", "g.b = x + at[50];",
       "g->a and g->b reach the same elements"},
      {"for (int j = 0; j < 2; j++) rows[i][j] = i;", "distinct(rows)", "rows[9] = x + 1;",
       "i = 0 writes rows[i][j] on line 2, and i = 9 writes it"},
      {"x[i] = x[at[i]];", "independent(x)", "at[70] = 7;",
       "i = 7 writes x[i] on line 2, and i = 70 reads it as x[at[i]]"},
      {"x[i] = x[at[i]];", "independent in 2", "at[7] = 70;", "i = 7 reads x[at[i]]"},
      {"x[i / 2] = x[50 + at[i]];", "shared(x)", "at[70] = -43;", "i = 15 writes x[i / 2]"},
      {"{ if (at[i] == i) t = y[i]; x[i] = t; }", "private(t)", "at[70] = 7;",
       "i = 69 writes t on line 2, and i = 70 reads it"},
  };
  for (const Example& example : examples) {
    CAPTURE(example.fact);
    CHECK(trial("", example.loop, example.fact).empty());
    CHECK_THAT(test::error_of([&] { trial(example.breach, example.loop, example.fact); }),
               Contains("does not hold") && Contains(example.finding));
  }
}

TEST_CASE("A value that passes through a struct is checked without a run", "[dependence]") {
  CHECK_THAT(test::error_of([] { trial("g.gap = 3;", "x[i + g->gap] = x[i];", "g->gap > 99"); }),
             Contains("g->gap is 3 at the loop on line 2"));
}

TEST_CASE("What follows a branch that is taken at random contradicts nothing", "[dependence]") {
  CHECK_THAT(trial("", "{ if (y[i] > 0) t = y[i]; x[i] = t; }", "private(t)").at(0),
             Contains("rests on the data of the branch on line 2"));
  CHECK_THAT(trial("", "x[(int)y[i]] = 0;", "independent(x)").at(0),
             Contains("could not be checked"));
}

}  // namespace
}  // namespace loopcast
