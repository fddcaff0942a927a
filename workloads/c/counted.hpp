// Recognizes the loops whose trip count is known when they start.
#pragma once

#include "workloads/ir/program.hpp"

namespace loopcast::c {

/// Numbers the loops and sets `Loop::counted`. The header of a counted loop is left with its
/// counter alone: other first steps move before it, and other advances to the end of its body.
/// A function is marked unsupported if an OpenMP loop in it is not counted.
void find_counted_loops(ir::Program& program);

/// The first Break, Continue or Return, as `jump` says, that leaves `stmt`; null if there is none.
const ir::Stmt* find_jump(const ir::Stmt& stmt, ir::Stmt::Kind jump);
inline bool jumps_out(const ir::Stmt& stmt, ir::Stmt::Kind jump) {
  return find_jump(stmt, jump) != nullptr;
}

}  // namespace loopcast::c
