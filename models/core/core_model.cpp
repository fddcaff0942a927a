#include "models/core/core_model.hpp"

#include <algorithm>

namespace loopcast::cost {
namespace {

/// A part that takes so many times as long as a usual iteration does not hide under other
/// iterations' work.
constexpr double heavy_part = 4;
/// To find the bounds of a chunk.
constexpr double chunk_instructions = 4;
/// The schedulers fill before the window does.
constexpr double waiting_share = 0.8;
/// A loop that takes so many times its least time counts as bound by its dependences.
constexpr double mostly_waiting = 1.5;

CauseId cause_of(int unit, const Usage& usage) {
  const double moving = std::max(usage.cycles[Loads], usage.cycles[Stores]);
  const bool mostly_moves =
      unit == Issue && moving > std::max(usage.cycles[Floats], usage.cycles[Integers]);
  return unit == Loads || unit == Stores || mostly_moves ? LoadsAndStores : Arithmetic;
}

/// The time that latencies alone would take. Out of order, the core starts on the next execution
/// while the chain of this one drains, and overlaps as many iterations as its window holds.
double waiting_cycles(const LoopCost& loop, const Core& core, const LoopCost::Trip& trip,
                      double trips, double entries) {
  if (core.window == 0) return trips * std::max(trip.chain_cycles, trip.path_cycles / loop.unroll);
  const double instructions = std::max(trip.usage.cycles[Issue] * core.issue_width, 1.0);
  const double floats = trip.usage.cycles[Floats] * core.float_per_cycle;
  double ahead = waiting_share * core.window / instructions;
  if (core.float_queue > 0 && floats > 0) ahead = std::min(ahead, core.float_queue / floats);
  if (trips == 0) return 0;
  return trips * std::max(trip.chain_cycles * trips / (trips + entries * ahead),
                          trip.pipeline ? 0 : trip.path_cycles / (1 + ahead));
}

}  // namespace

CoreTime core_time(const LoopCost& loop, const Core& core, std::span<const std::uint64_t> runs) {
  const std::uint64_t executions = runs[0];
  double entries = static_cast<double>(executions) / loop.outer_lanes;
  const std::uint64_t iterations = runs[1];
  double scalar_trips = static_cast<double>(iterations) / loop.outer_lanes;
  // Chunks of one iteration need no loop of their own.
  if (loop.shared_out && executions == iterations) entries = std::min(entries, 1.0);
  double vector_trips = 0;
  if (loop.lanes > 1) {
    const std::uint64_t times = std::max<std::uint64_t>(executions, 1);
    const double left_over = iterations % times == 0
                                 ? static_cast<double>(iterations / times % loop.lanes)
                                 : (loop.lanes - 1) / 2.0;
    scalar_trips = std::min(scalar_trips, left_over * static_cast<double>(executions));
    vector_trips = (static_cast<double>(iterations) - scalar_trips) / loop.lanes;
  }
  Usage usage;
  usage.add(loop.scalar.usage, scalar_trips);
  usage.add(loop.vector.usage, vector_trips);
  usage.add(loop.hoisted, entries);
  if (loop.shared_out)
    usage.add(integer_usage(core, chunk_instructions), static_cast<double>(executions));
  double surprises = 0, in_libraries = 0, draws = 0, branches = 0;
  double allocations = 0, frees = 0, heap_cycles = 0;
  LoopCost::Trip trip = loop.lanes > 1 ? loop.vector : loop.scalar;
  for (std::size_t index = 0; index < loop.parts.size(); ++index) {
    const LoopCost::Part& part = loop.parts[index];
    const auto count = static_cast<double>(runs[1 + index]);
    if (count == 0) continue;
    in_libraries += part.library_cycles * count;
    draws += part.draws * count;
    allocations += part.allocations * count;
    frees += part.frees * count;
    heap_cycles += part.heap_cycles * count;
    branches += part.branches * count;
    if (index > 0) usage.add(part.usage, count);
    if (part.mispredicted) surprises += count;
    trip.chain_cycles += part.chain_cycles * count / std::max(scalar_trips, 1.0);
    for (const int arm : part.uncertain_arms) {
      const auto taken = static_cast<double>(runs[1 + arm]);
      surprises += std::max(std::min(taken, count - taken), 0.0);
    }
  }

  const double cycle_s = 1 / core.clock_hz;
  const double trips = scalar_trips + vector_trips;
  const auto* const busiest = std::ranges::max_element(usage.cycles);
  CoreTime time{
      .busy_s = *busiest * cycle_s,
      .bound = cause_of(static_cast<int>(busiest - usage.cycles.begin()), usage),
      .heap_s = heap_cycles * cycle_s,
      .allocations = allocations,
      .frees = frees,
      .divider_s = usage.cycles[Divider] * cycle_s,
      .mispredictions = surprises,
      .units_s =
          (*busiest + in_libraries * std::min(core.library_per_cycle / core.issue_width, 1.0)) *
          cycle_s,
      .draws = draws,
      .instructions = usage.cycles[Issue] * core.issue_width,
      .floats = usage.cycles[Floats] * core.float_per_cycle,
      .trips = trips};
  const auto bound_by = [&](CauseId cause, double cycles) {
    if (cycles * cycle_s <= time.busy_s) return;
    time.busy_s = cycles * cycle_s;
    time.bound = cause;
  };
  if (loop.is_loop && !loop.flattened) {
    // A pipeline fetches up to one branch at a time, and those of an outer loop beside the inner's
    // work.
    const double fetches = !trip.pipeline   ? trips / loop.unroll
                           : loop.innermost ? trips / loop.unroll + branches
                                            : 0;
    bound_by(LoopOverhead, fetches * core.loop_iteration_cycles);
    if (loop.innermost || !trip.pipeline) time.start_s = entries * core.loop_start_cycles * cycle_s;
  }
  const double waiting = waiting_cycles(loop, core, trip, trips, entries);
  bound_by(Dependences, waiting);
  if (trip.pipeline) {
    std::vector<bool> usual(loop.parts.size());
    for (std::size_t index = 0; index < usual.size(); ++index)
      usual[index] = 3 * runs[1 + index] >= iterations;
    const double slowdown = trip.pipeline->slowdown(usual);
    bound_by(slowdown > mostly_waiting ? Dependences : time.bound,
             slowdown * std::max(*busiest, waiting));
  }
  // A branch that is foretold comes in long stretches. At each change, the window reaches out.
  const double reach = core.window * trips / std::max(time.instructions, 1.0);
  for (std::size_t index = 1; index < loop.parts.size() && loop.is_loop; ++index) {
    if (runs[1 + index] == 0 || runs[1 + index] >= iterations) continue;
    const auto count = static_cast<double>(runs[1 + index]);
    const double share =
        std::min((count + surprises * reach) / static_cast<double>(iterations), 1.0);
    Usage band, rest = usage;
    band.add(loop.parts[index].usage, count);
    rest.add(band, -1);
    const double rest_cycles = std::ranges::max(rest.cycles);
    const bool is_heavy = std::ranges::max(band.cycles) / count >
                          heavy_part * rest_cycles / static_cast<double>(iterations);
    band.add(rest, share);
    const double uneven_cycles =
        is_heavy ? std::ranges::max(band.cycles) - share * rest_cycles : *busiest - rest_cycles;
    if (uneven_cycles * cycle_s <= time.uneven_s) continue;
    time.uneven_s = uneven_cycles * cycle_s;
    time.uneven_share = share;
    bound_by(time.bound, rest_cycles + uneven_cycles);
  }
  time.library_s = in_libraries * cycle_s;
  time.branch_s = surprises * (core.branch_miss_cycles + loop.condition_cycles) * cycle_s;
  if (trips > (core.branch_history + 0.5) * entries && time.bound != Dependences &&
      !loop.exit_is_counted)
    time.start_s += entries * core.branch_miss_cycles * cycle_s;
  if (loop.innermost && loop.outer_lanes > 1) {
    time.sharing = loop.outer_lanes;
    time.least_visits = trips * loop.visits_per_trip;
  }
  if (loop.measured_s) {
    time.busy_s = *loop.measured_s * static_cast<double>(iterations);
    time.start_s = time.branch_s = time.uneven_s = 0;
  }
  return time;
}

double library_cycles(const Core& core, double instructions) {
  return instructions / std::min(core.issue_width, core.library_per_cycle);
}

}  // namespace loopcast::cost
