// The compiler may not use vectors, because pointers might overlap or a sum would change its order:
// allow it, with `restrict` or `omp simd`.
#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "studies/advice/rules.hpp"
#include "workloads/dependence/restrictable.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/rewrite/directives.hpp"

namespace loopcast::advice {
namespace {

constexpr std::int64_t fewest_blocked_trips = 8;
/// Not everyone can accept other roundings.
constexpr double reordering_weight = 0.7;

Remedy restricted(const rewrite::Editor& editor, const ir::Function& function) {
  Remedy remedy;
  std::vector<std::string> names;
  for (const int id : function.parameters) {
    const ir::Variable& parameter = editor.program.variables[id];
    const auto name = editor.find(parameter.position);
    if (!parameter.type->is_pointer() || parameter.type->is_restrict || !name) continue;
    const bool has_extent = editor.at(*name + 1) == "[";
    if (!has_extent && editor.at(*name - 1) != "*" && editor.at(*name - 2) != "*") continue;
    names.push_back(parameter.name);
    remedy.edits.push_back(has_extent ? editor.insert_after(*name + 1, "restrict ")
                                      : editor.insert_before(*name, "restrict "));
  }
  remedy.text = fmt::format("declare {} `restrict` in {}", join(names, ", "), function.name);
  return remedy;
}

bool uses_unmarked_pointers(const ir::Program& program, const ir::Stmt& loop) {
  return std::ranges::any_of(ir::effects_of(program, loop).mentioned, [&](int id) {
    return program.variables[id].type->is_pointer() && !program.variables[id].type->is_restrict;
  });
}

std::vector<Remedy> remedies_for(Study& study, const rewrite::Editor& editor,
                                 const dependence::LoopReport& loop, bool has_sum) {
  std::vector<Remedy> remedies;
  const bool is_open = loop.verdict == dependence::Verdict::Unknown;
  const bool are_apart = dependence::are_pointers_apart(study.analysis(), loop.loop);
  if (!has_sum && (are_apart || is_open)) {
    Remedy& remedy =
        remedies.emplace_back(restricted(editor, editor.program.functions[loop.function]));
    remedy.is_conditional = !are_apart;
    if (!are_apart) remedy.text.insert(0, "if no caller passes arrays that overlap, ");
  }
  if (!loop.obstacle.empty() || !loop.scoping.first_privates.empty() ||
      (is_open && loop.answers.empty()))
    return remedies;
  remedies.push_back(
      {.text = fmt::format(
           "{}write `#pragma omp simd{}` on the loop, and build with -fopenmp or -fopenmp-simd{}",
           is_open ? "if it is true that " + join(loop.answers, " and ") + ", " : "",
           rewrite::scoping_clauses(editor.program, loop.scoping),
           has_sum ? "; the last digits of the result may change" : ""),
       .edits = rewrite::ask_for_vectors(editor, loop),
       .is_conditional = is_open});
  return remedies;
}

/// The reader only imitates GCC, so the real one has the last word if it is there.
bool gcc_disagrees(Study& study, const ir::Stmt& loop, bool has_sum, const Remedy& remedy) {
  const auto vectorizes = [&](const rewrite::GccRemarks& remarks, const rewrite::Revision& text) {
    const rewrite::Revision& now = study.variant().revision;
    return std::ranges::any_of(remarks.vectorized, [&](int line) {
      return text.original_line(line) >= now.original_line(loop.position.line) &&
             text.original_line(line) <= now.original_line(loop.loop.last_line);
    });
  };
  if (!study.by_gcc()) return false;
  // It also calls a loop vectorized whose sum still takes one element after another.
  if (!has_sum && vectorizes(*study.by_gcc(), study.variant().revision)) return true;
  const rewrite::Revision edited = study.variant().with(remedy).revision;
  const std::optional<rewrite::GccRemarks>& after = study.by_gcc(edited);
  return !after || !vectorizes(*after, edited);
}

}  // namespace

Findings blocked_vectors(Study& study) {
  const Result& result = study.result();
  if (study.point().machine.core.vector_bytes == 0) return {};
  const rewrite::Editor editor(study.written().program);
  const auto scalar_s = [&](const LoopResult& loop) {
    return loop.vector_lanes == 1 && trip_count(loop) >= fewest_blocked_trips &&
                   is_innermost(result, loop) && loop.id < editor.program.loop_count
               ? elapsed(loop, core_time(loop.causes))
               : 0;
  };
  Findings findings;
  for (const LoopResult* loop : losing_most(result, scalar_s, 3 * least_gain)) {
    const dependence::LoopReport* const report = study.verdict(loop->id);
    if (report == nullptr || report->verdict == dependence::Verdict::Serial) continue;
    const ir::Directive& scoping = report->scoping;
    const auto sum = std::ranges::find_if(scoping.reductions, [&](const ir::Reduction& reduction) {
      return editor.program.variables[reduction.variable].type->is_floating();
    });
    const bool has_sum = sum != scoping.reductions.end();
    if (!has_sum && !uses_unmarked_pointers(editor.program, editor.loop(loop->id))) continue;
    Finding& finding = findings.emplace_back(Finding{
        .places = places_of({loop}),
        .evidence =
            fmt::format("the loop computes one element at a time for {} of the run, because {}",
                        percent(scalar_s(*loop), result.time_s),
                        has_sum ? "vectors would change the order of the operations on " +
                                      editor.program.variables[sum->variable].name
                                : "the compiler would have to test whether its pointers overlap"),
        .bears_out =
            [id = loop->id](const Result&, const Result& after) {
              return loop_result(after, id) != nullptr && loop_result(after, id)->vector_lanes > 1;
            },
        .weight = has_sum ? reordering_weight : 1});
    finding.remedies = remedies_for(study, editor, *report, has_sum);
    std::erase_if(finding.remedies, [&](const Remedy& remedy) {
      return gcc_disagrees(study, editor.loop(loop->id), has_sum, remedy);
    });
  }
  return findings;
}

}  // namespace loopcast::advice
