// What one instruction asks of the core's units, and how long its result takes.
#pragma once

#include <array>

#include "models/cost/loop_body.hpp"
#include "platforms/machine.hpp"

namespace loopcast::cost {

enum Unit : int {
  Issue,
  Floats,
  Adders,
  Multipliers,
  Divider,
  Integers,
  IntegerMultiplier,
  Loads,
  Stores,
  Library,
  Units
};

/// Cycles for which each kind of unit is busy.
struct Usage {
  std::array<double, Units> cycles{};

  void add(const Usage& other, double times) {
    for (int unit = 0; unit < Units; ++unit) cycles[unit] += other.cycles[unit] * times;
  }
};

struct InstructionCost {
  Usage usage;
  double latency_cycles = 0;
};

/// With `lanes` above 1, the cost of so many iterations in vectors. They are iterations of an outer
/// loop, in which every access is contiguous, if `outer`.
InstructionCost instruction_cost(const Instruction& instruction, const skeleton::Skeleton& skeleton,
                                 const Machine& machine, const Compiler& compiler, int lanes,
                                 bool outer);

/// So many plain integer instructions.
Usage integer_usage(const Core& core, double count);

}  // namespace loopcast::cost
