// What a parallel loop puts on each thread's stack.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {

/// A thread's stack has 8 MiB by default on Linux, and 2 MiB under `ulimit -s unlimited`.
inline constexpr std::int64_t largest_copy_bytes = std::int64_t{1} << 20;

/// Whether only literals and hidden macros make it up, so that `#if` can work it out.
bool is_known_to_the_preprocessor(const ir::Program& program, const ir::ExprPtr& expr);

struct StackUse {
  std::int64_t bytes = 0;
  /// The conditions for `#if` under which the rest, whose size hangs on macros, fits too.
  std::vector<std::string> conditions;
  std::string obstacle;
};

/// Of its copies, and of the variables that it and its callees declare.
StackUse stack_use(const ir::Program& program, const ir::FoundLoop& loop,
                   const ir::Directive& scoping);

}  // namespace loopcast::dependence
