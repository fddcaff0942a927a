// A page lies where it was first touched, and other domains' threads use it: let each thread touch
// its own pages first.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/text.hpp"
#include "studies/advice/rules.hpp"
#include "studies/advice/sharing.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::advice {
namespace {

constexpr double least_remote_share = 0.2;

/// The outermost loops that could be parallel, and that come before the first parallel region.
class EarlyLoops {
 public:
  explicit EarlyLoops(Study& study) : study_(study) {
    visit(study.program().functions[study.program().driver].body);
  }

  /// Those that name one of the arrays, or else all: a callee may know an array by another name.
  Reports touching(const std::vector<std::string>& arrays) const {
    Reports all, naming;
    for (const ir::Stmt* loop : loops_) {
      bool names_one = false;
      ir::for_each_expr(*loop, [&](const ir::Expr& expr) {
        names_one = names_one || (expr.kind == ir::Expr::Kind::Variable &&
                                  std::count(arrays.begin(), arrays.end(),
                                             study_.program().variables[expr.id].name) > 0);
      });
      all.push_back(*study_.verdict(loop->loop.id));
      if (names_one) naming.push_back(all.back());
    }
    return naming.empty() ? all : naming;
  }

 private:
  void visit(const ir::Stmt& stmt) {
    ended_ = ended_ || (stmt.kind == ir::Stmt::Kind::Directive &&
                        stmt.directive.kind == ir::Directive::Kind::Parallel);
    if (ended_) return;
    if (stmt.kind == ir::Stmt::Kind::Loop && can_share(study_.verdict(stmt.loop.id)))
      return loops_.push_back(&stmt);
    ir::for_each_expr(stmt.expr, [&](const ir::Expr& expr) {
      if (expr.kind == ir::Expr::Kind::Call && visited_.insert(expr.id).second)
        visit(study_.program().functions[expr.id].body);
    });
    for (const ir::Stmt& child : stmt.body) visit(child);
  }

  Study& study_;
  std::vector<const ir::Stmt*> loops_;
  std::set<int> visited_;
  bool ended_ = false;
};

bool is_remote(const Counts& counts) {
  return static_cast<double>(counts.remote_bytes) >
         least_remote_share * static_cast<double>(counts.memory_bytes);
}

}  // namespace

Findings remote_pages(Study& study) {
  const Result& result = study.result();
  if (!is_remote(result.counts) || memory_time(result, result.causes) < least_gain * result.time_s)
    return {};
  std::vector<std::string> arrays;
  for (const ArrayResult& array : result.arrays) {
    if (is_remote(array.counts) && 10 * array.counts.remote_bytes > result.counts.remote_bytes / 2)
      arrays.push_back(array.name);
  }
  const std::string evidence =
      fmt::format("{} of the memory traffic crosses to another NUMA domain{}",
                  percent(static_cast<double>(result.counts.remote_bytes),
                          static_cast<double>(result.counts.memory_bytes)),
                  arrays.empty() ? "" : ", for " + join(arrays, ", "));
  const auto bears_out = [](const Result& before, const Result& after) {
    return after.counts.remote_bytes < before.counts.remote_bytes / 10 * 8;
  };

  Findings findings;
  if (const Reports first = study.is_executed() ? Reports() : EarlyLoops(study).touching(arrays);
      !first.empty()) {
    Finding& finding =
        findings.emplace_back(Finding{{},
                                      evidence + ", whose pages one thread touches first",
                                      {shared_out(study, first)},
                                      {},
                                      bears_out});
    for (const auto& report : first)
      finding.places.push_back(study.program().locate(report.position));
    finding.remedies[0].text.insert(0, "let the first touch be parallel: ");
  }
  Loops loops;
  for (const LoopResult& loop : result.loops) {
    if (loop.parallel && is_remote(loop.counts)) loops.push_back(&loop);
  }
  if (loops.empty()) return findings;
  std::ranges::stable_sort(loops, std::greater(),
                           [](const LoopResult* loop) { return loop->counts.remote_bytes; });
  const double stake_s = memory_time(result, result.causes) / 2;
  if (study.is_executed() && !study.point().settings.interleaves_pages) {
    findings.push_back(
        {.places = places_of({loops[0]}),
         .evidence = evidence,
         .remedies = {{"deal the pages over all domains, with `numactl --interleave=all`. Better "
                       "still, fill these arrays in parallel loops like those that use them",
                       {"pages=interleaved"}}},
         .stake_s = stake_s});
  }
  if (time_in(result.causes, {"scheduling"}) == 0 && study.is_executed()) return findings;
  Remedy same_blocks = with_schedule(loops, "static");
  same_blocks.text.insert(0, "keep each thread on the pages of its first touch: ");
  findings.push_back({.places = places_of(loops),
                      .evidence = evidence,
                      .remedies = {same_blocks},
                      .bears_out = bears_out,
                      .stake_s = stake_s / 2});
  return findings;
}

}  // namespace loopcast::advice
