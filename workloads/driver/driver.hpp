// Writes the function that both backends run: it prepares the entry's input, and times its call.
#pragma once

#include <map>
#include <string>

#include "workloads/driver/arrays.hpp"

namespace loopcast::driver {

/// What becomes of the functions that the driver calls.
enum class Bodies { Read, Executed };

/// Sets `program.driver`, and throws if it is to read anything that cannot be modelled. `setup` is
/// a function or -1. Returns the integer arguments of the entry, by name.
std::map<std::string, std::string> add_driver(ir::Program& program, int setup,
                                              const ArrayData& data, Params params, Bodies bodies);

}  // namespace loopcast::driver
