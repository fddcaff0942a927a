// One operation of a skeleton: `result = op(a, b, c)` on numbered 64-bit registers.
#pragma once

#include <cstdint>

#include "workloads/ir/expr.hpp"

namespace loopcast::skeleton {

using Register = int;
inline constexpr Register no_register = -1;

/// What a register holds. Floating-point values are kept as the bits of a double.
struct Scalar {
  enum class Kind : std::uint8_t { Signed, Unsigned, Pointer, Float, Complex };

  Kind kind = Kind::Signed;
  std::uint8_t bytes = 8;

  bool is_floating() const { return kind == Kind::Float || kind == Kind::Complex; }
  auto operator<=>(const Scalar&) const = default;
};

inline constexpr Scalar int_scalar{Scalar::Kind::Signed, 4};
inline constexpr Scalar long_scalar{Scalar::Kind::Signed, 8};
inline constexpr Scalar pointer_scalar{Scalar::Kind::Pointer, 8};

enum class Op : std::uint8_t {
  // Functions of their operands. `type` is the operands' type; comparisons give 0 or 1.
  Move,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Min,
  Max,
  Negate,
  Less,
  LessEqual,
  Equal,
  NotEqual,
  Select,   ///< a ? b : c
  Convert,  ///< From `from` to `type`.
  Math,     ///< `detail` is a row of the table of mathematical functions.
  Field,    ///< a + b, the address of the member with key `detail`.
  Trips,    ///< Iterations from a to b in steps of c; `detail` is an ir::Operator.

  Unknown,  ///< A value that simulation cannot know, such as a timer's. `detail` may index
            ///< `Skeleton::inputs`.
  Chance,   ///< A comparison of unknown values: true in the share b of cases. c keeps the count.
  Random,   ///< `detail` is a RandomKind.
  SeedRandom,
  ThreadNumber,
  ThreadCount,
  MaxThreads,
  SetThreadCount,
  Load,      ///< From address a. `detail` indexes `Skeleton::references`.
  Store,     ///< b to address a. `detail` indexes `Skeleton::references`.
  Declare,   ///< The address of a variable of a bytes; `detail` indexes `Skeleton::storage`.
  Allocate,  ///< The address of a new block of a bytes; `detail` indexes `Skeleton::storage`.
  Free,
  Publish,  ///< The thread wrote shared register a; the others see it at its next Flush.
  Flush,
  Atomic,  ///< Marks an atomic update of an array element, for its cost.
  Call,    ///< Marks a call that is inlined here, but not by the compiler.
};

enum class RandomKind : int { Rand, Long48, Double48 };

/// A Chance of this share always holds.
inline constexpr std::int64_t certain = 1'000'000'000;

inline bool is_pure(Op op) { return op <= Op::Trips; }
inline bool is_access(Op op) { return op == Op::Load || op == Op::Store; }
/// It changes the memory, the heap or the state of a generator.
inline bool changes_state(Op op) {
  return op == Op::Store || op == Op::Random || op == Op::SeedRandom || op == Op::Allocate ||
         op == Op::Free;
}
inline bool is_comparison(Op op) { return op >= Op::Less && op <= Op::NotEqual; }

/// How a value changes from one iteration of the innermost enclosing loop to the next.
enum class Motion : std::uint8_t { Invariant, Affine, Irregular };

struct Step {
  Op op = Op::Move;
  Scalar type;
  Scalar from;
  Register result = no_register, a = no_register, b = no_register, c = no_register;
  int detail = -1;
  ir::Position position;
  bool costless = false;  ///< The compiled program has no instruction for it.
  bool may_wrap = false;  ///< Its overflow is no fault: the source may not compute it at all.
  bool needed = false;    ///< It feeds an address, a bound or a branch, so it is really computed.
  float weight = 1;       ///< Below 1 in the arm of a branch that was merged into its block.
  Motion motion = Motion::Irregular;
};

/// Calls `visit` with each register that the step reads.
template <class Visit>
void for_each_operand(const Step& step, Visit&& visit) {
  for (const Register operand : {step.a, step.b, step.c}) {
    if (operand != no_register) visit(operand);
  }
}

}  // namespace loopcast::skeleton
