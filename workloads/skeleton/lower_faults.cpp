// Lowering: faults that are sure to happen, but that no run need meet, since no address or branch
// needs their values or since they take too long to show.
#include <fmt/core.h>

#include "workloads/c/counted.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/skeleton/arithmetic.hpp"
#include "workloads/skeleton/lowering.hpp"

namespace loopcast::skeleton {

using ir::Expr;
using ir::Operator;
using ir::Stmt;

bool Lowering::may_end_early(const Stmt& loop) const {
  const Stmt& body = loop.body[1];
  return c::jumps_out(body, Stmt::Kind::Break) || c::jumps_out(body, Stmt::Kind::Return) ||
         ir::effects_of(program_, body).exits;
}

std::optional<Range> Lowering::sure_values(const Stmt& loop, Register first, Register limit,
                                           Register step) const {
  for (const Register bound : {first, limit, step}) {
    if (!out_.is_sure() || !out_.value_of(bound) || !out_.values_of(bound)) return {};
  }
  const std::int64_t by = *out_.value_of(step);
  const std::int64_t trips =
      trip_count(*out_.value_of(first), *out_.value_of(limit), by, loop.loop.counted->compare);
  if (trips <= 0) return {};
  const Range start = *out_.values_of(first);
  if (std::abs(by) != 1 || may_end_early(loop)) return start;
  const double last = start.low + static_cast<double>((trips - 1) * by);
  return hull(start, {last, last});
}

void Lowering::check_divisor(const Expr& expr, Register operand) const {
  if ((expr.op != Operator::Divide && expr.op != Operator::Remainder) ||
      !expr.operands[1]->type->is_integer() || !out_.is_sure())
    return;
  const auto divisor = out_.values_of(operand);
  if (!divisor || divisor->low > 0 || divisor->high < 0) return;
  throw Fault(program_.locate(expr.position),
              "an integer is divided by zero in " + ir::to_text(program_, expr),
              "check the divisor and the parameters");
}

void Lowering::check_row(const Expr& access, Register subscript) {
  const Expr& base = *access.operands[0];
  const auto index = out_.values_of(subscript);
  if (has_left_row_ || !index || !out_.is_sure() || base.kind != Expr::Kind::Cast) return;
  const Expr& row = *base.operands[0];
  if (row.kind != Expr::Kind::Index || !row.type->extent ||
      row.type->element->bytes != access.type->bytes)
    return;
  const auto length = out_.value_of(hidden(row.type->extent));
  has_left_row_ = length && (index->low < 0 || index->high >= static_cast<double>(*length));
  if (!has_left_row_) return;
  skeleton_.notes.push_back(fmt::format(
      "{}: {} is out of bounds, at element {:.0f} of a row of {}; it is taken to run on "
      "into the neighbouring rows",
      to_string(program_.locate(access.position)), ir::to_text(program_, access),
      index->low < 0 ? index->low : index->high, *length));
}

void Lowering::check_direction(const Stmt& loop) {
  const ir::ExprPtr& test = loop.loop.condition;
  const ir::ExprPtr& advance = loop.loop.advance;
  if (!test || !advance || test->op < Operator::Less || test->op > Operator::GreaterEqual ||
      advance->kind != Expr::Kind::Assign ||
      (advance->op != Operator::Add && advance->op != Operator::Subtract))
    return;
  const auto is_held = [&](const Expr& part) {
    return part.kind == Expr::Kind::Variable && !lives_in_memory(part.id);
  };
  const Expr &counter = *test->operands[0], &limit = *test->operands[1];
  const auto size = ir::integer_value(advance->operands[1]);
  if (!size || !is_held(counter) || !counter.type->is_signed || !is_held(*advance->operands[0]) ||
      advance->operands[0]->id != counter.id ||
      (limit.kind != Expr::Kind::Integer &&
       (!is_held(limit) || uses_.assigned.contains(limit.id))) ||
      may_end_early(loop) || ir::effects_of(program_, loop.body[1]).assigned.contains(counter.id))
    return;
  const Register first = hidden(test->operands[0]);
  const Register last = hidden(test->operands[1]);
  out_.position = loop.position;
  const Register step = out_.constant(advance->op == Operator::Add ? *size : -*size);
  out_.branch(out_.trips(first, last, step, test->op), [] {});
}

}  // namespace loopcast::skeleton
