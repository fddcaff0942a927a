// A parallel loop has too few iterations to keep its threads at work: collapse it with the loop
// inside, or leave out the threads that get none.
#include <fmt/core.h>

#include <algorithm>

#include "studies/advice/rules.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/rewrite/directives.hpp"

namespace loopcast::advice {
namespace {

/// With more for each thread, an uneven deal costs little.
constexpr std::int64_t enough_for_each = 8;

/// Whether the level's iterations may be dealt out with those of the levels before it.
bool may_join(Study& study, const std::vector<ir::Level>& levels, std::size_t depth) {
  const ir::Level &around = levels[depth - 1], &level = levels[depth];
  const dependence::LoopReport* const report = study.verdict(level.loop->loop.id);
  if (!around.before.empty() || !around.after.empty() || level.head != level.loop ||
      report == nullptr || report->verdict > dependence::Verdict::Reduction ||
      !report->obstacle.empty())
    return false;
  const ir::Directive& sharing = *levels[0].sharing();
  const auto is_reduced = [&](const ir::Reduction& own) { return reduces(sharing, own.variable); };
  return std::ranges::all_of(report->scoping.reductions, is_reduced) &&
         report->scoping.first_privates.empty() && report->scoping.last_privates.empty() &&
         has_invariant_bounds(study.program(), *level.loop, *levels[0].loop) &&
         rewrite::Editor(study.written().program).locate(*level.loop);
}

std::vector<Remedy> collapsed(Study& study, const LoopResult& loop) {
  const rewrite::Editor editor(study.written().program);
  std::vector<Remedy> remedies;
  for (const ir::Function& function : editor.program.functions) {
    const ir::Stmt* const head = ir::find_head(function.body, loop.id);
    const auto levels = head != nullptr ? ir::levels_from(*head) : std::vector<ir::Level>();
    if (levels.empty() || levels[0].sharing() == nullptr) continue;
    for (std::size_t depth = levels[0].sharing()->collapse;
         depth < levels.size() && may_join(study, levels, depth); ++depth) {
      const std::string clause = fmt::format("collapse({})", depth + 1);
      Remedy remedy{.text = "write " + clause + " on the loop",
                    .edits = set_clause(editor, loop.id, clause)};
      if (study.is_safe(remedy.edits)) remedies.push_back(std::move(remedy));
    }
  }
  return remedies;
}

}  // namespace

Findings few_iterations(Study& study) {
  const int threads = study.threads();
  Findings findings;
  for (Loops loops : study.losing({"imbalance"}, 0.1)) {
    std::erase_if(loops, [&](const LoopResult* loop) {
      return trip_count(*loop) >= enough_for_each * threads || trip_count(*loop) % threads == 0;
    });
    if (loops.empty()) continue;
    const std::int64_t trips = trip_count(*loops[0]);
    const std::string evidence =
        fmt::format("line {} has {} iterations for {} threads, so {}", loops[0]->line, trips,
                    threads, study.loss_in_words("waiting", loops, {"imbalance"}));
    if (loops.size() == 1 && !study.is_executed())
      findings.push_back({places_of(loops), evidence, collapsed(study, *loops[0])});
    if (trips >= threads || trips == 0 ||
        2 * sum_over(loops, &LoopResult::time_s) < study.result().time_s)
      continue;
    findings.push_back(
        {.places = places_of(loops),
         .evidence = evidence,
         .remedies = {{fmt::format(
                           "use {} thread{}, since the others get no iteration; to use them "
                           "all, share out the loop inside too, with collapse(2)",
                           trips, trips == 1 ? "" : "s"),
                       {fmt::format("threads={}", trips)}}},
         .frees_cores = true});
  }
  return findings;
}

}  // namespace loopcast::advice
