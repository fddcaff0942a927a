// A loop waits for the divider, which is many times slower than the multipliers.
#include <fmt/core.h>

#include <algorithm>

#include "studies/advice/rules.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/rewrite/editor.hpp"

namespace loopcast::advice {
namespace {

/// Whether it divides a quotient, divides twice by the same, or by something that does not change.
bool could_divide_less(const ir::Program& program, const ir::Stmt& loop) {
  const std::set<int> changed = ir::changed_in(program, loop);
  std::set<std::string> divisors;
  bool could = false;
  ir::for_each_expr(loop, [&](const ir::Expr& expr) {
    if (expr.op != ir::Operator::Divide && expr.op != ir::Operator::Remainder) return;
    const ir::ExprPtr& divisor = expr.operands[1];
    if (ir::integer_value(divisor)) return;  // The compiler multiplies instead.
    could |= ir::without_casts(expr.operands[0])->op == ir::Operator::Divide ||
             !mentions(divisor, changed) || !divisors.insert(ir::to_text(program, *divisor)).second;
  });
  return could;
}

}  // namespace

Findings divides(Study& study) {
  const Result& result = study.result();
  const auto lost_s = [&](const LoopResult& loop) {
    const double mean_s = loop.operations.divider_s / static_cast<double>(result.threads.size());
    return elapsed(loop, std::min(mean_s, core_time(loop.causes)));
  };
  Loops loops = losing_most(result, lost_s, 0.1);
  if (!study.is_executed()) {
    const rewrite::Editor editor(study.program());
    std::erase_if(loops, [&](const LoopResult* loop) {
      return !could_divide_less(editor.program, editor.loop(loop->id));
    });
  }
  if (loops.empty()) return {};
  return {{.places = places_of(loops),
           .evidence = fmt::format(
               "divisions and square roots here keep the divider busy for {} of the run",
               percent(sum_over(loops, lost_s), result.time_s)),
           .remedies = {leaving_out({Cost::Divides}, loops,
                                    "divide once: multiply by a reciprocal that is worked out "
                                    "beforehand, or write a / (b * c) for a / b / c")},
           .stake_s = sum_over(loops, lost_s)}};
}

}  // namespace loopcast::advice
