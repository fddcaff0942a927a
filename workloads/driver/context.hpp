// Runs the entry where main calls it, for an entry that needs what main prepares.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "workloads/ir/program.hpp"
#include "workloads/params.hpp"

namespace loopcast::driver {

/// A variable that the entry reads, and that the driver cannot make up.
struct Need {
  int variable = -1;
  bool is_vital = false;  ///< Addresses or bounds depend on it.
};

/// A parameter that holds pointers or a size that is not constant, that may mark where another
/// ends, or that points into the middle of an array; or a global integer or pointer that other
/// functions set. Names in `given` and what `setup` sets are not needs. The parameters that may
/// hold indices go to `integer_arrays`.
std::optional<Need> find_need(const ir::Program& program, int setup,
                              const std::set<std::string>& given, std::vector<int>& integer_arrays);

/// Times main's first call of the entry, with the arguments that `params` names changed. Returns
/// why that cannot be done, in which case `program` is as it was.
std::optional<Error> time_within_main(ir::Program& program, const Params& params);

}  // namespace loopcast::driver
