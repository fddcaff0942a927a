// The inspector of a nest: its integer skeleton, run ahead to fill a table of places for each read.
#pragma once

#include "sim/spmd/context.hpp"

namespace loopcast::spmd {

struct Inspection {
  Stmt code;
  Variables inputs;  ///< The tables hold until one of these changes.
};

/// Replaces each Touch in `executor` by a look into a table. Every loop around one has a row for
/// each of its iterations, which also says where the rows of its inner loops start, so the executor
/// may leave iterations out or share them among threads.
Inspection write_inspector(Context& context, int nest, Stmt& executor);

}  // namespace loopcast::spmd
