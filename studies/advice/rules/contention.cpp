// Threads queue for a line, a lock or `rand`, and the edit is not one that can be written for them.
#include <fmt/core.h>

#include <algorithm>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {
namespace {

constexpr double least_contention_share = 0.05;

double lock_s(const LoopResult& loop) { return time_in(loop.causes, {"locks"}); }

}  // namespace

Findings shared_lines(Study& study) {
  const Result& result = study.result();
  const auto lost_s = [](const LoopResult& loop) {
    return 2 * loop.counts.false_sharing > loop.counts.invalidations
               ? time_in(loop.causes, {"coherence"})
               : 0;
  };
  const Loops loops = losing_most(result, lost_s, least_contention_share);
  // The line of an atomic or a lock is truly shared.
  if (loops.empty() || lock_s(*loops[0]) > lost_s(*loops[0]) / 4) return {};
  const ArrayResult& array = *std::ranges::max_element(
      loops[0]->arrays, {}, [](const ArrayResult& each) { return each.counts.false_sharing; });
  return {
      {.places = places_of(loops),
       .evidence = fmt::format("threads write the same {} B lines of {}, which change hands {} "
                               "times; that takes {} of the run",
                               study.line_bytes(), array.name,
                               format_count(static_cast<double>(array.counts.false_sharing)),
                               percent(sum_over(loops, lost_s), result.time_s)),
       .remedies = {leaving_out({Cost::FalseSharing}, loops,
                                fmt::format("let each thread work in a private variable and store "
                                            "it once, or pad its part to {} bytes",
                                            study.line_bytes()))},
       .stake_s = sum_over(loops, lost_s)}};
}

Findings contended_rand(Study& study) {
  const auto lost_s = [](const LoopResult& loop) {
    return loop.operations.draws > 0 ? lock_s(loop) : 0;
  };
  const Loops loops = losing_most(study.result(), lost_s, least_contention_share);
  if (loops.empty()) return {};
  return {
      {.places = places_of(loops),
       .evidence =
           fmt::format("{} threads call `rand` {} times, and queue for the lock of its one state "
                       "for {} of the run",
                       study.threads(),
                       format_count(sum_over(
                           loops, [](const LoopResult& loop) { return loop.operations.draws; })),
                       percent(sum_over(loops, lost_s), study.result().time_s)),
       .remedies = {leaving_out({Cost::Rand}, loops,
                                "give each thread a state of its own, with rand_r, erand48 or a "
                                "generator from <random>")},
       .stake_s = sum_over(loops, lost_s)}};
}

Findings lock_queues(Study& study) {
  const auto lost_s = [](const LoopResult& loop) {
    return loop.operations.draws > 0 ? 0 : lock_s(loop);
  };
  const Loops loops = losing_most(study.result(), lost_s, least_contention_share);
  if (loops.empty() || study.threads() == 1) return {};
  return {
      {.places = places_of(loops),
       .evidence =
           fmt::format("{} threads spend {} of the run taking turns at a lock, a `critical` "
                       "or an `atomic` in here",
                       study.threads(), percent(sum_over(loops, lost_s), study.result().time_s)),
       .remedies = {leaving_out({Cost::Locks, Cost::FalseSharing}, loops,
                                "gather each thread's updates privately and combine them once, as "
                                "a `reduction` clause does; or move work out of the locked part")},
       .stake_s = sum_over(loops, lost_s)}};
}

}  // namespace loopcast::advice
