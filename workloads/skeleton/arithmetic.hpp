// What the pure steps compute, with C's rules for each type.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "workloads/ir/arithmetic.hpp"
#include "workloads/skeleton/step.hpp"

namespace loopcast::skeleton {

using ir::Trouble;

/// The operator that each `Op` stands for, from Move, which has none, to NotEqual.
inline constexpr auto operators = [] {
  using enum ir::Operator;
  return std::array{None,      Add,        Subtract, Multiply,  Divide, Remainder,
                    ShiftLeft, ShiftRight, BitAnd,   BitOr,     BitXor, Min,
                    Max,       Negate,     Less,     LessEqual, Equal,  NotEqual};
}();
static_assert(operators.size() == static_cast<std::size_t>(Op::Select));

/// Leaves `trouble` alone if there is none.
std::int64_t evaluate(const Step& step, std::int64_t a, std::int64_t b, std::int64_t c,
                      Trouble& trouble);

/// -1 if the loop never ends.
std::int64_t trip_count(std::int64_t first, std::int64_t limit, std::int64_t step,
                        ir::Operator compare);

/// `value` as a variable of an integer type would hold it.
inline std::int64_t wrap(std::int64_t value, Scalar type) {
  return ir::wrap_to_bytes(value, type.bytes, type.kind == Scalar::Kind::Signed);
}

/// a + b * factor, which wraps round as the arithmetic of pointers does.
inline std::int64_t plus_times(std::int64_t a, std::int64_t b, std::int64_t factor) {
  return static_cast<std::int64_t>(a + static_cast<std::uint64_t>(b) * factor);
}

/// The bits of `value` as a variable of a floating-point type would hold it.
std::int64_t rounded(double value, Scalar type);

struct MathFunction {
  enum class Cost { Simple, Choice, SquareRoot, Call };

  std::string_view name;
  Cost cost = Cost::Call;
  double (*compute)(double, double) = nullptr;  ///< Null if we do not compute it.
};

/// The row for a libm name with or without its `f` or `l`; a row for all others if it has none.
int find_math_function(std::string_view name);
const MathFunction& math_function(int row);

}  // namespace loopcast::skeleton
