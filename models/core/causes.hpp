// What time is spent on.
#pragma once

#include <array>
#include <string_view>

namespace loopcast::cost {

/// After these comes one cause for each cache: the time spent waiting for hits in it.
enum CauseId : int {
  Arithmetic,
  Dependences,
  LoadsAndStores,
  LoopOverhead,
  Branches,
  MemoryLatency,
  MemoryBandwidth,
  RemoteMemory,
  TlbRefill,
  CoherenceMisses,
  ForkJoin,
  Barrier,
  Scheduling,
  Locks,
  Imbalance,
  Serial,
  Oversubscription,
  LibraryCalls,
  PageFaults,
  SharedCore,
  Subnormals,
  FirstCache,
};

inline constexpr std::array<std::string_view, FirstCache> cause_names{
    "arithmetic",       "dependences",      "loads and stores", "loop overhead", "branches",
    "memory latency",   "memory bandwidth", "remote memory",    "TLB",           "coherence",
    "fork/join",        "barrier",          "scheduling",       "locks",         "imbalance",
    "serial",           "oversubscription", "library calls",    "page faults",   "hardware threads",
    "subnormal numbers"};

}  // namespace loopcast::cost
