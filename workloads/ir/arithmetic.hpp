// C's arithmetic on integers, for folding constants and for interpreting programs.
#pragma once

#include <cstdint>

#include "workloads/ir/expr.hpp"

namespace loopcast::ir {

enum class Trouble : std::uint8_t {
  None,
  Wrapped,  ///< Legal, but the value is not the mathematical one, or a dividend was negative.
  Overflow,
  DivisionByZero,
  Endless,  ///< Of a loop: the counter never reaches its limit.
};

/// `value` as an integer of so many bytes would hold it.
inline std::int64_t wrap_to_bytes(std::int64_t value, std::int64_t bytes, bool is_signed) {
  if (bytes >= 8) return value;
  const auto spare = 64 - 8 * bytes;
  const auto high = static_cast<std::uint64_t>(value) << spare;
  return is_signed ? static_cast<std::int64_t>(high) >> spare
                   : static_cast<std::int64_t>(high >> spare);
}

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
  const auto a = static_cast<std::uint64_t>(x), b = static_cast<std::uint64_t>(y);
  std::int64_t wide = 0;   // The result in 64 bits,
  bool overflows = false;  // and whether that is too few, if the operands are taken as signed.
  switch (op) {
    case Operator::Add:
      overflows = __builtin_add_overflow(x, y, &wide);
      break;
    case Operator::Subtract:
      overflows = __builtin_sub_overflow(x, y, &wide);
      break;
    case Operator::Multiply:
      overflows = __builtin_mul_overflow(x, y, &wide);
      break;
    case Operator::Negate:
      overflows = __builtin_sub_overflow(0, x, &wide);
      break;
    case Operator::Divide:
    case Operator::Remainder:
      if (y == 0) {
        trouble = Trouble::DivisionByZero;
        return 0;
      }
      if (!is_signed || (x | y) >= 0)
        return static_cast<std::int64_t>(op == Operator::Divide ? a / b : a % b);
      trouble = Trouble::Wrapped;
      if (y != -1) return op == Operator::Divide ? x / y : x % y;
      overflows = op == Operator::Divide && __builtin_sub_overflow(0, x, &wide);
      break;
    case Operator::ShiftLeft:
      // GCC lets bits pass into the sign, and rotations shift an unsigned value by its full width.
      if (is_signed && (y < 0 || y >= 8 * bytes)) {
        trouble = Trouble::Overflow;
        return 0;
      }
      overflows = __builtin_mul_overflow(x, std::uint64_t{1} << (y & 63), &wide);
      break;
    case Operator::ShiftRight:
      return is_signed ? x >> (y & 63) : static_cast<std::int64_t>(a >> (y & 63));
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
    case Operator::Max:
      return (is_signed ? x < y : a < b) == (op == Operator::Min) ? x : y;
    default:
      return is_signed ? compare(x, op, y) : compare(a, op, b);
  }
  const std::int64_t result = wrap_to_bytes(wide, bytes, is_signed);
  if (overflows || result != wide) {
    const bool undefined = is_signed && op != Operator::ShiftLeft;
    if (undefined || bytes < 8) trouble = undefined ? Trouble::Overflow : Trouble::Wrapped;
  }
  return result;
}

}  // namespace loopcast::ir
