// The core is held up by branches that are hard to foretell, by subnormal numbers, or by loops that
// the compiler left scalar.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {
namespace {

constexpr std::int64_t fewest_vector_trips = 16;

struct Obstacle {
  std::string_view words;  ///< In LLVM's reason.
  std::string_view remedy;
};

/// Those that a programmer can usually remove.
constexpr std::array<Obstacle, 7> obstacles{{
    {"reorder floating-point",
     "let the sum change its order, with `omp simd reduction(...)` on the loop or with "
     "-ffast-math"},
    {"reorder memory", "if the arrays never overlap, say so with `restrict` or `omp simd`"},
    {"array bounds", "if no two iterations touch the same element, say so with `omp simd`"},
    {"unsafe dependent memory",
     "split off the statement that needs an earlier iteration; if none does, write `omp simd`"},
    {"library call", "build with -fno-math-errno, and with a vector math library through -fveclib"},
    {"call instruction",
     "let the compiler see the function, or declare it with `omp declare simd`"},
    {"number of loop iterations",
     "work out the loop's bound before it starts, in a local variable"},
}};

const Obstacle* obstacle_of(const LoopResult& loop) {
  const auto* const found = std::ranges::find_if(obstacles, [&](const Obstacle& obstacle) {
    return loop.why_scalar.find(obstacle.words) != std::string::npos;
  });
  return found != obstacles.end() ? found : nullptr;
}

Amount time_for(std::string_view cause) {
  return [cause](const LoopResult& loop) { return elapsed(loop, time_in(loop.causes, {cause})); };
}

}  // namespace

Findings mispredictions(Study& study) {
  const Loops loops = losing_most(study.result(), time_for("branches"), 0.1);
  // The reader only guesses how a branch on unknown data goes.
  if (loops.empty() || !study.result().guesses.empty() ||
      !study.point().workload.probabilities.empty())
    return {};
  const double lost_s = sum_over(loops, time_for("branches"));
  return {
      {.places = places_of(loops),
       .evidence = fmt::format("line {} mispredicts {} branches in {} iterations; mispredictions "
                               "here take {} of the run",
                               loops[0]->line, format_count(loops[0]->operations.mispredictions),
                               format_count(static_cast<double>(loops[0]->iterations)),
                               percent(lost_s, study.result().time_s)),
       .remedies = {leaving_out({Cost::Mispredictions}, loops,
                                "order the data so that outcomes come in runs, or compute without "
                                "a branch: select the value, or add the condition to an index")},
       .stake_s = lost_s}};
}

Findings subnormals(Study& study) {
  const Loops loops = losing_most(study.result(), time_for("subnormal numbers"), 0.05);
  if (loops.empty()) return {};
  const double lost_s = sum_over(loops, time_for("subnormal numbers"));
  return {{.places = places_of(loops),
           .evidence = fmt::format(
               "values here are so small that they are subnormal, which takes {} of the run",
               percent(lost_s, study.result().time_s)),
           .remedies = {leaving_out(
               {Cost::Subnormals}, loops,
               "flush them to zero, with _MM_SET_FLUSH_ZERO_MODE or -ffast-math, or "
               "keep the values above a larger floor")},
           .stake_s = lost_s}};
}

Findings scalar_loop(Study& study) {
  const Result& result = study.result();
  const auto scalar_s = [&](const LoopResult& loop) {
    return obstacle_of(loop) != nullptr && trip_count(loop) >= fewest_vector_trips &&
                   is_innermost(result, loop) &&
                   loop.operations.allocations + loop.operations.draws == 0
               ? elapsed(loop, core_time(loop.causes))
               : 0;
  };
  Loops loops = losing_most(result, scalar_s, 0.1);
  if (loops.empty()) return {};
  std::erase_if(loops, [first = obstacle_of(*loops[0])](const LoopResult* loop) {
    return obstacle_of(*loop) != first;
  });
  return {{.places = places_of(loops),
           .evidence = fmt::format(
               "scalar arithmetic here takes {} of the run; LLVM gives the reason \"{}\"",
               percent(sum_over(loops, scalar_s), result.time_s), loops[0]->why_scalar),
           .remedies = {leaving_out({Cost::ScalarCode}, loops,
                                    std::string(obstacle_of(*loops[0])->remedy))},
           .stake_s = sum_over(loops, scalar_s)}};
}

}  // namespace loopcast::advice
