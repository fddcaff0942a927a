// The code with which a rank runs its share of a nest, once the remote elements have arrived.
#pragma once

#include "sim/spmd/nest.hpp"

namespace loopcast::spmd {

/// An inspected read is left as a Touch, which `write_inspector` replaces.
Stmt write_executor(Context& context, const Nest& nest);

/// Likewise, but the iterations that need nothing remote come first, and then `finish`. None if the
/// nest's iterations cannot be told apart in that way.
std::optional<Stmt> write_overlapped(Context& context, const Nest& nest, const Stmts& finish);

/// The statement with each access replaced by what `elements` has for it; without its children,
/// unless `whole`.
using Elements = std::map<const Expr*, ExprPtr>;
Stmt with_elements(const Stmt& stmt, const Elements& elements, bool whole);

}  // namespace loopcast::spmd
