// Where a source of work sends its memory accesses.
#pragma once

#include "models/cache/memory_system.hpp"

namespace loopcast::node {

/// The counters in one slot.
inline int slot_width(const Machine& machine) {
  return cost::field_of(static_cast<int>(machine.caches.size()), cost::Misses);
}

/// The `Node` points it at the caches, or at a memory that only places pages, each time that a turn
/// begins. A source must therefore not keep `memory` from one turn to the next.
struct MemoryPort {
  cost::MemorySystem* memory = nullptr;
  int slot_width = 0;
};

}  // namespace loopcast::node
