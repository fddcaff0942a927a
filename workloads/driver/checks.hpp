// Refuses what a run would reach but cannot model, and notes what it leaves out.
#pragma once

#include "workloads/ir/program.hpp"

namespace loopcast::driver {

/// The first reason why `function`, or one that it calls, cannot be modelled.
std::optional<Error> first_problem(const ir::Program& program, int function);

/// Throws if the driver has a problem or lacks a size, and notes the calls that the entry skips.
void check_reached_code(ir::Program& program);

}  // namespace loopcast::driver
