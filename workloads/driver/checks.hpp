// Refuses what a run would reach but cannot model, and notes what it leaves out.
#pragma once

#include "workloads/ir/program.hpp"

namespace loopcast::driver {

/// Throws the first reason why `function`, or one that it calls, cannot be modelled.
void require_supported(const ir::Program& program, int function);

/// For all that the driver reaches: also refuses sizes read at run time, and notes skipped calls.
void check_reached_code(ir::Program& program);

}  // namespace loopcast::driver
