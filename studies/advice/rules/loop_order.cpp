// The inner loop leaps through memory, or waits for itself, where a loop around it would not:
// interchange them.
#include <fmt/core.h>

#include <algorithm>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"
#include "workloads/rewrite/interchange.hpp"

namespace loopcast::advice {
namespace {

using ir::Level;

constexpr std::size_t most_swapped_nests = 4;
/// The compiler unrolls a shorter loop, which makes it part of the body of the one around it.
constexpr std::int64_t fewest_trips = 8;

/// From `outer` to `inner`; empty unless they are one nest.
std::vector<Level> levels_between(const ir::Program& program, const LoopResult& outer,
                                  const LoopResult& inner) {
  for (const ir::Function& function : program.functions) {
    const ir::Stmt* const head = ir::find_head(function.body, outer.id);
    if (head == nullptr || !ir::loop_below(*head)->loop.counted) continue;
    std::vector<Level> levels = ir::levels_from(*head);
    while (!levels.empty() && levels.back().loop->loop.id != inner.id) levels.pop_back();
    return levels;
  }
  return {};
}

std::optional<Remedy> swap(Study& study, const std::vector<Level>& levels) {
  std::optional<rewrite::Interchange> made =
      rewrite::interchange(study.written(), dependence::Scope::File, levels);
  const bool is_conditional = !made;
  if (!made) made = rewrite::interchange(study.written(), dependence::Scope::Run, levels);
  if (!made || !study.is_safe(made->edits)) return {};
  std::string text =
      fmt::format("interchange the loop at line {} with that at line {}",
                  levels.front().loop->position.line, levels.back().loop->position.line);
  if (!made->sum.empty())
    text += fmt::format(", and add up in {} instead of {}", made->element, made->sum);
  if (made->splits) text += "; the statements between them get a loop of their own";
  if (is_conditional) text.insert(0, "if every caller passes separate arrays, as this run does, ");
  return Remedy{.text = text, .edits = made->edits, .is_conditional = is_conditional};
}

bool is_left_to_compiler(Study& study, const Loops& nest) {
  if (!study.by_gcc()) return false;
  const auto done =
      std::ranges::find_first_of(nest, study.by_gcc()->interchanged, {}, &LoopResult::line);
  if (done == nest.end()) return false;
  study.notes.push_back(fmt::format(
      "GCC interchanges the nest at line {} by itself under these flags, so it is faster than "
      "predicted; --set method=execute follows a real compiler",
      (*done)->line));
  return true;
}

}  // namespace

Findings loop_order(Study& study) {
  const Result& result = study.result();
  Loops inner_loops;
  for (const LoopResult& loop : result.loops) {
    const auto is_long_inside = [&](const LoopResult& other) {
      return other.parent == loop.id && trip_count(other) >= fewest_trips;
    };
    if (loop.time_s >= least_gain * result.time_s && trip_count(loop) >= fewest_trips &&
        std::ranges::none_of(result.loops, is_long_inside))
      inner_loops.push_back(&loop);
  }
  std::ranges::stable_sort(inner_loops, std::greater(), &LoopResult::time_s);
  Findings findings;
  for (const LoopResult* inner : inner_loops) {
    if (findings.size() >= most_swapped_nests) break;
    const Loops nest = enclosing(result, *inner);
    for (const LoopResult* outer : std::span(nest).subspan(1)) {
      const std::vector<Level> levels = levels_between(study.written().program, *outer, *inner);
      if (levels.size() < 2 || !rewrite::walks_across(*levels.front().loop, *levels.back().loop))
        continue;
      const std::optional<Remedy> remedy = swap(study, levels);
      if (!remedy || is_left_to_compiler(study, nest)) continue;
      findings.push_back(
          {places_of({outer, inner}),
           fmt::format("the loop at line {} leaps from row to row{}, where that at line {} would "
                       "walk along one; it takes {} of the run, mostly for {}",
                       inner->line, inner->arrays.empty() ? "" : " of " + inner->arrays[0].name,
                       outer->line, percent(inner->time_s, result.time_s), main_cause(*inner)),
           {*remedy}});
    }
  }
  return findings;
}

}  // namespace loopcast::advice
