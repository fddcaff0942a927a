// Goes through the statements that every rank runs, and cuts them into nests with their exchanges.
#pragma once

#include "workloads/spmd/context.hpp"

namespace loopcast::spmd {

/// `body` is the flattened entry, to which `context.liveness` refers.
Stmt translate(Context& context, const Stmt& body);

/// Whether a distributed element's subscripts name the counter of the counted loop.
bool picks_elements(const Context& context, const Stmt& loop);

/// Whether each iteration of the loop does the same to the same addresses as the one before.
bool repeats(const Context& context, const Stmt& loop);

/// Sets `flag` after everything in `stmt` that changes one of `inputs`, around `nest`'s inspector.
void flag_changes(const Context& context, Stmt& stmt, int nest, const Variables& inputs,
                  const ExprPtr& flag);

/// Gives loops back their `omp parallel for`, where no rank's messages are inside.
void share_out(const Context& context, Stmt& stmt);

}  // namespace loopcast::spmd
