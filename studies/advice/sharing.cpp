#include "studies/advice/sharing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/rewrite/directives.hpp"

namespace loopcast::advice {

bool can_share(const dependence::LoopReport* report) {
  return report != nullptr && report->verdict <= dependence::Verdict::Reduction &&
         report->obstacle.empty() && !report->marked && !report->too_short;
}

bool runs_in_team(const Study& study, const LoopResult& loop) {
  const auto is_team_around = [&](const ir::Stmt& region) {
    return is_directive(region, ir::Directive::Kind::Parallel) &&
           any_stmt(region, [&](const ir::Stmt& stmt) { return stmt.loop.id == loop.id; });
  };
  return std::ranges::any_of(enclosing(study.result(), loop), &LoopResult::parallel) ||
         std::ranges::any_of(study.program().functions, [&](const ir::Function& function) {
           return any_stmt(function.body, is_team_around);
         });
}

Remedy shared_out(const Study& study, const Reports& loops) {
  const rewrite::Editor editor(study.written().program);
  Remedy remedy;
  std::vector<std::string> parts;
  for (const dependence::LoopReport& report : loops) {
    const rewrite::Edits edits = rewrite::share_out(editor, report);
    if (edits.empty()) continue;
    std::ranges::copy(edits, std::back_inserter(remedy.edits));
    parts.push_back(fmt::format("`#pragma omp parallel for{}` before line {}",
                                rewrite::scoping_clauses(editor.program, report.scoping),
                                report.position.line));
  }
  remedy.text = "write " + join(parts, ", and ");
  return remedy;
}

}  // namespace loopcast::advice
