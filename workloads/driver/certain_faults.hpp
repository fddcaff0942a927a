// Faults in values that a simulation never computes, since no address or branch needs them.
#pragma once

#include "workloads/ir/program.hpp"

namespace loopcast::driver {

/// Follows constants, and counters between constant bounds, through the statements that are sure to
/// run. Throws at an integer division by zero. Notes a subscript that leaves its row, which
/// programs do on purpose too.
void check_certain_faults(ir::Program& program);

}  // namespace loopcast::driver
