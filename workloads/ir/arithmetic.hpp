// C's arithmetic on integers, for folding constants and for interpreting programs.
#pragma once

#include <cstdint>

#include "workloads/ir/expr.hpp"
#include "workloads/ir/wrap.hpp"

namespace loopcast::ir {

enum class Trouble : std::uint8_t {
  None,
  Wrapped,  ///< Legal, but the value is not the mathematical one, or a dividend was negative.
  Overflow,
  DivisionByZero,
  Endless,  ///< Of a loop: the counter never reaches its limit.
};

template <class Number>
bool compare(Number a, Operator op, Number b) {
  if (a == b)
    return op == Operator::LessEqual || op == Operator::GreaterEqual || op == Operator::Equal;
  if (a < b) return op == Operator::Less || op == Operator::LessEqual || op == Operator::NotEqual;
  return op == Operator::Greater || op == Operator::GreaterEqual || op == Operator::NotEqual;
}

/// `x op y` in an integer type of so many bytes. It leaves `trouble` alone if there is none.
inline std::int64_t compute(Operator op, std::int64_t bytes, bool is_signed, std::int64_t x,
                            std::int64_t y, Trouble& trouble) {
  __extension__ using Wide = __int128;
  const auto widen = [&](std::int64_t value) {
    return is_signed ? Wide{value} : Wide{static_cast<std::uint64_t>(value)};
  };
  const Wide a = widen(x), b = widen(y);
  Wide exact = 0;
  switch (op) {
    case Operator::Add:
      exact = a + b;
      break;
    case Operator::Subtract:
      exact = a - b;
      break;
    case Operator::Multiply:
      __builtin_mul_overflow(a, b, &exact);
      break;
    case Operator::Negate:
      exact = -a;
      break;
    case Operator::Divide:
    case Operator::Remainder:
      if (b == 0) {
        trouble = Trouble::DivisionByZero;
        return 0;
      }
      if (a >= 0 && b > 0) {  // The common case, in the faster 64 bits.
        const auto dividend = static_cast<std::uint64_t>(x),
                   divisor = static_cast<std::uint64_t>(y);
        return static_cast<std::int64_t>(op == Operator::Divide ? dividend / divisor
                                                                : dividend % divisor);
      }
      exact = op == Operator::Divide ? a / b : a % b;
      trouble = Trouble::Wrapped;
      break;
    case Operator::ShiftLeft:
      // GCC lets bits pass into the sign, and rotations shift an unsigned value by its full width.
      if (is_signed && (y < 0 || y >= 8 * bytes)) {
        trouble = Trouble::Overflow;
        return 0;
      }
      exact = a * (Wide{1} << (y & 63));
      break;
    case Operator::ShiftRight:
      return static_cast<std::int64_t>(a >> (y & 63));
    case Operator::BitAnd:
      return x & y;
    case Operator::BitOr:
      return x | y;
    case Operator::BitXor:
      return wrap_to_bytes(x ^ y, bytes, is_signed);
    case Operator::And:
      return x != 0 && y != 0;
    case Operator::Or:
      return x != 0 || y != 0;
    case Operator::Min:
      return a < b ? x : y;
    case Operator::Max:
      return a < b ? y : x;
    default:
      return compare(a, op, b);
  }
  const std::int64_t result = wrap_to_bytes(static_cast<std::int64_t>(exact), bytes, is_signed);
  if (widen(result) != exact) {
    const bool undefined = is_signed && op != Operator::ShiftLeft;
    if (undefined || bytes < 8) trouble = undefined ? Trouble::Overflow : Trouble::Wrapped;
  }
  return result;
}

}  // namespace loopcast::ir
