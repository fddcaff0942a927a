// OpenMP's rules on jumps and nesting, which clang cannot check since it sees only markers.
#pragma once

#include <optional>

#include "workloads/ir/program.hpp"

namespace loopcast::c {

/// The first jump out of `construct`, or the first directive that may not stand directly in it.
/// The loops that it shares out must be directly below it.
std::optional<Error> broken_rule(const ir::Program& program, const ir::Stmt& construct);

}  // namespace loopcast::c
