// Loops with constant bounds. Those over time are unrolled, so that each copy of a step uses
// buffers that are known.
#pragma once

#include "workloads/spmd/uses.hpp"

namespace loopcast::spmd {

struct Steps {
  Index first = 0, step = 1, count = 0;
};

/// For a loop with constant bounds that runs all of each iteration, and whose header does no more
/// than count.
std::optional<Steps> constant_steps(const ir::Program& program, const Stmt& loop);
/// Gives such a loop's counter the value that it has afterwards, if it outlives the loop.
Stmt leave_counter(const Code& code, const Stmt& loop);

inline constexpr Index longest_period = 6;

/// Whether it is a loop round other loops, with constant bounds, that nothing leaves early.
bool can_unroll(const ir::Program& program, const Stmt& loop);

/// A block: a loop whose body is `period` iterations, and then the iterations that are left over.
/// Remainders of the counter that this makes constant are folded.
Stmt unroll(Code& code, const Stmt& loop, Index period);

/// Unrolls the loops whose counter picks elements only through a small remainder, as in u[t % 2].
void unroll_alternating_loops(Code& code, Stmt& body);

}  // namespace loopcast::spmd
