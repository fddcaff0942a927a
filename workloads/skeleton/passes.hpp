// The analyses that `build` runs over a freshly lowered skeleton, in this order.
#pragma once

#include <string>
#include <vector>

#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::skeleton {

/// Finds what each reference may point into, and so its name and whether it is cached.
void resolve_pointers(Skeleton& skeleton);

/// What a value hangs on that simulation cannot know.
struct Unknown {
  std::string source;  ///< A noun phrase; empty if the value is known.
  int input = -1;      ///< It indexes `Skeleton::inputs`, if the source is one of those.

  explicit operator bool() const { return !source.empty(); }
};

/// Which values simulation can know.
struct Knowledge {
  std::vector<Unknown> unknown;   ///< By register.
  std::vector<bool> from_memory;  ///< By register: it is computed from an array's content.
};

Knowledge find_knowledge(const Skeleton& skeleton);

/// Marks the needed steps, turns comparisons of unknown values into chances, and merges branches
/// that steer nothing into their blocks.
void slice(Skeleton& skeleton, const Knowledge& knowledge, const ir::Program& program,
           const Options& options);

/// Finds how values and addresses move in each loop, and which loops may repeat themselves.
void find_motion(Skeleton& skeleton);

}  // namespace loopcast::skeleton
