// What OpenMP requires of a loop's header and clauses, beyond the independence of its iterations.
#pragma once

#include <string>

#include "workloads/dependence/view.hpp"

namespace loopcast::dependence {

/// Why the view's loop, which is counted, cannot be shared out with these clauses; empty if it can.
std::string form_obstacle(View& view, const ir::Directive& clauses);

}  // namespace loopcast::dependence
