// The parallel regions of the timed part, at which policies act.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workloads/adaptive/calls.hpp"
#include "workloads/point.hpp"

namespace loopcast::adaptive {

/// Its pointers stay valid while other regions are surrounded.
struct Region {
  int function = -1;
  ir::Stmt* stmt = nullptr;
  std::string label;           ///< Of its first shared loop.
  std::vector<int> loops;      ///< The ids of its shared loops, across calls.
  std::vector<int> enclosing;  ///< The loops that it first runs inside, outermost first.
};

/// In the order in which the entry meets them, but for those that may run inside another.
std::vector<Region> find_regions(ir::Program& program);

/// The functions that the entry reaches, and that never run inside a region.
std::vector<int> serial_functions(const ir::Program& program);

/// The For that is all of a Parallel; otherwise null.
ir::Stmt* shared_loop_of(ir::Stmt& region);

/// Its trip count and team, where they can be known as it starts.
Circumstances circumstances_of(const ir::Program& program, const Region& region,
                               const Settings& settings);

/// The first value that one of the loops has for `key`, and otherwise the one for all loops.
template <class Value>
std::optional<Value> setting_of(const Settings& settings, const std::vector<int>& loops,
                                std::optional<Value> LoopSettings::* key) {
  for (const int loop : loops) {
    const auto own = settings.loops.find(loop);
    if (own != settings.loops.end() && own->second.*key) return own->second.*key;
  }
  return settings.all_loops.*key;
}

}  // namespace loopcast::adaptive
