// A loop takes memory and gives it back, and pays the allocator and the system each time.
#include <fmt/core.h>

#include <algorithm>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {
namespace {

constexpr double least_allocation_share = 0.05;
/// Every program pays once for its pages. That is worth a word only if it is most of a long run.
constexpr double least_share_once = 0.5, least_once_s = 0.02;

/// The rest of the time in libraries is not the heap's.
constexpr double most_call_cycles = 100;

double fault_s(const LoopResult& loop) {
  return elapsed(loop, time_in(loop.causes, {"page faults"}));
}

Findings first_touch(const Result& result) {
  const Loops loops = losing_most(result, fault_s, least_share_once);
  const double lost_s = sum_over(loops, fault_s);
  if (lost_s < least_once_s) return {};
  return {
      {.places = places_of(loops),
       .evidence = fmt::format(
           "this is the first touch of fresh memory, whose page faults take {} of the run",
           percent(lost_s, result.time_s)),
       .remedies = {leaving_out({Cost::PageFaults}, loops,
                                "allocate once, and keep the block for all later work; huge pages "
                                "make the first touch cheaper")},
       .stake_s = lost_s,
       .weight = 0.5}};
}

}  // namespace

Findings allocation(Study& study) {
  const Result& result = study.result();
  const double call_s = most_call_cycles / study.point().machine.core.clock_hz;
  const auto calls = [](const LoopResult& loop) {
    return loop.operations.allocations + loop.operations.frees;
  };
  const auto lost_s = [&](const LoopResult& loop) {
    // A loop that builds a table, or takes one down, needs each of its blocks.
    const double returned = std::min(loop.operations.allocations, loop.operations.frees);
    if (2 * returned < static_cast<double>(loop.iterations) ||
        returned < 2 * static_cast<double>(loop.executions))
      return 0.0;
    const double calls_s =
        std::min(time_in(loop.causes, {"library calls"}),
                 calls(loop) * call_s / static_cast<double>(result.threads.size()));
    return fault_s(loop) + elapsed(loop, calls_s);
  };
  const Loops loops = losing_most(result, lost_s, least_allocation_share);
  if (loops.empty()) return first_touch(result);
  const double faults_s = sum_over(loops, fault_s), all_s = sum_over(loops, lost_s);
  return {{.places = places_of(loops),
           .evidence = fmt::format(
               "the loop allocates or frees {} times; the calls take {} of the run, and page "
               "faults in it {}",
               format_count(sum_over(loops, calls)), percent(all_s - faults_s, result.time_s),
               percent(faults_s, result.time_s)),
           .remedies = {leaving_out({Cost::Allocation, Cost::PageFaults}, loops,
                                    "hoist the allocation out of the loop: allocate once, for each "
                                    "thread, and use the block again")},
           .stake_s = all_s}};
}

}  // namespace loopcast::advice
