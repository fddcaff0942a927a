// What loopcast knows of the C library and of OpenMP's functions.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "workloads/ir/expr.hpp"

namespace loopcast::c {

/// Printing, timers and other calls that have no bearing on the loops.
bool is_skipped_function(const std::string& name);
/// Whether a call of this library function must run even if its result is only printed.
bool changes_state(const std::string& name);
/// Whether this skipped function fills its first argument.
bool writes_text(const std::string& name);

/// A skipped call, followed by the result that means success if the function reports one. Checks
/// of that result then do not end the program.
ir::ExprPtr with_success(const ir::ExprPtr& skipped);

/// What a call of a library function does, or null if the function is not known.
ir::ExprPtr library_call(const std::string& name, const ir::TypePtr& result,
                         const std::vector<ir::ExprPtr>& arguments);

/// The cause and the remedy for a call that cannot be modelled.
std::pair<std::string, std::string> explain_unknown_call(const std::string& name);

}  // namespace loopcast::c
