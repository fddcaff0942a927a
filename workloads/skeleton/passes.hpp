// The analyses that `build` runs over a freshly lowered skeleton, in this order.
#pragma once

#include <string>
#include <vector>

#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::skeleton {

/// Finds what each reference may point into, and so its name and whether it is cached. Returns the
/// storage of each place: a place is a whole storage, or one member of all the structs in it.
std::vector<int> resolve_pointers(Skeleton& skeleton);

/// Which values simulation can know.
struct Knowledge {
  /// By register: empty if it is known, or else what it hangs on, as a noun phrase.
  std::vector<std::string> unknown;
  std::vector<bool> from_memory;  ///< By register: it is computed from an array's content.
};

Knowledge find_knowledge(const Skeleton& skeleton, const std::vector<int>& storage_of_place);

/// Marks the needed steps, turns comparisons of unknown values into chances, and merges branches
/// that steer nothing into their blocks.
void slice(Skeleton& skeleton, const std::vector<int>& storage_of_place, const Knowledge& knowledge,
           const ir::Program& program, const Options& options);

/// Finds how values and addresses move in each loop, and which loops may repeat themselves.
void find_motion(Skeleton& skeleton);

}  // namespace loopcast::skeleton
