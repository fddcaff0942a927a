// Threads queue for a critical section or an atomic update that only accumulates: reduce instead.
#include <fmt/core.h>

#include <algorithm>

#include "studies/advice/rules.hpp"
#include "studies/advice/sharing.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/rewrite/directives.hpp"

namespace loopcast::advice {
namespace {

using Kind = ir::Directive::Kind;
using Reductions = std::vector<ir::Reduction>;

bool is_lock(const ir::Stmt& stmt) {
  return is_directive(stmt, Kind::Critical) || is_directive(stmt, Kind::Atomic);
}

/// Calls `change` on the `omp for` of this loop.
void change_directive(ir::Program& program, int loop,
                      const std::function<void(ir::Stmt&)>& change) {
  for (ir::Function& function : program.functions) {
    ir::change_each_stmt(function.body, [&](ir::Stmt& stmt) {
      if (is_directive(stmt, Kind::For) && stmt.body[0].loop.id == loop) change(stmt);
    });
  }
}

/// Whether the loop's directive is a `parallel for`.
bool is_combined(const ir::Program& program, int loop) {
  bool found = false;
  for (const ir::Function& function : program.functions) {
    ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
      found =
          found || (is_directive(stmt, Kind::Parallel) && stmt.directive.combined &&
                    is_directive(stmt.body[0], Kind::For) && stmt.body[0].body[0].loop.id == loop);
    });
  }
  return found;
}

/// Returns whether there were any.
bool take_out_locks(ir::Stmt& shared_loop) {
  bool found = false;
  ir::change_each_stmt(shared_loop, [&](ir::Stmt& stmt) {
    for (; is_lock(stmt); found = true) stmt = ir::Stmt(stmt.body[0]);
  });
  return found;
}

/// OpenMP combines a reduction outside the user's locks. Unless the team runs this loop alone, that
/// can race with a locked update of the same variable before or after it.
bool is_locked_elsewhere(const ir::Program& unlocked, const Reductions& reductions) {
  const auto may_be_reduced = [&](int variable) {
    return unlocked.variables[variable].type->is_pointer() ||
           std::ranges::count(reductions, variable, &ir::Reduction::variable) > 0;
  };
  bool found = false;
  for (const ir::Function& function : unlocked.functions) {
    ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
      found =
          found || (is_lock(stmt) &&
                    std::ranges::any_of(ir::effects_of(unlocked, stmt).mentioned, may_be_reduced));
    });
  }
  return found;
}

/// The further clauses with which the loop needs no lock; none if no clauses will do.
Reductions in_place_of_locks(Workload workload, int loop, bool is_nested) {
  std::optional<Reductions> present;
  change_directive(workload.program, loop, [&](ir::Stmt& stmt) {
    if (take_out_locks(stmt)) present = stmt.directive.reductions;
  });
  const bool has_own_team = is_combined(workload.program, loop);
  if (!present || (has_own_team && is_nested)) return {};
  const Reports reports = dependence::analyze_loops(workload);
  const auto report = std::ranges::find(reports, loop, &dependence::LoopReport::loop);
  if (report == reports.end() || report->verdict != dependence::Verdict::Reduction ||
      !report->obstacle.empty())
    return {};
  Reductions needed = report->scoping.reductions;
  std::erase_if(needed, [&](const ir::Reduction& reduction) {
    return std::ranges::count(*present, reduction.variable, &ir::Reduction::variable) > 0;
  });
  if (!has_own_team && is_locked_elsewhere(workload.program, needed)) return {};
  change_directive(workload.program, loop, [&](ir::Stmt& stmt) {
    std::ranges::copy(needed, std::back_inserter(stmt.directive.reductions));
  });
  // A lock may also have guarded a temporary that the threads share.
  const Reports after = dependence::analyze_loops(workload);
  const auto edited = std::ranges::find(after, loop, &dependence::LoopReport::loop);
  return edited->race.empty() ? needed : Reductions{};
}

}  // namespace

Findings contended_lock(Study& study) {
  Findings findings;
  for (const Loops& loops : study.losing({"locks"}, 0.1)) {
    if (loops.size() > 1) continue;
    const int loop = loops[0]->id;
    const bool is_nested =
        std::ranges::count_if(enclosing(study.result(), *loops[0]), &LoopResult::parallel) > 1;
    const Reductions reductions = in_place_of_locks(study.written(), loop, is_nested);
    if (reductions.empty()) continue;
    const rewrite::Editor editor(study.written().program);
    const std::string text = fmt::format(
        "drop the `omp critical` or `omp atomic` inside the loop, and add `{}` to its `omp for`",
        rewrite::reduction_clauses(study.program(), reductions));
    findings.push_back(
        {places_of(loops),
         study.loss_in_words("taking turns", loops, {"locks"}) +
             ", for updates whose order does not matter",
         {{.text = text, .edits = rewrite::reduce_instead(editor, loop, reductions)}}});
  }
  return findings;
}

}  // namespace loopcast::advice
