// Bounds on a subscript inside a nest, against those worked out by hand.
#include "workloads/ir/bounds.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/code.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast {
namespace {

/// Nested loops whose body is `x[subscript] = 0`.
class Subscripted {
 public:
  Subscripted(const std::string& headers, const std::string& subscript)
      : workload_(test::workload_from_code(
            "double x[999]; void f(int n) {" + headers + " x[" + subscript + "] = 0; }",
            {.must_run = false})) {
    const ir::Program& program = workload_.program;
    ir::for_each_stmt(program.functions[ir::find_function(program, "f")].body,
                      [&](const ir::Stmt& stmt) {
                        if (stmt.kind == ir::Stmt::Kind::Loop) loops_.push_back(&stmt);
                        if (stmt.expr && stmt.expr->type->is_floating())
                          value_ = ir::linear_of(stmt.expr->operands[0]->operands[1]);
                      });
  }

  std::string extreme(bool greatest, ir::Through through = ir::Through::Sums) const {
    return to_text(workload_.program,
                   *value_of(ir::extreme(value_, loops_, greatest, through)).expr);
  }
  std::pair<double, double> range() const {
    const ir::Range found = range_in(value_, loops_);
    return {found.low, found.high};
  }

 private:
  Workload workload_;
  ir::LoopChain loops_;
  ir::Linear value_;
};

TEST_CASE("The counters of a triangle cancel in its extremes", "[bounds]") {
  const Subscripted distance("for (int i = 0; i < n; i++) for (int j = n; j > i; j--)",
                             "2 * (j - i)");
  CHECK(distance.extreme(false) == "2");
  CHECK(distance.extreme(true) == "n * 2");
}

TEST_CASE("A counter inside a quotient is replaced only on request", "[bounds]") {
  const Subscripted half("for (int i = 3; i <= 9; i++)", "20 - i / 2");
  CHECK(half.extreme(false, ir::Through::Monotonic) == "16");
  CHECK(half.extreme(true, ir::Through::Monotonic) == "19");
  CHECK_THAT(half.extreme(true), Catch::Matchers::Contains("i / 2"));
}

TEST_CASE("A range follows clamps and remainders", "[bounds]") {
  const std::string loop = "for (int i = 0; i < 10; i++)";
  CHECK((Subscripted(loop, "i == 0 ? 0 : i - 1").range() == std::pair(0.0, 8.0)));
  CHECK((Subscripted(loop, "5 - (i + 1) % 4").range() == std::pair(2.0, 5.0)));
  CHECK(std::isinf(Subscripted(loop, "(i - 1) % 4").range().first));
}

}  // namespace
}  // namespace loopcast
