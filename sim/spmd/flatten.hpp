// Brings the timed part into one function in which arrays go by their own names.
#pragma once

#include "sim/spmd/code.hpp"

namespace loopcast::spmd {

struct FlatEntry {
  /// Without returns or directives. Calls that touch arrays are inlined, an assignment stands in a
  /// statement of its own where it can, and copies of pointers and integers are gone.
  Stmt body;
  ExprPtr result;  ///< The variable that holds what the entry returns; null for none.
  /// By loop id: its `omp for`, with the clauses of the region around it.
  std::map<int, ir::Directive> parallel;
};

FlatEntry flatten_entry(Code& code);

/// Replaces integers and pointers that only repeat an expression by that expression, and turns
/// blocks that are allocated once into arrays, and memset and memcpy of whole arrays into loops.
void simplify(Code& code, Stmt& body);

}  // namespace loopcast::spmd
