// Pointer offsets, library functions and OpenMP's rules on jumps and nesting.
#include <string>
#include <utility>

#include "tests/support/catch.hpp"
#include "tests/workloads/reading.hpp"

namespace loopcast::test {
namespace {

using Catch::Matchers::Contains;
using Catch::Matchers::StartsWith;

ir::Program with_main(const std::string& statements) {
  return workload_from_code(
             "double a[99], b[99], m[9][9];\n"
             "void k(double *x, double *y) { for (int i = 0; i < 9; i++) y[i] = x[i]; }\n"
             "int main(void) { " +
                 statements + " }",
             {.entry = "k"})
      .program;
}

TEST_CASE("An argument that points into an array comes from main", "[front]") {
  for (const char* call :
       {"k(a, a + 8);", "k(&a[1], b);", "k(m[0], m[1]);", "double *p = a + 1; k(p, b);"}) {
    INFO(call);
    const ir::Program program = with_main(call);
    CHECK(steps_of(program, program.driver) == "main()");
  }
  CHECK(with_main("k(a, &b[0]);").notes.empty());
  CHECK_THAT(with_main("__asm__(\"nop\"); k(a, a + 8);").notes.at(0),
             Contains("'y'") && Contains("array of its own"));
}

TEST_CASE("An array whose address alone bounds a loop needs no values", "[front]") {
  const auto code = [](const std::string& loop) {
    return "int a[80], s; void f(void) { " + loop + " }";
  };
  CHECK(skeleton_of(code("for (int *p = a; p < a + 80; p++) s += *p;")).notes.empty());
  CHECK(skeleton_of(code("for (int *p = a; p < &a[80]; p++) *p = 0;")).notes.empty());
  CHECK_THAT(refusal_of(code("for (int *p = a; *p; p++) s++;")), Contains("only on data"));
}

TEST_CASE("A global that nothing sets is a guess only if a bound or a subscript needs it",
          "[front]") {
  const auto guesses = [](const std::string& body) {
    return skeleton_of("int n; double a[9]; void f(void) { " + body + " }").guesses;
  };
  CHECK_THAT(guesses("for (int i = 0; i < n + 1; i++) a[i] = 0;").at(0), Contains("'n'"));
  CHECK_THAT(guesses("a[2 * n] = 0;").at(0), Contains("'n'"));
  CHECK(guesses("if (n) a[0] = n;").empty());
}

TEST_CASE("A subscript that is sure to leave its row is noted", "[front]") {
  const auto notes = [](const std::string& body) {
    return skeleton_of(
               "double m[9][7], *p; void set(int j) { m[1][j + 1] = 0; }\nvoid f(void) {\n" + body +
                   "\n}",
               {.entry = "f"})
        .notes;
  };
  CHECK_THAT(notes("for (int j = 0; j <= 7; j++) m[1][j] = 0;").at(0),
             Contains("element 7 of a row of 7"));
  CHECK_THAT(notes("for (int j = 6; j >= 0; j--) m[1][j - 2] = 0;").at(0), Contains("element -2"));
  CHECK_THAT(notes("#pragma omp parallel for\nfor (int j = 0; j < 7; j++) set(j);").at(0),
             Contains("m[1][j + 1]"));
  for (const char* body : {"for (int j = 0; j < 7; j++) m[1][j] = 0;", "p = &m[1][7];",
                           "for (int j = 0; j < 9; j++) { m[1][j] = 0; if (j == 6) break; }",
                           "for (int j = 0; j < 9; j++) if (j < 7) m[1][j] = 0;"}) {
    INFO(body);
    CHECK(notes(body).empty());
  }
}

TEST_CASE("Jumps and nesting that OpenMP forbids are refused at their line", "[front]") {
  const std::string loop = "for (int i = 0; i < 9; i++)";
  const auto refused = [](const std::string& directive, const std::string& block) {
    return refusal([&] {
      workload_from_code("int n = 1; void f(void) { while (n--) {\n#pragma omp " + directive +
                         "\n" + block + "\n}}");
    });
  };
  const std::vector<std::pair<std::string, std::string>> forbidden{
      {"parallel for", loop + "\nif (i == 5) break;"},
      {"parallel for", loop + "\nif (i == 5) return;"},
      {"parallel for collapse(2)", loop + "for (int j = 0; j < 9; j++)\nif (j > i) break;"},
      {"parallel", "{\nif (n) continue; }"},
      {"critical", "{\nif (n) break; }"},
      {"for", loop + "{\n#pragma omp barrier\n}"},
      {"single", "{\n#pragma omp for\n" + loop + "; }"},
      {"master", "{\n#pragma omp single\n; }"},
      {"critical", "{\n#pragma omp barrier\n}"}};
  for (const auto& [directive, block] : forbidden) {
    CAPTURE(directive, block);
    CHECK_THAT(refused(directive, block), StartsWith("code.c:4: ") && Contains("OpenMP forbids"));
  }
  for (const char* body : {"continue;", "while (n) break;", "switch (i) { case 1: break; }",
                           "{\n#pragma omp parallel\n{\n#pragma omp barrier\n}}"}) {
    CHECK(refused("parallel for", loop + body) == "accepted");
  }
  CHECK_THAT(
      refused("parallel for collapse(2) linear(n)", loop + "for (int j = 0; j < 9; j++) n++;"),
      Contains("'linear' on collapsed loops"));
}

TEST_CASE("A library function that the reader leaves out is refused with a way round", "[front]") {
  for (const char* call :
       {R"(strlen("kitten"))", "bzero(x, 8)", "sincos(1, x, x + 1)", "modf(1, x)"}) {
    CHECK_THAT(refusal_of("double x[2]; void f(void) { " + std::string(call) + "; }"),
               Contains("the library's") && Contains("executed"));
  }
}

}  // namespace
}  // namespace loopcast::test
