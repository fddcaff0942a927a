// Describes a nest's regular reads to the run-time library.
#pragma once

#include "workloads/spmd/nest.hpp"

namespace loopcast::spmd {

/// An exchange, with the expressions that the program passes as its arguments.
struct Description {
  distribution::Exchange exchange;
  std::vector<Linear> arguments;
};

/// Adds the read's section, which errs towards more elements where it cannot be exact, and makes
/// room for them in the array's windows.
void describe(Context& context, const Nest& nest, const Reference& read, Description& description);

/// Records what decides each rank's share of the nest.
void note_shares(Context& context, const Nest& nest);

}  // namespace loopcast::spmd
