// From a workload's description to its program.
#pragma once

#include "workloads/c/front_end.hpp"
#include "workloads/workload.hpp"

namespace loopcast {

/// Reads it. `source` is a mapping, or a scalar that names a catalog workload, a workload file or a
/// C file.
Workload load_workload(const Document& source, const WorkloadOptions& options);

/// Reads a kernel that is to be executed, for its driver. Its bodies may hold what the reader
/// cannot model, provided that the extents of its arrays are declared or given.
Workload load_kernel(const Document& source, const WorkloadOptions& options);

struct Rereading {
  bool only_macros = false;  ///< Parameters that the file could not be built with are left out.
  std::map<std::string, std::string>
      hidden;  ///< Macros to hide, each with a literal for its value.
};

/// A program that is only analyzed. It has no driver.
struct OpenProgram {
  Workload workload;
  c::Translation text;  ///< Its `program` has moved to the workload.
};

/// Reads the workload's text again, for any command line and environment.
OpenProgram reread_for_any_input(const Workload& workload, const Rereading& how);

/// From a mapping of lines to probabilities. Throws if a line holds no condition.
std::map<int, double> read_probabilities(const Document& entries, const ir::Program& program);

}  // namespace loopcast
