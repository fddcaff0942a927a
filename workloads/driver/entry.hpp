// Chooses the function to simulate, and gives the parameters that are variables their values.
#pragma once

#include <string>
#include <vector>

#include "workloads/c/front_end.hpp"
#include "workloads/params.hpp"

namespace loopcast::driver {

/// The function that a scalar names; throws, with the nearest name, if there is none.
int named_function(const ir::Program& program, const Document& name);

/// The function with `#pragma scop`, else main, else the only one but `setup` that nothing calls.
int default_entry(const c::Translation& translation, int setup);

/// Makes `value` the first value of a variable, and that of its assignments that ignore the old
/// one.
void override_variable(ir::Program& program, int variable, const ir::ExprPtr& value);

/// Applies a parameter to the globals, and the locals of main and of the entry, that have its name.
/// Returns whether it names one of these, or an argument of the entry or of `setup`.
bool apply_to_variables(ir::Program& program, int setup, const Document& param,
                        const Params& params);

/// The names that `apply_to_variables` would know.
std::vector<std::string> settable_names(const ir::Program& program, int setup);

}  // namespace loopcast::driver
