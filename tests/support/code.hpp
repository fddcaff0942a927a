// Loads a workload from C text.
#pragma once

#include <string>

#include "workloads/workload.hpp"

namespace loopcast::test {

/// The text is called "code.c" in messages, and its first line is line 1.
Workload workload_from_code(std::string code, const WorkloadOptions& options = {});

/// One entry of `WorkloadOptions::params`, as `--set name=value` gives it.
Document param(const std::string& name, const std::string& value);

}  // namespace loopcast::test
