#include "studies/advice/sharing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/rewrite/directives.hpp"

namespace loopcast::advice {
namespace {

using DirectiveKind = ir::Directive::Kind;

bool is_loop(const ir::Stmt& stmt, int id) {
  return stmt.kind == ir::Stmt::Kind::Loop && stmt.loop.id == id;
}

}  // namespace

bool is_directive(const ir::Stmt& stmt, DirectiveKind kind) {
  return stmt.kind == ir::Stmt::Kind::Directive && stmt.directive.kind == kind;
}

bool can_share(const dependence::LoopReport* report) {
  return report != nullptr && report->verdict <= dependence::Verdict::Reduction &&
         report->obstacle.empty() && !report->marked && !report->too_short;
}

bool runs_in_team(const Study& study, const LoopResult& loop) {
  bool found = std::ranges::any_of(enclosing(study.result(), loop), &LoopResult::parallel);
  for (const ir::Function& function : study.program().functions) {
    ir::for_each_stmt(function.body, [&](const ir::Stmt& region) {
      if (!is_directive(region, DirectiveKind::Parallel)) return;
      ir::for_each_stmt(region,
                        [&](const ir::Stmt& stmt) { found = found || is_loop(stmt, loop.id); });
    });
  }
  return found;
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
