// Writes a plan's directives into the user's own text.
#pragma once

#include <string>
#include <vector>

#include "workloads/workload.hpp"

namespace loopcast::transform {

struct Annotated {
  std::string text;
  std::vector<std::string> notes;
};

/// The workload's main file with OpenMP directives added and nothing else changed. The values of
/// arguments and variables that were given as parameters are not relied on, as the file lacks them.
Annotated annotate(Workload workload);

}  // namespace loopcast::transform
