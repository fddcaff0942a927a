// Lets a kernel be executed: writes a `main` that does what the reader's driver does.
#pragma once

#include <string>

#include "workloads/workload.hpp"

namespace loopcast {

/// Whether the parameter is a variable, or describes data, rather than a macro.
bool is_for_driver(const Workload& kernel, const std::string& param);

/// Adds to `program.text`, and to the notes and parameters of the `workload` that is to have it.
void add_main(const Workload& kernel, ExecutedProgram& program, Workload& workload);

/// Whether `add_main` has added to it.
bool has_written_main(const ExecutedProgram& program);

}  // namespace loopcast
