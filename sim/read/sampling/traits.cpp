#include "sim/read/sampling/traits.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "workloads/skeleton/steering.hpp"

namespace loopcast::reading::sampling {
namespace {

using Shape = Traits::Shape;
using Mover = skeleton::Repetition::Mover;
using skeleton::Signal;

/// For a nest, to be divided among the executions of each of its loops.
constexpr double effort_allowance = 1 << 28;
/// For a whole nest.
constexpr double error_tolerance = 0.003;
/// A loop inside it may be so many times less certain.
constexpr double most_slack = 4;
/// A stencil fills a cache with about this much effort for each byte.
constexpr double patience = 4;

/// Under `fidelity=auto`, filling the caches is in any case worth so many of the host's
/// nanoseconds.
constexpr double filling_effort = 6e8;
constexpr double careful_iterations = 12;
/// Each has so small a share of a loop that a straight line describes it.
constexpr int many_threads = 16;

/// About how many of a loop's iterations are simulated.
double visits(const LoopCode& loop, const Thread& thread) {
  const double most = shape_of(loop) == Shape::Still ? 4 : shape_of(loop) == Shape::Even ? 12 : 32;
  const bool unknown = !loop.fixed || loop.node->loop.shared_out;
  return unknown ? most : std::min(static_cast<double>(thread.registers[loop.trips]), most);
}

bool has_later_loop(const Code& code, const LoopCode& loop) {
  for (auto one = code.instructions.begin() + loop.end; one != code.instructions.end(); ++one) {
    if (one->op == Opcode::Enter) return true;
    if (one->op == Opcode::Signal && code.signals[one->target].node->signal == Signal::Stop) break;
  }
  return false;
}

bool may_move_inside(const Code& code, const LoopCode& loop, int reference) {
  return std::ranges::any_of(code.loops, [&](const LoopCode& inner) {
    return &inner != &loop && inner.head >= loop.head && inner.end <= loop.end &&
           (!inner.node->loop.repetition ||
            std::ranges::count(inner.movers, reference, &Mover::reference) > 0);
  });
}

template <class Counts>
std::int64_t burst_of(const Machine& machine, const LoopCode& loop, const Thread& thread,
                      Counts&& counts) {
  if (loop.movers.empty()) return line_elements;
  const std::int64_t line = cost::largest_line(machine);
  const auto page = static_cast<std::int64_t>(machine.tlb ? machine.tlb->page_bytes : 0);
  std::int64_t burst = 1;
  for (const auto& mover : loop.movers) {
    if (const std::int64_t stride = std::abs(stride_of(mover, loop, thread));
        stride > 0 && counts(mover))
      burst = std::max({burst, line / std::gcd(stride, line), page / stride});
  }
  return std::bit_ceil(static_cast<unsigned>(std::min(burst, line_elements)));
}

/// In a cache of one or two ways, two rows that meet make one iteration cost as much as hundreds of
/// others. Where they meet moves with the loops around, and so only the outermost long loop has the
/// same meetings in every iteration.
bool may_pass_meetings(const Machine& machine, std::int64_t trips_around) {
  const auto has_few_ways = [](const CacheLevel& cache) { return cache.ways <= 2; };
  return std::ranges::any_of(machine.caches, has_few_ways) && trips_around >= fewest_tiles;
}

}  // namespace

std::int64_t stride_of(const Mover& mover, const LoopCode& loop, const Thread& thread) {
  std::int64_t bytes = 0;
  for (const auto& [registers, factor] : mover.bytes_per_count.terms()) {
    bytes += std::accumulate(
        registers.begin(), registers.end(), factor,
        [&](std::int64_t product, int source) { return product * thread.registers[source]; });
  }
  return bytes * thread.registers[loop.step];
}

Shape shape_of(const LoopCode& loop) {
  const skeleton::Loop& source = loop.node->loop;
  if (source.repetition) return source.repetition->movers.empty() ? Shape::Still : Shape::Even;
  return source.walk ? Shape::Even : Shape::Uneven;
}

Traits traits_of(const Process& process, const LoopCode& loop, const Thread& thread,
                 bool whole_team) {
  const Code& code = process.code;
  const Machine& machine = process.machine;
  // A worker has no registers of the loops around its region.
  const Thread* owner = &thread;
  double executions = 1, hasty_executions = 1;
  double samples = 1;  // The executions that differ, and whose errors partly cancel.
  std::int64_t around = 0;
  for (auto index = &loop - code.loops.data(); index-- > 0;) {
    const LoopCode& outer = code.loops[index];
    if (outer.end < loop.end || outer.node->loop.deals()) continue;
    if (outer.fixed && owner->registers[outer.trips] == 0) owner = &process.threads.front();
    const double simulated = std::max(visits(outer, *owner), 1.0);
    executions *= simulated;
    hasty_executions *= std::min(simulated, shape_of(outer) == Shape::Uneven ? 8.0 : 3.0);
    if (shape_of(outer) != Shape::Still) {
      samples *= simulated;
      const bool known = outer.fixed && !outer.node->loop.shared_out;
      around = std::max(around, known ? owner->registers[outer.trips] : fewest_tiles);
    }
  }
  const auto is_large = [&](const Mover& mover) {
    return may_move_inside(code, loop, mover.reference);
  };
  Traits traits{
      .shape = shape_of(loop),
      .tiles = shape_of(loop) == Shape::Uneven && skeleton::moves_tiles(*loop.node),
      .ends_alike = loop.ends_alike && loop.node->loop.period == 1,
      .period = loop.node->loop.period,
      .burst = burst_of(machine, loop, thread, [](const Mover&) { return true; }),
      .large_burst = burst_of(machine, loop, thread, is_large),
      .tolerance = error_tolerance * std::min(std::sqrt(samples), most_slack),
      .followed = executions > 1 || has_later_loop(code, loop),
      .allowance = effort_allowance / executions / (whole_team ? 1 : process.roster.active)};
  // Careful sampling runs a dozen iterations or more, and several windows.
  const double pace = static_cast<double>(thread.work - thread.registers[loop.entered]) /
                      static_cast<double>(thread.iterations_in(loop));
  const double careful = careful_iterations * std::max(pace, 4 * minimum_effort) * executions *
                         process.roster.active * process.budget.effort_per_work();
  traits.hasty = process.budget.effort() + careful > process.budget.careful_effort();
  traits.hasty_gaps =
      loop.node->loop.shared_out && !whole_team && process.roster.active >= many_threads ? 1
      : samples == 1                                                                     ? 6
                                                                                         : 3;
  if (std::isfinite(process.budget.careful_effort())) {
    traits.filling_ns =
        filling_effort *
        std::min(process.budget.careful_effort() / std::max(process.budget.effort(), 1.0), 1.0) /
        (hasty_executions * (whole_team ? 1 : process.roster.active));
  }
  const int threads = whole_team ? static_cast<int>(process.threads.size()) : process.roster.active;
  const auto own_bytes = [&](double bytes, int shared_by) {
    return bytes / std::min(shared_by, threads) * (whole_team ? threads : 1);
  };
  for (const CacheLevel& cache : machine.caches) {
    double bytes = own_bytes(static_cast<double>(cache.size_bytes), cache.shared_by);
    if (const CacheLevel* const above = cache.victim ? &cache - 1 : nullptr)
      bytes += own_bytes(static_cast<double>(above->size_bytes), above->shared_by);
    traits.caches.push_back({static_cast<double>(cache.sets()) * cache.ways,
                             (executions > 1 ? 2 : 1) * patience * bytes});
    // Enough to run in full a loop whose data almost overflow the cache, as they may yet do.
    traits.allowance =
        std::max({traits.allowance, bytes, std::min(patience * bytes, effort_allowance / 16)});
  }
  if (may_pass_meetings(machine, around)) {
    traits.least_effort =
        traits.tiles ? effort_allowance / 4 : std::min(4 * traits.allowance, effort_allowance / 64);
  }
  if (machine.tlb) {
    // Huge pages would take for ever to fill it, and then its misses are too rare to matter.
    constexpr double largest_reach = 16 << 20;
    const double reach = static_cast<double>(machine.tlb->page_bytes) * machine.tlb->entries;
    traits.caches.push_back({static_cast<double>(machine.tlb->entries),
                             patience * own_bytes(std::min(reach, largest_reach), 1)});
  }
  return traits;
}

bool is_collective(const LoopCode& loop) {
  return any_node(loop.node->body, [](const skeleton::Node& node) {
    return node.is_event() && !node.is(Signal::Lock) && !node.is(Signal::Unlock);
  });
}

}  // namespace loopcast::reading::sampling
