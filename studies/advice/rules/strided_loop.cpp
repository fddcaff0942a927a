// An inner loop of an executed program uses one element of each line that it fetches.
#include <fmt/core.h>

#include <algorithm>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {
namespace {

/// The array with a good part of the loop's misses, of whose lines it uses only an element or two.
/// A loop that copies the rows of a tile leaps too, but uses each line whole.
const ArrayResult* leapt_through(const LoopResult& loop) {
  const auto found = std::ranges::find_if(loop.arrays, [&](const ArrayResult& array) {
    const std::uint64_t misses = array.counts.misses[0];
    return 4 * misses > loop.counts.misses[0] && 4 * misses > array.counts.accesses;
  });
  return found != loop.arrays.end() ? &*found : nullptr;
}

}  // namespace

Findings strided_loop(Study& study) {
  const Result& result = study.result();
  const auto lost_s = [&](const LoopResult& loop) {
    const double strided = loop.operations.strided_misses;
    if (strided == 0 || !is_innermost(result, loop) || leapt_through(loop) == nullptr) return 0.0;
    return elapsed(loop, memory_time(result, loop.causes)) * strided /
           static_cast<double>(loop.counts.misses[0]);
  };
  const Loops loops = losing_most(result, lost_s, 0.05);
  if (loops.empty()) return {};
  const LoopResult& worst = *loops[0];
  return {
      {.places = places_of(loops),
       .evidence = fmt::format("the inner loop at line {} leaps through {}, with {} misses in {} "
                               "for {} iterations; waiting "
                               "for such lines takes {} of the run",
                               worst.line, leapt_through(worst)->name,
                               format_count(worst.operations.strided_misses), result.levels[0],
                               format_count(static_cast<double>(worst.iterations)),
                               percent(sum_over(loops, lost_s), result.time_s)),
       .remedies = {leaving_out(
           {Cost::Strides}, loops,
           "walk along the rows: swap the array's dimensions; or, if the "
           "order of the iterations does not matter, interchange or tile the loops")},
       .stake_s = sum_over(loops, lost_s)}};
}

}  // namespace loopcast::advice
