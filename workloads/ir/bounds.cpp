#include "workloads/ir/bounds.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <ranges>

namespace loopcast::ir {
namespace {

using Ranges = std::map<int, Range>;  // By variable.

bool is_monotonic(const Expr& atom) {
  return atom.kind == Expr::Kind::Binary &&
         (atom.op == Operator::Min || atom.op == Operator::Max ||
          (atom.op == Operator::Divide && integer_value(atom.operands[1]) > 0));
}

Linear extreme_in(const Linear& value, const Bounds& loop, bool greatest, Through through) {
  Linear sum = value.constant_term();
  for (const Term& term : terms_of(value)) {
    const ExprPtr& atom = term.atom;
    const bool upper = greatest == (term.factor > 0);
    const auto side = [&](int at) {
      return value_of(extreme_in(linear_of(atom->operands[at]), loop, upper, through)).expr;
    };
    Linear end = Linear::of_symbol({atom});
    if (atom->is_variable(loop.counter)) {
      end = upper == (loop.step > 0) ? loop.last : loop.first;
    } else if (through == Through::Monotonic && is_monotonic(*atom) &&
               mentions(atom, {loop.counter})) {
      end = linear_of(make_binary(atom->op, side(0), side(1)));
    }
    sum = sum + end * term.factor;
  }
  return sum;
}

Range range_given(const Linear& value, const Ranges& ranges);

/// An arm of ?: has a narrower range where the test compares a variable with a constant.
Range range_of_arm(const Expr& choice, bool holds, Ranges ranges) {
  const Expr& test = *without_casts(choice.operands[0]);
  const bool compares = test.kind == Expr::Kind::Binary && is_comparison(test.op);
  const Expr& left = compares ? *without_casts(test.operands[0]) : test;
  const auto limit = compares ? integer_value(test.operands[1]) : std::nullopt;
  if (limit && left.kind == Expr::Kind::Variable) {
    Range& range = ranges[left.id];
    const auto edge = static_cast<double>(*limit);
    const auto passes = [&](double value) {
      const auto near = static_cast<std::int64_t>(std::clamp(value, edge - 1, edge + 1));
      return (integer_value(comparison(near, test.op, *limit)) != 0) == holds;
    };
    const double gap = passes(edge) ? 0 : 1;
    if (!passes(range.low)) range.low = std::max(range.low, edge + gap);
    if (!passes(range.high)) range.high = std::min(range.high, edge - gap);
  }
  return range_given(linear_of(choice.operands[holds ? 1 : 2]), ranges);
}

Range range_given(const Linear& value, const Ranges& ranges) {
  return range_over(value, [&](const Atom& symbol) -> Range {
    const Expr& atom = *symbol.expr;
    if (atom.kind == Expr::Kind::Variable && ranges.contains(atom.id)) return ranges.at(atom.id);
    if (atom.kind == Expr::Kind::Conditional)
      return hull(range_of_arm(atom, true, ranges), range_of_arm(atom, false, ranges));
    if (atom.kind != Expr::Kind::Binary || atom.op != Operator::Remainder) return {};
    const std::int64_t modulus = integer_value(atom.operands[1]).value_or(0);
    if (modulus <= 0 || range_given(linear_of(atom.operands[0]), ranges).low < 0) return {};
    return {0, static_cast<double>(modulus - 1)};
  });
}

}  // namespace

Long trips_of(const CountedLoop& header) {
  Long span = header.limit - header.first;
  if (header.compare != Operator::NotEqual) {
    const int edge = header.compare == Operator::Less ? -1 : header.compare == Operator::Greater;
    span = span + (header.step + edge);
  }
  return greatest(span / header.step, 0);
}

std::optional<Bounds> bounds_of(const Stmt& loop) {
  const auto& counted = loop.loop.counted;
  const std::int64_t step = counted ? integer_value(counted->step).value_or(0) : 0;
  if (step == 0) return {};
  const Operator test = counted->compare;
  const bool rises = test == Operator::Less || test == Operator::LessEqual;
  if (test == Operator::NotEqual ? std::abs(step) != 1 : rises != (step > 0)) return {};
  const bool is_inclusive = test == Operator::LessEqual || test == Operator::GreaterEqual;
  const int beyond = is_inclusive ? 0 : step > 0 ? 1 : -1;
  return Bounds{counted->counter, linear_of(counted->first), linear_of(counted->limit) - beyond,
                step};
}

Linear extreme(Linear value, const LoopChain& loops, bool greatest, Through through) {
  for (const Stmt* loop : std::views::reverse(loops)) {
    if (const auto bounds = bounds_of(*loop)) value = extreme_in(value, *bounds, greatest, through);
  }
  return value;
}

Range range_in(const Linear& value, const LoopChain& loops) {
  Ranges ranges;
  for (const Stmt* loop : loops) {
    const auto bounds = bounds_of(*loop);
    if (!bounds) continue;
    const Range first = range_given(bounds->first, ranges);
    const Range last = range_given(bounds->last, ranges);
    ranges[bounds->counter] =
        bounds->step > 0 ? Range{first.low, last.high} : Range{last.low, first.high};
  }
  return range_given(value, ranges);
}

}  // namespace loopcast::ir
