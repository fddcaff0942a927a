// Small machines of every shape, for property tests.
#pragma once

#include <initializer_list>

#include "platforms/machine.hpp"
#include "tests/support/dice.hpp"

namespace loopcast::test {

/// `base` with four cores, and caches of a few kilobytes so that small arrays overflow them.
inline Machine random_machine(Dice& dice, Machine base) {
  base.cores = 4;
  base.memory.cores_per_domain = dice.pick({2, 4});
  base.memory.page_bytes = 1024;
  base.coherence.burst = dice.pick({1, 4});
  base.caches.clear();
  CacheLevel level{.line_bytes = dice.pick({16, 32, 64}), .latency_s = 1e-9};
  for (int number = 1, levels = dice.pick({0, 1, 1, 2, 2, 2, 2, 3, 3, 3}); number <= levels;
       ++number) {
    level.name = "L" + std::to_string(number);
    level.victim = number > 1 && dice.one_in(4);
    if (number > 1 && !level.victim && dice.one_in(3)) level.line_bytes *= 2;
    if (dice.one_in(number == 1 ? 12 : 3)) level.shared_by = std::min(level.shared_by * 2, 4);
    level.ways = dice.pick({1, 2, 2, 3, 4, 8, 8, 12, 16, 20});
    level.size_bytes = std::uint64_t{1} * level.ways * level.line_bytes *
                       dice.pick({1, 4, 8, 10, 16, 16, 32}) * number;
    level.write_back = !dice.one_in(6);
    level.write_allocate = !dice.one_in(6);
    level.lru = number == 1 || !dice.one_in(5);
    level.latency_s *= 3;
    base.caches.push_back(level);
  }
  base.memory.scattered_pages = dice.one_in(3);
  base.tlb.reset();
  if (dice.one_in(3)) return base;
  const int ways = dice.pick({1, 2, 4, 8, 24});
  base.tlb = Tlb{ways * dice.pick({1, 2, 3, 8}), ways, dice.pick<std::uint64_t>({256, 1024}), 1e-8};
  if (dice.one_in(3)) {
    base.tlb->first_ways = dice.pick({2, 4});
    base.tlb->first_entries = base.tlb->first_ways * dice.pick({1, 2});
    base.tlb->first_miss_s = 2e-9;
  }
  return base;
}

/// A random machine whose caches can take whole runs of lines at once.
inline Machine random_banded_machine(Dice& dice, Machine machine) {
  const Machine base = machine;
  do {
    machine = random_machine(dice, base);
  } while (machine.caches.empty());
  machine.memory.page_bytes = 4096;
  std::uint64_t sets = dice.pick({8, 16, 64, 64});
  for (CacheLevel& level : machine.caches) {
    level.line_bytes = machine.caches.front().line_bytes;
    level.write_back = level.write_allocate = true;
    level.size_bytes = sets * level.ways * level.line_bytes;
    sets *= dice.pick({1, 2, 3});
  }
  return machine;
}

}  // namespace loopcast::test
