// A node's caches with counters of their own, to be driven without a program.
#pragma once

#include <memory>
#include <vector>

#include "models/cache/memory_system.hpp"

namespace loopcast::cost {

inline constexpr int slots = 4;

struct Bench {
  Bench(Machine shape, bool fast, bool several_cores = false)
      : machine(std::move(shape)),
        homes(machine, several_cores),
        memory((fast ? make_fast_memory : make_reference_memory)(machine, homes, several_cores)),
        width(field_of(static_cast<int>(machine.caches.size()), Misses)),
        counts(slots * width + 8) {
    use(0);
  }

  void use(int core) {
    memory->finish();
    memory->select(core, {counts.data(), width, &counts[slots * width]});
  }

  void touch(std::initializer_list<std::uint64_t> addresses, Request kind = read_kind) const {
    for (const std::uint64_t address : addresses) memory->access(address << address_shift | kind);
    memory->finish();
  }

  std::uint64_t at(int level, LevelField field) const { return counts[field_of(level, field)]; }

  Machine machine;
  Homes homes;
  std::unique_ptr<MemorySystem> memory;
  int width;
  std::vector<std::uint64_t> counts;
};

}  // namespace loopcast::cost
