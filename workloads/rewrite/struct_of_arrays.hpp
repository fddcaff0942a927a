// Turns an array of structs into one array for each field, in the user's text.
#pragma once

#include "workloads/rewrite/editor.hpp"

namespace loopcast::rewrite {

/// `p[i].x` becomes `p_x[i]`, here and in each function that is given the array. None unless the
/// file only declares, allocates, frees and passes it, and picks fields from its elements: any
/// other use could see the layout.
Edits struct_of_arrays(const Editor& editor, int array);

/// Null unless the variable is an array of structs, or a pointer to them.
const ir::Record* element_record(const ir::Program& program, const ir::Variable& variable);

}  // namespace loopcast::rewrite
