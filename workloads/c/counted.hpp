// Recognizes the loops whose trip count is known when they start.
#pragma once

#include "workloads/ir/program.hpp"

namespace loopcast::c {

/// Numbers the loops and sets `Loop::counted`. The header of a counted loop is left with its
/// counter alone: other first steps move before it, and other advances to the end of its body.
/// A function is marked unsupported if an OpenMP loop in it is not counted.
void find_counted_loops(ir::Program& program);

/// Whether `stmt` holds a Break or a Continue, as `jump` says, outside any loop of its own.
bool jumps_out(const ir::Stmt& stmt, ir::Stmt::Kind jump);

}  // namespace loopcast::c
