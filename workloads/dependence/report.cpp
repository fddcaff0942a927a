#include "workloads/dependence/report.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "common/text.hpp"
#include "workloads/dependence/analysis.hpp"
#include "workloads/dependence/stack.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::dependence {
namespace {

/// With fewer iterations, a loop inside another costs more to share out than it can gain.
constexpr int handful = 8;

/// Empty unless every one of `targets` is updated by a statement of the loop's own text.
std::vector<ir::Position> atomic_statements(const ir::Stmt& loop,
                                            const std::set<const ir::Expr*>& targets) {
  std::vector<ir::Position> found;
  ir::for_each_stmt(loop.body[1], [&](const ir::Stmt& stmt) {
    if (stmt.kind == ir::Stmt::Kind::Expression && stmt.expr->kind == ir::Expr::Kind::Assign &&
        stmt.expr->op != ir::Operator::None && targets.contains(stmt.expr->operands[0].get()) &&
        !ir::has_side_effects(stmt.expr->operands[1]) &&
        stmt.expr->type->kind != ir::Type::Kind::Complex && stmt.expr->type->bytes <= 8) {
      found.push_back(stmt.position);
    }
  });
  if (found.size() != targets.size()) found.clear();
  return found;
}

std::string explain_parallel(const ir::Program& program, const ir::Stmt& loop,
                             const Judgement& judgement) {
  std::vector<std::string> parts = judgement.reductions;
  if (parts.empty()) parts.emplace_back("its iterations are independent");
  ir::Directive scoping = judgement.scoping;
  // A loop that walks a pointer has a counter of the front end's making.
  if (loop.body[0].kind == ir::Stmt::Kind::Block)
    std::erase(scoping.last_privates, loop.loop.counted->counter);
  if (!scoping.privates.empty())
    parts.push_back("private: " + names_in_text(program, scoping.privates));
  if (!scoping.first_privates.empty())
    parts.push_back("firstprivate: " + names_in_text(program, scoping.first_privates));
  if (!scoping.last_privates.empty())
    parts.push_back("lastprivate: " + names_in_text(program, scoping.last_privates));
  return join(parts, "; ");
}

/// Puts the questions as one, and adds their answers to `answers`.
std::string ask(const std::vector<Question>& questions, std::vector<std::string>& answers) {
  std::vector<std::string> words;
  for (const Question& question : questions) {
    words.push_back(question.words);
    answers.push_back(question.answer);
  }
  return words.empty() ? "" : "parallel if " + join(words, ", and ");
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  constexpr std::array<std::string_view, 4> words{"parallel", "reduction", "unknown", "serial"};
  return words[static_cast<std::size_t>(verdict)];
}

LoopReport report_on(Analysis& analysis, const ir::FoundLoop& found) {
  const Judgement judgement = analysis.judge_loop(found);
  LoopReport report{.loop = found.stmt->loop.id,
                    .function = found.function,
                    .position = found.stmt->position,
                    .label = found.stmt->loop.label,
                    .verdict = judgement.verdict,
                    .reason = judgement.cause};
  bool nested = true;
  for (const Instance& place : analysis.instances(report.loop)) {
    nested &= place.facts().parent >= 0;
    report.marked |= !place.facts().directives.empty();
  }
  report.share = analysis.share_of(report.loop);
  const bool single = analysis.is_shorter(report.loop, 2);
  report.too_short = single || (nested && analysis.is_shorter(report.loop, handful));
  if (report.verdict == Verdict::Unknown) {
    report.question = ask(judgement.questions, report.answers);
    if (!report.question.empty())
      report.reason = report.question + "; as it stands, " + report.reason;
  }
  if (report.verdict == Verdict::Reduction)
    report.question = ask(judgement.remedies, report.answers);
  if (report.verdict <= Verdict::Reduction) {
    report.reason = single ? "it has at most one iteration with these values"
                           : explain_parallel(analysis.program, *found.stmt, judgement);
    report.proviso = ask(judgement.provisos, report.proviso_answers);
  }
  if (report.verdict == Verdict::Serial) return report;
  report.scoping = judgement.scoping;
  StackUse stack = stack_use(analysis.program, found, report.scoping);
  report.stack_bytes = stack.bytes;
  report.macro_conditions = std::move(stack.conditions);
  report.guard = judgement.guard;
  const std::string obstacle = judgement.obstacle.empty() ? stack.obstacle : judgement.obstacle;
  report.obstacle = obstacle.empty() ? judgement.scattered : obstacle;
  if (report.obstacle.empty()) report.obstacle = judgement.unnamed;
  report.scatters = !judgement.scattered.empty() || !judgement.remedies.empty();
  if (obstacle.empty()) report.atomics = atomic_statements(*found.stmt, judgement.atomics);
  report.testable = judgement.testable && stack.obstacle.empty();
  return report;
}

std::vector<LoopReport> report_on_all(Analysis& analysis) {
  std::vector<ir::FoundLoop> loops = ir::all_loops(analysis.program);
  std::erase_if(
      loops, [&](const ir::FoundLoop& found) { return found.function == analysis.program.driver; });
  // The costly loops go first, in case the cap on work is reached.
  std::vector<std::size_t> order(loops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) {
    return analysis.share_of(loops[at].stmt->loop.id);
  });
  std::vector<LoopReport> reports(loops.size());
  for (const std::size_t at : order) reports[at] = report_on(analysis, loops[at]);
  return reports;
}

std::vector<LoopReport> analyze_loops(const Workload& workload, Scope scope) {
  Analysis analysis(workload, scope);
  std::vector<LoopReport> reports = report_on_all(analysis);
  all_races(analysis, reports);
  return reports;
}

}  // namespace loopcast::dependence
