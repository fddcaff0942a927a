// The analysis and the transformations on random nests, against running those nests.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "tests/support/catch.hpp"
#include "tests/support/code.hpp"
#include "tests/support/dice.hpp"
#include "tests/workloads/dependence/brute_force.hpp"
#include "workloads/c/text_expression.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/transform/parallelize.hpp"
#include "workloads/transform/tiling.hpp"

namespace loopcast {
namespace {

using dependence::LoopReport;
using dependence::Verdict;

constexpr int functions = 8;
constexpr int largest_n = 7;

/// With a caller that passes this n to every function.
std::string with_caller(std::string code, int n) {
  code += "void all(void) {";
  for (int number = 0; number < functions; ++number) code += fmt::format(" f{}({});", number, n);
  return code + " }\n";
}

/// The variables on which iterations meet although the report gives them no clause that allows it.
std::set<int> unexplained(const LoopReport& report, test::Meetings met) {
  const ir::Directive& scoping = report.scoping;
  for (const auto* ids : {&scoping.privates, &scoping.first_privates, &scoping.last_privates}) {
    for (const int id : *ids) {
      if (!met.flow.contains(id)) met.any.erase(id);
    }
  }
  for (const ir::Reduction& reduction : scoping.reductions) met.any.erase(reduction.variable);
  return met.any;
}

/// Whether the report's question is about n alone, and this n answers it.
bool is_answered(const LoopReport& report, int n) {
  if (report.answers.size() != 1 || report.answers[0].find('(') != std::string::npos) return false;
  const c::TextScope scope{.value = [&](const std::string&) { return ir::make_integer(n); }};
  return report.answers[0].find_first_of("ijkx") == std::string::npos &&
         c::parse_expression(report.answers[0], scope, {})->integer != 0;
}

TEST_CASE("No loop is called parallel whose iterations conflict for some size",
          "[dependence][property]") {
  std::map<Verdict, int> counts;
  int answered = 0;
  for (unsigned seed = 0; seed < test::seeds(12); ++seed) {
    const std::string code = test::random_nests(seed, functions);
    const Workload workload = test::workload_from_code(code, {.must_run = false});
    std::map<std::pair<int, int>, test::Trial> trials;
    for (const LoopReport& report : dependence::analyze_loops(workload)) {
      ++counts[report.verdict];
      if (report.verdict == Verdict::Serial ||
          (report.verdict != Verdict::Parallel && !report.obstacle.empty()))
        continue;
      for (int n = -1; n <= largest_n; ++n) {
        if (report.verdict == Verdict::Unknown && !is_answered(report, n)) continue;
        answered += report.verdict == Verdict::Unknown ? 1 : 0;
        const std::pair key{report.function, n};
        if (!trials.contains(key))
          trials[key] = test::try_out(workload.program, report.function, n);
        CAPTURE(seed, code, n, report.position.line, report.reason);
        REQUIRE(unexplained(report, trials[key].meetings[report.loop]).empty());
      }
    }
  }
  CHECK(counts[Verdict::Parallel] > 50);
  CHECK(counts[Verdict::Reduction] > 10);
  CHECK(counts[Verdict::Serial] > 50);
  CHECK(answered > 0);
}

TEST_CASE("With every value known, a loop is serial only if its iterations conflict",
          "[dependence][property]") {
  int serial = 0;
  for (unsigned seed = 0; seed < test::seeds(12); ++seed) {
    const std::string code = with_caller(test::random_nests(1000 + seed, functions), 5);
    const Workload workload = test::workload_from_code(code);
    test::Trial trial = test::try_out(workload.program, workload.program.entry, 0);
    for (const LoopReport& report : dependence::analyze_loops(workload)) {
      bool uses_data = false;
      ir::for_each_expr(workload.program.functions[report.function].body,
                        [&](const ir::Expr& expr) {
                          uses_data |= expr.op == ir::Operator::Remainder &&
                                       expr.operands[0]->kind == ir::Expr::Kind::Index;
                        });
      CAPTURE(seed, code, report.position.line, report.reason);
      if (report.verdict == Verdict::Parallel)
        REQUIRE(unexplained(report, trial.meetings[report.loop]).empty());
      if (uses_data) continue;
      REQUIRE(report.verdict != Verdict::Unknown);
      if (report.verdict == Verdict::Parallel) continue;
      REQUIRE_FALSE(trial.meetings[report.loop].any.empty());
      ++serial;
    }
  }
  CHECK(serial > 50);
}

TEST_CASE("Parallelized nests give the serial result when they run backwards",
          "[dependence][property]") {
  int loops = 0;
  int overlapped = 0;
  for (unsigned seed = 0; seed < test::seeds(12); ++seed) {
    const std::string code = test::random_nests(2000 + seed, functions);
    const Workload workload = test::workload_from_code(code, {.must_run = false});
    const transform::Parallelization plan = transform::choose_parallel_loops(workload);
    ir::Program parallel = workload.program;
    transform::add_directives(parallel, plan);
    std::set<int> changed;
    for (const transform::ParallelRegion& region : plan.regions) {
      loops += static_cast<int>(region.size());
      overlapped += region.size() > 1 && region[0].nowait ? 1 : 0;
      changed.insert(region[0].report.function);
    }
    for (const int function : changed) {
      for (const int n : {0, 1, 3, largest_n}) {
        CAPTURE(seed, code, function, n);
        REQUIRE((test::try_out(parallel, function, n).globals ==
                 test::try_out(workload.program, function, n).globals));
      }
    }
  }
  CHECK(loops > 30);
  CHECK(overlapped > 0);
}

TEST_CASE("Tiled nests give the untiled result with any size", "[tiling][property]") {
  int tiled = 0;
  for (unsigned seed = 0; seed < test::seeds(12); ++seed) {
    const std::string code = with_caller(test::random_nests(3000 + seed, functions), largest_n);
    Workload workload = test::workload_from_code(code);
    const test::Memory expected =
        test::try_out(workload.program, workload.program.entry, 0).globals;
    if (seed % 2 == 1)
      transform::add_directives(workload.program, transform::choose_parallel_loops(workload));
    const std::vector<transform::TileableNest> nests = transform::find_tileable_nests(workload);
    tiled += static_cast<int>(nests.size());
    for (const int size : {0, 1, 2, 3}) {
      ir::Program program = workload.program;
      for (const transform::TileableNest& nest : nests) {
        const int n = program.functions[nest.function].parameters[0];
        const ir::ExprPtr late =
            ir::make_binary(ir::Operator::Subtract, ir::make_variable(n, ir::integer_type()),
                            ir::make_integer(largest_n - size));
        transform::tile_nest(program, nest, seed % 3 == 0 ? late : ir::make_integer(size));
      }
      CAPTURE(seed, code, size);
      REQUIRE((test::try_out(program, program.entry, 0).globals == expected));
    }
  }
  CHECK(tiled > 20);
}

}  // namespace
}  // namespace loopcast
