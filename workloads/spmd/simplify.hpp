// Clears away the copies, blocks of memory and dead code that hide which elements a program uses.
#pragma once

#include "workloads/spmd/code.hpp"

namespace loopcast::spmd {

/// Replaces integers and pointers that only repeat an expression by that expression, and turns
/// blocks that are allocated once into arrays.
void simplify(Code& code, Stmt& body);

/// Of the array that `value` allocates for a `pointer`; null unless its size is a constant.
ir::TypePtr array_type_of_block(const ExprPtr& value, const ir::TypePtr& pointer);

}  // namespace loopcast::spmd
