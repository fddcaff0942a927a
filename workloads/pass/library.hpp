// What the functions of the C, C++ and Fortran libraries cost, since their code is not probed.
#pragma once

#include <llvm/IR/InstrTypes.h>

#include <optional>
#include <string>

namespace loopcast::pass {

/// A call that passes over its arguments, which is simulated as a loop.
struct Pass {
  enum class Length {
    Bytes,   ///< Argument `amount`.
    Items,   ///< The product of that and the next.
    Text,    ///< The string there.
    Zeroed,  ///< As `Items`, but nothing for a block so large that it comes fresh from the system.
    Sorted,  ///< n log n steps, for the n there.
    Elements,  ///< A step for each element of the Fortran array there.
    Product,   ///< A step for each product in multiplying the Fortran array there with the next.
  };
  static constexpr int no_argument = -1, result = -2;

  Length length = Length::Bytes;
  int amount = 0;
  int reads = no_argument, also_reads = no_argument, writes = no_argument;  ///< Arguments.
  float instructions = 1;  ///< In a step, but for its accesses.
  float surprises = 0;     ///< Mispredicted branches in a step.
};

struct CalleeCost {
  enum class Kind {
    Unknown,  ///< The program's own, or another library's, which is timed on the host.
    Runtime,  ///< The simulator charges for it.
    Math,
    Library,
  };

  Kind kind = Kind::Unknown;
  std::string math;  ///< Its name for doubles, such as "exp".
  float instructions = 0;
  std::optional<Pass> pass;
};

CalleeCost callee_cost(const llvm::CallBase& call);

}  // namespace loopcast::pass
