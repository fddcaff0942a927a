// The C front end: types, initializers, loops, OpenMP, and what it refuses.
#include <string>
#include <utility>

#include "tests/support/catch.hpp"
#include "tests/workloads/reading.hpp"

namespace loopcast::test {
namespace {

using Catch::Matchers::Contains;
using Catch::Matchers::StartsWith;
using Kind = ir::Directive::Kind;

/// The statements stand on line 2.
ir::Program in_function(const std::string& statements) {
  return workload_from_code("double a[99]; int n = 9, m = 7, row[9]; void f(void) {\n" +
                            statements + "\n}")
      .program;
}

std::string header_of(const std::string& statements) {
  const ir::Program program = in_function("int i = 0, j = 0; " + statements);
  const auto& counted = ir::all_loops(program).at(0).stmt->loop.counted;
  if (!counted) return "not counted";
  return ir::to_text(program, *counted->first) + " " + std::string(ir::spelling(counted->compare)) +
         " " + ir::to_text(program, *counted->limit) + " by " +
         ir::to_text(program, *counted->step);
}

std::vector<ir::Stmt> directives_of(const ir::Program& program) {
  std::vector<ir::Stmt> found;
  ir::for_each_stmt(program.functions[program.entry].body, [&](const ir::Stmt& stmt) {
    if (stmt.kind == ir::Stmt::Kind::Directive) found.push_back(stmt);
  });
  return found;
}

TEST_CASE("Types have their true sizes and struct fields their offsets", "[front]") {
  const ir::Program program = workload_from_code(R"(
    typedef struct { char tag; double x; union { short s; float f; }; } Cell;
    enum Colour { Red } colour; long double wide; float _Complex wave; Cell cells[3][2];
    void f(void) { cells[1][0].f = 1; })")
                                  .program;
  CHECK(variable_named(program, "colour").type->bytes == 4);
  CHECK(variable_named(program, "wide").type->bytes == 16);
  CHECK(variable_named(program, "wave").type->bytes == 8);
  CHECK(variable_named(program, "cells").type->bytes == 6 * 24);
  CHECK(program.records[0].fields[1].offset == 8);
  CHECK(program.records[0].fields[2].offset == 16);
  CHECK(steps_of(program, program.entry) == "cells[1][0].unnamed_2.f = 1");
}

TEST_CASE("Variable extents keep their order, and their sizeof is arithmetic", "[front]") {
  const ir::Program program =
      workload_from_code(
          "void f(int n, int m) { typedef float line[m]; line grid[n]; double (*p)[n][4][m] = 0;"
          "long x = sizeof grid, y = sizeof(short[m][n]), z = sizeof(line); }",
          {.must_run = false})
          .program;
  CHECK(declaration_of(program, "grid") == "float grid[n][m]");
  CHECK(declaration_of(program, "p") == "double (*p)[n][4][m]");
  CHECK(steps_of(program, program.entry) == "0; n * (m * 4); m * (n * 2); m * 4");
}

TEST_CASE("Initializers follow designators and omitted braces", "[front]") {
  const ir::Program program = workload_from_code(R"(
    struct P { int x, y, v[2]; };
    int flat[2][3] = {1, 2, 3, 4}, far[] = {[3] = 7, 8, [0] = 1};
    struct P points[2] = {{.y = 2, .v[1] = 5}, 3, 4, 6};
    char text[] = "a\n\377", names[2][3] = {"ab", "c"};
    void f(void) {})")
                                  .program;
  const auto value = [&](const char* name) {
    return ir::to_text(program, *variable_named(program, name).initializer);
  };
  CHECK(value("flat") == "{{1, 2, 3}, {4}}");
  CHECK(value("far") == "{1, 0, 0, 7, 8}");
  CHECK(value("points") == "{{0, 2, {0, 5}}, {3, 4, {6}}}");
  CHECK(value("text") == "{97, 10, -1}");
  CHECK(value("names") == "{{97, 98}, {99}}");
}

TEST_CASE("Constants fold by C's rules", "[front]") {
  CHECK(steps_of(
            in_function(
                "const int k = 6; n = -7 / 2; n = -1 < 1u; n = (unsigned char)300; n = k * 2.5;"),
            0) == "6; n = -3; n = 0; n = 44; n = 15");
}

TEST_CASE("A compound assignment is computed in the wider type", "[front]") {
  const ir::Program program = in_function("n *= 0.5; a[0] += n;");
  for (const ir::Stmt& step : program.functions[0].body.body)
    CHECK(step.expr->operands[1]->type->is_floating());
}

TEST_CASE("Counted loops are recognized however they are written", "[front]") {
  CHECK(header_of("for (i = 1; n > i; i = i + 2) a[i] = 0;") == "1 < n by 2");
  CHECK(header_of("for (unsigned long k = n; k > 0; k -= 2) a[k] = 0;") == "n > 0 by -2");
  CHECK(header_of("for (short k = 0; k != n; k = 1 + k);") == "0 != n by 1");
  CHECK(header_of("for (; i + 4 <= n; i += 4);") == "i <= n - 4 by 4");
  CHECK(header_of("for (i = 0, j = n; i < n && i <= m; j--, i++);") == "0 < min(n, m + 1) by 1");
  CHECK(header_of("for (i = row[j]; i < row[j + 1]; ++i) if (a[i]) break;") ==
        "row[j] < row[j + 1] by 1");
  CHECK(header_of("while (i < n) { a[i] = 0; i++; }") == "i < n by 1");
  CHECK(header_of("for (i = n; i-- > 0;) a[i] = 0;") == "i >= 0 by -1");
  CHECK(header_of("for (unsigned char k = 9; k-- > 0;);") == "k != 255 by -1");
  CHECK(header_of("while (i--) continue;") == "i != -1 by -1");
  CHECK(header_of("while (++i < n);") == "i < n by 1");
  CHECK(header_of("for (double *p = a; p < a + n; p += 2) *p = 0;") ==
        "offset < a + n - p_start by 2");
  CHECK(header_of("\n#pragma omp for\nfor (double *p = a + n; p != a; p--) *p = 0;") ==
        "0 != a - (a + n) by -1");
  CHECK(header_of("for (i = 0; i < 2.5; i++);") == "0 < 3 by 1");
  CHECK(header_of("for (i = 0; i < ({ int x = n, y = m; x < y ? x : y; }); i++);") ==
        "0 < n < m ? n : m by 1");
  CHECK(header_of("\n#define UNTIL(c) for (; c;)\nUNTIL(i >= 0) i--;") == "i >= 0 by -1");
}

TEST_CASE("A loop whose trip count can change is not counted", "[front]") {
  for (const char* loop :
       {"for (i = 0; i < n; i++) n--;", "for (i = 0; i < n; i++) i += j;",
        "for (i = 1; i < n; i *= 2);", "for (double *p = a; p < a + n; p++) p += j;",
        "for (i = 1; i < n; i += i);", "while (i < n) { if (a[i]) continue; i++; }",
        "for (unsigned k = n - 1; k < n; k--);", "int *p = &n; for (i = 0; i < n; i++) *p = 3;"}) {
    INFO(loop);
    CHECK(header_of(loop) == "not counted");
  }
  const ir::Program program = workload_from_code(
                                  "int n = 9; void shrink(void) { n--; } void f(void) { for (int i "
                                  "= 0; i < n; i++) shrink(); }")
                                  .program;
  CHECK_FALSE(ir::all_loops(program).at(0).stmt->loop.counted);
}

TEST_CASE("A loop is found by its label, its function and line, or its line", "[front]") {
  const ir::Program program = in_function(
      "rows: for (int i = 0; i < n; i++)\n for (int j = 0; j < m; j++) do a[j] = 0; while (0);");
  CHECK(program.loop_count == 2);
  CHECK(ir::find_loop(program, "rows").stmt->position.line == 2);
  CHECK(ir::find_loop(program, "3").stmt->loop.label == "f:3");
  CHECK(ir::find_loop(program, "f:2").stmt->loop.label == "rows");
  CHECK(ir::find_loop(program, "g:2").stmt == nullptr);
}

TEST_CASE("A switch becomes a chain, or guarded steps where a case falls through", "[front]") {
  CHECK(steps_of(in_function("switch (n) { default: m = 3; break; case 1: case 2: m = 1; }"), 0) ==
        "n; selector == 1 || selector == 2; m = 1; m = 3");
  CHECK(steps_of(in_function("switch (n) { case 1: m++; case 2: m--; break; }"), 0) ==
        "n; 0; selector == 1; running = 1; running; m++; selector == 2; running = 1; running; m--; "
        "running = 0");
}

TEST_CASE("A combined directive is split, with macros in its clauses expanded", "[front]") {
  const ir::Program program = in_function(R"(double s = 0; int j;
    #define HOW dynamic, 2 * 4
    #pragma omp parallel for schedule(HOW) private(j) /* why */ \
        reduction(max: s) reduction(+: a[1:n - 1]) num_threads(m) if (parallel: n > 4) collapse(2) // end
    for (int i = 0; i < n; i++) { for (j = 0; j < m; j++) a[j] += s; })");
  const std::vector<ir::Stmt> found = directives_of(program);
  REQUIRE(found.size() == 2);
  const ir::Directive& region = found[0].directive;
  const ir::Directive& shared = found[1].directive;
  CHECK((region.kind == Kind::Parallel && region.combined && shared.kind == Kind::For));
  CHECK(ir::to_text(program, *region.condition) == "n > 4");
  CHECK(ir::to_text(program, *region.thread_count) == "m");
  CHECK((shared.schedule == "dynamic" && shared.chunk->integer == 8 && shared.collapse == 2));
  CHECK(program.variables[shared.privates.at(0)].name == "j");
  CHECK(shared.reductions.at(0).op == ir::Operator::Max);
  CHECK(ir::to_text(program, *shared.reductions.at(1).length) == "n - 1");
  CHECK(found[0].position.line == 4);
  CHECK(found[1].body[0].position.line == 6);
}

TEST_CASE("Directives are read from _Pragma, locks and live branches only", "[front]") {
  const ir::Program program = workload_from_code(R"(
    #include <omp.h>
    #define PRAGMA(x) _Pragma(#x)
    PRAGMA(GCC diagnostic push)
    int own, total; omp_lock_t lock;
    PRAGMA(omp threadprivate(own))
    void f(void) {
    #ifdef _OPENMP
      _Pragma("omp parallel")
    #else
      #pragma omp task
    #endif
      {
        if (own)
          #pragma omp atomic
          total++;
        else own = 1;
        omp_set_lock(&lock); total--; omp_unset_lock(&lock);
        #pragma omp flush
        PRAGMA(omp barrier)
      }
    })")
                                  .program;
  std::vector<Kind> kinds;
  for (const ir::Stmt& stmt : directives_of(program)) kinds.push_back(stmt.directive.kind);
  CHECK(kinds == std::vector{Kind::Parallel, Kind::Atomic, Kind::Critical, Kind::Barrier});
  CHECK(variable_named(program, "own").thread_private);
}

TEST_CASE("Old C is read, and printing is skipped but for its side effects", "[front]") {
  const ir::Program program = workload_from_code(
                                  "twice(x) int x; { return 2 * x; }\n"
                                  "main() { double *p = malloc(80); int i = 0; printf(\"%f %d\", "
                                  "sqrt(p[0]), twice(i++)); }")
                                  .program;
  CHECK(steps_of(program, program.entry) == "malloc(80); 0; printf(twice(i++))");
  CHECK_THAT(program.notes.at(0), Contains("skipped") && Contains("printf"));
}

TEST_CASE("What cannot be modelled is refused at its line, but only if it is reached", "[front]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"#pragma omp task\n;", "'task'"},
      {"#pragma omp parallel sections\n{}", "'sections'"},
      {"#pragma omp paralel\n;", "did you mean 'parallel'"},
      {"#pragma omp for private(nobody)\nfor (int i = 0; i < 2; i++);", "'nobody'"},
      {"#pragma omp parallel reduction(+ : stdout)\n;", "'stdout', which is not a variable"},
      {"#pragma omp for\n;", "not followed by a loop"},
      {"bad();", "recursive"},
      {"goto end; end:;", "goto"},
      {"void (*call)(void) = 0; call();", "function pointer"},
      {"for (struct Node *p = head; p; p = p->next);", "pointer chasing"},
      {"dgemm();", "skip: [dgemm]"},
      {"__asm__(\"nop\");", "assembly"},
      {"struct { int bit : 1; } flags;", "bit-fields"},
      {"int n; scanf(\"%d\", &n); while (n--);", "read at run time"},
      {"fread(head, 1, 1, 0);", "reads input"},
  };
  for (const auto& [statement, cause] : cases) {
    INFO(statement);
    const std::string code =
        "struct Node { struct Node *next; } *head; void good(void) {}\nvoid bad(void) {\n" +
        statement + "\n}";
    CHECK_THAT(refusal_of(code, {.entry = "bad"}), StartsWith("code.c:3: ") && Contains(cause));
    CHECK(refusal_of(code, {.entry = "good"}) == "accepted");
  }
}

TEST_CASE("Invalid C is refused with clang's cause and a remedy", "[front]") {
  CHECK_THAT(refusal_of("\n#include \"gone.h\""), StartsWith("code.c:2: ") && Contains("-I"));
  CHECK_THAT(refusal_of("double a[N];"), Contains("'N'") && Contains("--set"));
  std::string sum = "n";
  for (int term = 0; term < 3000; ++term) sum += "+n";
  CHECK_THAT(refusal_of("int n; void f(void) { n = " + sum + "; }"), Contains("too deeply"));
}

}  // namespace
}  // namespace loopcast::test
