#include "workloads/spmd/constant_loops.hpp"

#include <algorithm>
#include <numeric>

#include "workloads/ir/directives.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

/// (factor * counter + constant) % modulus
struct Remainder {
  Index factor = 0, constant = 0, modulus = 1;
};

std::optional<Remainder> remainder_of(const Expr& expr, int counter) {
  const bool masks = expr.op == Operator::BitAnd;
  if (expr.kind != Expr::Kind::Binary || (!masks && expr.op != Operator::Remainder)) return {};
  const Index given = ir::integer_value(expr.operands[1]).value_or(0);
  const Linear value = linear_of(expr.operands[0]);
  const Index factor = factor_of(value, counter);
  if (given < 1 || (masks && given != 1 && given != 3) || factor == 0 ||
      terms_of(value).size() != 1) {
    return {};
  }
  return Remainder{factor, value.constant_term(), masks ? given + 1 : given};
}

/// `round` counts from 0 to below `rounds`.
void fold_remainders(Stmt& body, int round, Index rounds) {
  ir::rewrite(body, [&](const ExprPtr& expr) {
    const auto found = remainder_of(*expr, round);
    if (!found || found->factor % found->modulus != 0 ||
        std::min(found->constant, found->constant + found->factor * (rounds - 1)) < 0) {
      return ir::fold(expr);
    }
    return ir::make_integer(found->constant % found->modulus, expr->type);
  });
}

/// 1 unless the counter has small remainders, and reaches no subscript or bound in another way.
Index period_of(const Stmt& loop) {
  const int counter = loop.loop.counted->counter;
  Index period = 1;
  Stmt body = loop.body[1];
  ir::rewrite(body, [&](const ExprPtr& expr) {
    const auto found = remainder_of(*expr, counter);
    if (!found || found->modulus > longest_period) return expr;
    period = std::lcm(period, found->modulus);
    return ir::make_integer(0, expr->type);
  });
  const auto is_subscripted = [&](const Expr& expr) {
    return expr.kind == Expr::Kind::Index && mentions(expr.operands[1], {counter});
  };
  const auto is_bounded = [&](const Stmt& stmt) {
    return mentions(stmt.loop.condition, {counter});
  };
  const bool picks = ir::any_expr(body, is_subscripted) || any_stmt(body, is_bounded);
  return picks || period > longest_period ? 1 : period;
}

}  // namespace

std::optional<Steps> constant_steps(const ir::Program& program, const Stmt& loop) {
  const auto bounds = bounds_of(loop);
  if (!bounds || !bounds->first.constant() || !bounds->last.constant()) return {};
  if (!only_counts(program, loop) || uses_of(program, loop.body[1]).jumps) return {};
  return Steps{*bounds->first.constant(), bounds->step,
               std::max<Index>(bounds->trips().expr->integer, 0)};
}

Stmt leave_counter(const Code& code, const Stmt& loop) {
  const int counter = loop.loop.counted->counter;
  if (declared_in(loop.body[0]).contains(counter)) return {};
  const Steps steps = *constant_steps(code.program, loop);
  return assign(code.variable(counter), Long(steps.first + steps.count * steps.step).expr);
}

bool can_unroll(const ir::Program& program, const Stmt& loop) {
  return loop.kind == Stmt::Kind::Loop && constant_steps(program, loop) && has_loop(loop.body[1]);
}

Stmt unroll(Code& code, const Stmt& loop, Index period) {
  const Steps steps = *constant_steps(code.program, loop);
  const ExprPtr counter = code.variable(loop.loop.counted->counter);
  const auto iteration = [&](const Long& number) {
    Stmt body = code.copy(loop.body[1]);
    const Long value = number * steps.step + steps.first;
    code.substitute(body, {{counter->id, ir::make_cast(counter->type, value.expr)}});
    return body;
  };
  const Index rounds = steps.count / period;
  const ExprPtr round = code.variable("round");
  Stmts copies;
  for (Index at = 0; at < period; ++at) copies.push_back(iteration(Long(round) * period + at));
  Stmts out;
  if (rounds > 0) {
    out.push_back(code.loop(round, 0, rounds, std::move(copies), loop));
    fold_remainders(out.back(), round->id, rounds);
  }
  for (Index at = rounds * period; at < steps.count; ++at) out.push_back(iteration(at));
  out.push_back(leave_counter(code, loop));
  return ir::make_block(std::move(out), loop.position);
}

void unroll_alternating_loops(Code& code, Stmt& body) {
  // A loop that OpenMP shares out must stay one loop.
  if (is_directive(body, ir::Directive::Kind::For)) return;
  for (Stmt& child : body.body) unroll_alternating_loops(code, child);
  const Index period = can_unroll(code.program, body) ? period_of(body) : 1;
  if (period > 1) body = unroll(code, body, period);
}

}  // namespace loopcast::spmd
