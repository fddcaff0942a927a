// The workloads that are built into the program.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/embedded.hpp"

namespace loopcast {

/// The files of workloads/catalog/.
std::span<const EmbeddedFile> workload_catalog();

struct WorkloadSummary {
  std::string name;
  std::string description;
};

std::vector<WorkloadSummary> list_workloads();

}  // namespace loopcast
