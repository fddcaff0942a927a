// The calls by which a program consults its policies, and other pieces of IR that go with them.
#pragma once

#include <vector>

#include "workloads/ir/builder.hpp"

namespace loopcast::adaptive {

using ir::Expr;
using ir::ExprPtr;
using ir::Long;
using ir::Operator;
using ir::Stmt;

/// `ir::Expr::id` of a host call. Each takes the site first, and is a member of `policy::Runtime`.
enum class Hook {
  Decide = 1 << 20,  ///< (trips, threads or 0 for the default, inputs, work)
  Observe,
  Changed,
  Mark,  ///< (iteration, code, address); natively it gives the address to use.
  Conflicts,
};

ExprPtr call_hook(Hook hook, int site, std::vector<Long> arguments = {});

/// The arguments of Decide. Null stands for 1 trip, and for 0 in the others.
struct Circumstances {
  ExprPtr trips, threads, inputs, work;
};

/// Puts Decide before `stmt` and Observe after it. `choice` is a new local, or null.
void surround(Stmt& stmt, int site, const Circumstances& circumstances,
              const ExprPtr& choice = nullptr);

/// Whether `expr` may be evaluated just before `stmt`, and has there the value that it has inside.
bool is_known_before(const ir::Program& program, const ExprPtr& expr, const Stmt& stmt);

}  // namespace loopcast::adaptive
