#include "models/core/usage.hpp"

#include <algorithm>

namespace loopcast::cost {
namespace {

/// Most loads are folded into the instruction that uses them.
constexpr double load_issue = 0.5;
/// In a function such as exp.
constexpr double call_instructions = 30;

}  // namespace

void InstructionCost::run(const Core& core, Unit unit, const Operation& operation, double count,
                          double depth) {
  usage.cycles[unit] += count / operation.per_cycle;
  usage.cycles[Issue] += count * (unit == Loads ? load_issue : 1) / core.issue_width;
  if (unit == Adders || unit == Multipliers) usage.cycles[Floats] += count / core.float_per_cycle;
  latency_cycles += depth * operation.latency_cycles;
}

void InstructionCost::divide(const Core& core, const Operation& operation, int bytes, double count,
                             double lanes) {
  const double share = bytes == 4 ? core.single_divide : 1;
  const double passes = std::max(lanes * bytes / sizeof(double) / core.divide_lanes, 1.0);
  const double per_cycle = operation.per_cycle / share / passes;
  run(core, Divider,
      {per_cycle, std::max(operation.latency_cycles * share, passes > 1 ? 1 / per_cycle : 0)},
      count, 1);
}

void InstructionCost::call(const Core& core, double count, double share) {
  count *= share;
  usage.cycles[Library] += count / core.math_call.per_cycle;
  usage.cycles[Issue] +=
      std::min(call_instructions / core.issue_width, 1 / core.math_call.per_cycle) * count;
  latency_cycles += share * core.math_call.latency_cycles;
}

double call_share(const Core& core, std::string_view function, int bytes) {
#define LOOPCAST_SHARE(name) \
  if (function == #name) return bytes == 4 ? core.math_shares.name##f : core.math_shares.name;
  LOOPCAST_MATH_FUNCTIONS(LOOPCAST_SHARE)
#undef LOOPCAST_SHARE
  return 1;
}

void InstructionCost::convert(const Core& core, double count) {
  run(core, Adders,
      {core.add.per_cycle, core.convert_cycles > 0 ? core.convert_cycles : core.add.latency_cycles},
      count, 1);
}

Usage integer_usage(const Core& core, double count) {
  Usage usage;
  usage.cycles[Issue] = count / core.issue_width;
  usage.cycles[Integers] = count / core.integer.per_cycle;
  return usage;
}

}  // namespace loopcast::cost
