// The build whose probes say where the time goes, by loop, thread and routine.
#pragma once

#include <memory>

#include "validation/native/c_statements.hpp"

namespace loopcast::native {

std::unique_ptr<StatementWriter> make_profiled_writer(ExpressionWriter& expressions,
                                                      const Settings& settings);

}  // namespace loopcast::native
