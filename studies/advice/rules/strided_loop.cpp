// An inner loop of an executed program uses one element of each line that it fetches.
#include <fmt/core.h>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {

Findings strided_loop(Study& study) {
  const Result& result = study.result();
  const auto lost_s = [&](const LoopResult& loop) {
    const double strided = loop.operations.strided_misses;
    if (!is_innermost(result, loop) || strided == 0 ||
        2 * strided < static_cast<double>(loop.iterations))
      return 0.0;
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
                               worst.line, worst.arrays.at(0).name,
                               format_count(worst.operations.strided_misses), result.levels[0],
                               format_count(static_cast<double>(worst.iterations)),
                               percent(sum_over(loops, lost_s), result.time_s)),
       .remedies = {leaving_out({Cost::Strides}, loops,
                                "walk along the rows: interchange the loops or swap the array's "
                                "dimensions, or tile the nest if another array needs this order")},
       .stake_s = sum_over(loops, lost_s)}};
}

}  // namespace loopcast::advice
