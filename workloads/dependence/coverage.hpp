// Which reads see a value from the same iteration, and which values outlive a loop.
#pragma once

#include <optional>
#include <span>

#include "workloads/dependence/view.hpp"

namespace loopcast::dependence {

/// Where it is made, with its subscripts inside their declared extents.
Set instances_of(View& view, const Reference& read);
/// The instances of `read` that no earlier one of `writes` surely feeds, within one iteration of
/// the loop instance `scope` (-1 for the whole model). Empty if there are none.
std::optional<Set> exposed_instances(View& view, const Reference& read,
                                     std::span<const Reference> writes, int scope);

enum class Liveness {
  Dead,
  AtExit,  ///< Only code that is not in the file could read it.
  Read,
};

/// Whether what the view's loop leaves in a variable's region may be read afterwards.
Liveness liveness(View& view, int region);

/// Whether the last iteration surely writes all that any iteration may write in the region.
bool last_iteration_writes_all(View& view, int region);

}  // namespace loopcast::dependence
