// What the C writer needs to know about a program's functions and variables.
#pragma once

#include <cstdint>
#include <vector>

#include "workloads/ir/directives.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/program.hpp"
#include "workloads/ir/scopes.hpp"

namespace loopcast::native {

/// Where a variable lives in the native program.
enum class Home {
  Stack,
  Global,    ///< At file scope, wherever the linker puts it. Repetitions restore it.
  Constant,  ///< Small, initialized and only read, so the compiler may fold it.
  Placed,    ///< An array at a fixed address in the arena.
  Local,     ///< A local array that gets its place in the arena when first needed.
};

struct VariableFacts {
  Home home = Home::Stack;
  bool used = false;
  bool prepared = false;  ///< Code outside the timed part refers to it.
  bool written = false;   ///< Assigned, or open to that through a pointer.
  bool scratch = false;   ///< Threads have copies, so its last value is unspecified.
  bool unread = false;    ///< A local that feeds only itself: a result that was only printed.
  bool recorded = false;  ///< Unread, and a result of the whole run rather than of some step.
};

struct Facts {
  std::vector<VariableFacts> variables;
  std::vector<int> functions;  ///< Those that the driver reaches, itself included.
  std::vector<bool> timed;     ///< By function: the timed part reaches it.
  Scopes scopes;
  bool has_regions = false;   ///< In the timed part.
  bool sets_threads = false;  ///< By a clause or a call.
  /// It asks for its thread's number or the team's size, or draws random numbers in a team.
  bool knows_its_threads = false;
  std::uint64_t stack_bytes =
      0;  ///< Enough for all the arrays that a thread may have on its stack.
};

Facts gather_facts(const ir::Program& program, const std::vector<int>& instrumented);

/// The variable that an lvalue is or lies inside; -1 if it is reached through a pointer.
int root_variable(const ir::Expr& lvalue);

bool assigns(const ir::Stmt& stmt, int variable);

}  // namespace loopcast::native
