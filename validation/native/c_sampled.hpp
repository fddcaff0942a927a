// The build that times its innermost loops with their data in cache.
#pragma once

#include <memory>

#include "validation/native/c_statements.hpp"

namespace loopcast::native {

std::unique_ptr<StatementWriter> make_sampled_writer(ExpressionWriter& expressions,
                                                     const Settings& settings);

}  // namespace loopcast::native
