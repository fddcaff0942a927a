#include "sim/read/nests/linear.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

namespace loopcast::reading {
namespace {

using cost::most_nest_levels;
using skeleton::Op;
using skeleton::Scalar;

/// Neither the difference of two such values nor the sum of a few such slopes can overflow.
constexpr std::int64_t largest_value = (std::int64_t{1} << 62) - 1,
                       largest_slope = std::int64_t{1} << 48;

std::pair<std::int64_t, std::int64_t> range_of(Scalar type) {
  const bool is_signed = type.kind != Scalar::Kind::Unsigned;
  const std::int64_t highest =
      type.bytes >= 8 ? largest_value
                      : (std::int64_t{1} << (8 * type.bytes - (is_signed ? 1 : 0))) - 1;
  return {is_signed ? -highest - 1 : 0, highest};
}

bool is_within(std::int64_t value, std::pair<std::int64_t, std::int64_t> range) {
  return range.first <= value && value <= range.second;
}

/// -1 if it does not move.
int innermost_level(const Linear& value) {
  int level = most_nest_levels - 1;
  while (level >= 0 && value.slopes[level] == 0) --level;
  return level;
}

}  // namespace

void Guards::open(int level, std::int64_t further) {
  firsts_[level] = guards_.size();
  further_[level] = static_cast<double>(further);
  pinned_[level] = false;
}

std::int64_t Guards::alike(int level, bool only_own) const {
  std::int64_t further = std::numeric_limits<std::int64_t>::max();
  for (const auto& [slack, owner] : std::span(guards_).subspan(firsts_[level])) {
    if (slack.slopes[level] < 0 && (!only_own || owner == level))
      further = std::min(further, slack.value / -slack.slopes[level]);
  }
  return further;
}

void Guards::close(int level, std::int64_t further) {
  const std::span own = std::span(guards_).subspan(firsts_[level]);
  for (Guard& guard : own) guard.slack.advance(level, guard.slack.slopes[level] < 0 ? further : 0);
  const auto idle =
      std::ranges::remove_if(own, [](const Guard& one) { return !one.slack.moves(); });
  guards_.resize(guards_.size() - idle.size());
}

/// One that holds to the end of every loop need not be kept.
void Guards::require(const Linear& slack, bool is_condition) {
  constexpr double rounding = 1 + 1e-9;
  double fall = 0;
  for (int level = 0; level < most_nest_levels; ++level) {
    if (slack.slopes[level] < 0) fall -= static_cast<double>(slack.slopes[level]) * further_[level];
  }
  if (fall * rounding > static_cast<double>(slack.value))
    guards_.push_back({slack, is_condition ? innermost_level(slack) : -1});
}

void Guards::pin(const Linear& value) {
  for (int level = 0; level < most_nest_levels; ++level) pinned_[level] |= value.slopes[level] != 0;
}

void Guards::bound(const Linear& value, std::int64_t lowest, std::int64_t highest) {
  if (!value.moves()) return;
  require(value.minus({lowest}));
  require(Linear{highest}.minus(value));
}

void Guards::keep_sign(const Linear& value, bool is_condition) {
  if (value.moves()) require(value.value >= 0 ? value : Linear{-1}.minus(value), is_condition);
}

void Guards::keep_order(const Linear& value, bool is_condition) {
  if (value.value <= 0) keep_sign(value, is_condition);
  if (value.value >= 0) keep_sign(value.minus({1}), is_condition);
}

/// Of two factors that move, the one that changes less often has to stay.
std::optional<Linear> Guards::multiply(Linear a, Linear b) {
  if (innermost_level(a) < innermost_level(b)) std::swap(a, b);
  pin(b);
  for (std::int64_t& slope : a.slopes) {
    if (__builtin_mul_overflow(slope, b.value, &slope)) return {};
  }
  return a;
}

/// Neither is negative. A loop whose steps the divisor does not divide can go on only while the
/// quotient stays.
Linear Guards::divide(const Linear& a, std::int64_t divisor, bool gives_remainder) {
  Linear quotient, remainder{a.value % divisor};
  for (int level = 0; level < most_nest_levels; ++level) {
    const std::int64_t slope = a.slopes[level];
    if (slope == 0) continue;
    slope % divisor == 0 ? quotient.slopes[level] = slope / divisor
                         : remainder.slopes[level] = slope;
  }
  keep_sign(a);
  bound(remainder, 0, divisor - 1);
  return gives_remainder ? remainder : quotient;
}

/// The value that it gives is of no account.
std::optional<Linear> Guards::slopes_of(const skeleton::Step& step, const Linear& a,
                                        const Linear& b) {
  const bool is_shift = !b.moves() && b.value >= 0 && b.value < 48;
  const bool divides = !b.moves() && a.value >= 0 && b.value > 0;
  switch (step.op) {
    case Op::Add:
      return a.plus(b);
    case Op::Subtract:
      return a.minus(b);
    case Op::Negate:
      return Linear().minus(a);
    case Op::Convert:
      return a;
    case Op::Multiply:
      return multiply(a, b);
    case Op::ShiftLeft:
      if (is_shift) return multiply(a, {std::int64_t{1} << b.value});
      break;
    case Op::ShiftRight:
      if (is_shift && a.value >= 0) return divide(a, std::int64_t{1} << b.value, false);
      break;
    case Op::Divide:
    case Op::Remainder:
      if (divides) return divide(a, b.value, step.op == Op::Remainder);
      break;
    case Op::BitAnd:
      if (divides && std::has_single_bit<std::uint64_t>(b.value + 1))
        return divide(a, b.value + 1, true);
      break;
    case Op::Min:
    case Op::Max:
      keep_sign(a.minus(b), true);
      return (a.value < b.value) == (step.op == Op::Min) ? a : b;
    case Op::Less:
    case Op::LessEqual:
      keep_sign(step.op == Op::Less ? a.minus(b) : b.minus(a), true);
      return Linear();
    case Op::Equal:
    case Op::NotEqual:
      keep_order(a.minus(b), true);
      return Linear();
    default:
      break;
  }
  pin(a);
  pin(b);
  return Linear();
}

std::optional<Linear> Guards::evaluate(const skeleton::Step& step, const Linear& a, const Linear& b,
                                       const Linear& c) {
  if (step.op == Op::Select) {
    keep_order(a, true);
    return a.value != 0 ? b : c;
  }
  skeleton::Trouble trouble = skeleton::Trouble::None;
  const std::int64_t value = skeleton::evaluate(step, a.value, b.value, c.value, trouble);
  if (trouble != skeleton::Trouble::None) return {};
  if (!a.moves() && !b.moves() && !c.moves()) return Linear{value};
  const auto results = range_of(step.type);
  const auto operands = range_of(step.op == Op::Convert ? step.from : step.type);
  const bool is_whole =
      !step.type.is_floating() && (step.op != Op::Convert || !step.from.is_floating());
  pin(c);
  if (!is_whole || !is_within(a.value, operands) || !is_within(b.value, operands) ||
      !is_within(value, results)) {
    pin(a);
    pin(b);
    return Linear{value};
  }
  // A conversion between 64-bit types has no step, so an operand may change its sign unseen.
  for (const Linear* operand : {&a, &b}) {
    if (step.type.kind == Scalar::Kind::Unsigned && step.op != Op::Convert) keep_sign(*operand);
  }
  std::optional<Linear> result = slopes_of(step, a, b);
  const auto is_wild = [](std::int64_t slope) {
    return slope > largest_slope || slope < -largest_slope;
  };
  if (!result || std::ranges::any_of(result->slopes, is_wild)) return {};
  result->value = value;
  bound(*result, results.first, results.second);
  return result;
}

}  // namespace loopcast::reading
