// Rewrites loops that count in disguise, so that they are recognized as counted.
#pragma once

#include "workloads/ir/program.hpp"

namespace loopcast::c {

/// `while (i-- > 0)` becomes `for (i--; i >= 0; i--)`, and likewise with `--i`, `i++` and `++i`.
void move_step_out_of_condition(ir::Stmt& loop);

/// `for (p = a; p < end; p++)` becomes a Block with a loop over the offset of p from its start.
void count_serial_pointer(ir::Program& program, ir::Stmt& loop);

/// The same for the loop under an OpenMP directive, which stays directly under it.
void count_shared_pointer(ir::Program& program, ir::Stmt& directive);

}  // namespace loopcast::c
