// The flag --tolerance, which `validate` and `compare` share.
#pragma once

#include <optional>

#include "cli/command.hpp"

namespace loopcast::cli {

/// As a share: 0.15 for 15%. None if the flag is not given.
std::optional<double> tolerance_from(const Arguments& arguments);

}  // namespace loopcast::cli
