// Typed expressions. They are immutable, so copies of a program share them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "workloads/ir/type.hpp"

namespace loopcast::ir {

/// Where a construct was written; for a macro, where it was used.
struct Position {
  int file = 0;  ///< An index into `Program::files`.
  int line = 0;
  int column = 0;
};

enum class Operator {
  None,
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
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Comma,
  Min,
  Max,  ///< In reduction clauses and in loops that a transformation writes.
  Negate,
  BitNot,
  Not,
};

/// Library functions that the backends know.
enum class Builtin {
  Math,            ///< libm, abs and labs: pure, and told apart by `Expr::name`.
  Allocate,        ///< (bytes): malloc, aligned_alloc, alloca, posix_memalign and the like.
  AllocateZeroed,  ///< (bytes)
  Free,            ///< (pointer)
  Fill,            ///< memset(pointer, byte, bytes)
  Copy,            ///< memcpy or memmove(to, from, bytes)
  Random,          ///< rand, random, lrand48 or drand48, by `name`: glibc's sequence.
  SeedRandom,      ///< (seed)
  ThreadNumber,
  ThreadCount,
  InParallel,
  MaxThreads,      ///< Or omp_get_num_procs, by `name`.
  SetThreadCount,  ///< (threads)
  Exit,            ///< Ends the program.
  Skipped,         ///< Printing or a timer. Its operands are the arguments that have side effects.
  /// A call that a transformation adds, to whatever runs the program. `id` tells the simulator's
  /// caller which it is, and `name` is the native function. It takes integers and pointers, touches
  /// none of the program's variables, and gives a long.
  Host,
};

/// The name of the Skipped call that lets nested regions have threads.
inline constexpr const char* allows_nesting = "omp_set_nested";

/// Every conversion is an explicit Cast, the decay of an array to a pointer included. Reading is
/// not: a Variable, Index, Member or Dereference is read unless it is the target of an Assign, the
/// base of a Member, under an AddressOf, or of array type.
struct Expr {
  enum class Kind {
    Integer,      ///< `integer`. Constant integer expressions are folded.
    Float,        ///< `real`
    Variable,     ///< `id` indexes `Program::variables`.
    Unary,        ///< op a
    Binary,       ///< a op b. For pointer arithmetic, a is the pointer and b counts elements.
    Assign,       ///< a = b, or a op= b computed in b's type (a's for shifts and pointers).
    Conditional,  ///< a ? b : c
    Cast,         ///< (type) a
    Index,        ///< a[b], where a is a pointer.
    Member,       ///< a.field, where `id` indexes the record's fields. p->f is (*p).f.
    Dereference,  ///< *a
    AddressOf,    ///< &a
    Call,         ///< `id` indexes `Program::functions`.
    Builtin,
    List,  ///< An initializer: one operand for each leading element or field; the rest are 0.
  };

  Kind kind = Kind::Integer;
  TypePtr type;
  Position position;
  Operator op = Operator::None;
  Builtin builtin = Builtin::Math;
  bool yields_old = false;  ///< Assign: a++ is a += 1 with this set.
  int id = -1;
  std::int64_t integer = 0;
  double real = 0;
  std::string name;  ///< Builtin: the function as the source calls it.
  std::vector<ExprPtr> operands;
  std::vector<int> mentions;  ///< Skipped: the variables in its arguments, which a real run reads.

  bool is_variable(int variable) const { return kind == Kind::Variable && id == variable; }
};

}  // namespace loopcast::ir
