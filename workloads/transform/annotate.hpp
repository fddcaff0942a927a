// Writes the directives of a parallelization into the user's own text.
#pragma once

#include <string>
#include <vector>

#include "workloads/workload.hpp"

namespace loopcast::transform {

struct Annotated {
  std::string text;
  std::vector<std::string> notes;
};

/// The workload's main file with OpenMP directives added, and nothing of its own changed. They hold
/// for every input and caller, and the file tests whatever they assume of its build.
Annotated annotate(const Workload& workload);

}  // namespace loopcast::transform
