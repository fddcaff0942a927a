// What a run-time dependence test must know of a `parallel for`, and the versions that it runs.
#pragma once

#include <string>

#include "workloads/adaptive/places.hpp"
#include "workloads/ir/builder.hpp"

namespace loopcast::adaptive {

struct TestedLoop {
  /// It writes shared elements whose subscripts come from memory. If not, nothing below is set.
  bool indirect = false;
  /// Such a subscript depends on its counter, as it would not in a loop over time steps.
  bool sweeps = false;
  /// Why it cannot be tested; empty if it can.
  std::string obstacle;

  std::set<int> privates;  ///< Variables of which each thread has its own.
  PlaceSet written;        ///< Shared memory.
  PlaceSet direct;         ///< The part of that whose first subscript is always the counter.
  std::set<int> scalars;   ///< The shared scalars that it changes, those of reductions included.
  PlaceSet inputs;         ///< What decides which of `written` an iteration touches.

  bool is_shared(const ir::Expr& reference) const {
    return !privates.contains(holder_of(reference));
  }
};

/// `region` is a Parallel that holds just a For.
TestedLoop examine(const ir::Program& program, const Places& places, const ir::Stmt& region);

/// The region, with the updates of `written` that nothing protects made atomic.
ir::Stmt with_atomic_updates(const ir::Program& program, const Places& places,
                             const TestedLoop& loop, ir::Stmt region);

/// The region, with a mark before every access to `written`.
ir::Stmt with_marks(const ir::Builder& code, const Places& places, const TestedLoop& loop,
                    ir::Stmt region, int site);

/// Takes arrays, and sections of them, out of the directive's reductions.
void drop_array_reductions(const ir::Program& program, ir::Directive& clauses);

/// For a native run: makes each marked access go to the address that its mark gives.
void redirect_marked_accesses(ir::Program& program);

}  // namespace loopcast::adaptive
