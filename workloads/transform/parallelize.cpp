#include "workloads/transform/parallelize.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <set>
#include <utility>

#include "common/text.hpp"
#include "workloads/dependence/neighbours.hpp"
#include "workloads/dependence/stack.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/rewrite/editor.hpp"

namespace loopcast::transform {
namespace {

using dependence::LoopReport;
using dependence::Verdict;
using ir::Stmt;
using Kind = ir::Directive::Kind;

/// So many additions take about as long as waking a team of threads.
constexpr int light_iterations = 4096;
constexpr std::size_t most_lines_listed = 24;

void add_callees_first(const ir::Program& program, int function, std::vector<int>& order) {
  if (std::ranges::find(order, function) != order.end()) return;
  ir::for_each_expr(program.functions[function].body, [&](const ir::Expr& expr) {
    if (expr.kind == ir::Expr::Kind::Call) add_callees_first(program, expr.id, order);
  });
  order.push_back(function);
}

std::string suggestion(const std::string& question, const std::vector<std::string>& answers) {
  if (answers.empty()) return "";
  return question + "; if so, add --assume '" + join(answers, "' --assume '") + "'";
}

/// Whether an update that is written out, not made by a macro, starts here.
bool can_be_made_atomic(const rewrite::Editor& editor, const ir::Position& position) {
  const rewrite::Editor::Place first = editor.find(position);
  if (!first || editor.is_in_parentheses(*first)) return false;
  const std::string_view before = editor.at(*first - 1);
  return (editor.starts_statement(*first) || before == ")" || before == "else") &&
         (!rewrite::is_word(editor.at(*first)) || rewrite::contains("[.-", editor.at(*first + 1)));
}

/// Whether only comments lie between the two loops, and the end of the second is plain to see.
bool are_neighbours(const rewrite::Editor& editor, const Stmt& first, const Stmt& second) {
  const rewrite::LoopText one = *editor.locate(first), other = *editor.locate(second);
  // A label or a case would end up outside the braces of the region.
  return editor.at(one.keyword - 1) != ":" && one.after == other.keyword && other.after;
}

/// Without an editor, it does not ask whether the directives can be written into the text.
class LoopChooser {
 public:
  LoopChooser(dependence::Analysis& analysis, dependence::Analysis& own_calls,
              const rewrite::Editor* editor)
      : program_(analysis.program), analysis_(analysis), own_calls_(own_calls), editor_(editor) {}

  Parallelization run() {
    std::vector<int> order;
    for (int id = 0; id < std::ssize(program_.functions); ++id) {
      if (id != program_.driver) add_callees_first(program_, id, order);
    }
    std::ranges::reverse(order);
    for (const int function : order) {
      function_ = function;
      if (!in_team_.contains(function_)) visit(program_.functions[function_].body);
    }
    const auto line_of = [](const ParallelRegion& region) {
      return region[0].report.position.line;
    };
    std::ranges::stable_sort(choice_.regions, {}, line_of);
    for (const dependence::Race& race : dependence::all_races(own_calls_))
      notes_.emplace(race.position.line, dependence::warning_for(program_, race));
    for (const auto& entry : notes_) choice_.notes.push_back(entry.second);
    return std::move(choice_);
  }

 private:
  bool uses_threads(const Stmt& loop) const {
    return std::ranges::any_of(reached_code(program_, loop),
                               [](const Stmt* code) { return any_stmt(*code, ir::involves_team); });
  }

  void note(const Stmt& loop, const std::string& text) {
    notes_.emplace(loop.position.line,
                   fmt::format("{}: {}", to_string(program_.locate(loop.position)), text));
  }

  bool is_light_sum(const Stmt& loop, const LoopReport& report) {
    bool rounds = false;
    for (const ir::Reduction& reduction : report.scoping.reductions) {
      const ir::TypePtr& type = program_.variables[reduction.variable].type;
      rounds |= reduction.op <= ir::Operator::Multiply &&
                ir::innermost_element(type->is_pointer() ? type->element : type)->is_floating();
    }
    return rounds && is_innermost(loop) && analysis_.is_shorter(report.loop, light_iterations);
  }

  bool is_innermost(const Stmt& loop) const {
    return callees(program_, loop).empty() && !has_stmt(loop.body[1], Stmt::Kind::Loop);
  }

  /// As in for (k = start[i]; k < start[i + 1]; k++), which seldom has more than some dozen turns.
  bool is_sparse_row(const Stmt& loop) const {
    const auto is_element = [](const ir::Expr& expr) { return expr.kind == ir::Expr::Kind::Index; };
    return in_loop_ && loop.loop.counted && ir::any_expr(loop.loop.counted->first, is_element) &&
           ir::any_expr(loop.loop.counted->limit, is_element) && is_innermost(loop);
  }

  /// Whether a loop inside this one is parallel as it stands.
  bool has_better_inside(const Stmt& loop) {
    return any_stmt(loop.body[1], [&](const Stmt& inner) {
      if (inner.kind != Stmt::Kind::Loop) return false;
      const LoopReport report = dependence::report_on(analysis_, {function_, &inner});
      return report.verdict <= Verdict::Reduction && report.obstacle.empty() && !report.too_short;
    });
  }

  // A short sum gains little, and its other rounding is compounded by the loop around it. So it is
  // shared out only where nothing else in that loop can be.
  void visit_serial_loop(const Stmt& loop) {
    const std::size_t regions = choice_.regions.size();
    in_loop_ = sparing_ = true;
    spared_ = false;
    visit(loop);
    sparing_ = false;
    if (spared_ && choice_.regions.size() == regions) visit(loop);
    in_loop_ = false;
  }

  /// Whether the file's own calls are safe, and an `if` clause can tell of any other.
  bool is_guarded(const Stmt& loop, const LoopReport& report) {
    return report.guard && !report.guard->empty() &&
           dependence::report_on(own_calls_, {function_, &loop}).verdict <= Verdict::Reduction;
  }

  std::optional<LoopReport> choose(const Stmt& loop) {
    if (uses_threads(loop) || is_sparse_row(loop)) return std::nullopt;
    LoopReport report = dependence::report_on(analysis_, {function_, &loop});
    if (report.too_short || report.verdict == Verdict::Serial) return std::nullopt;
    std::string question = suggestion(report.question, report.answers);
    if (report.verdict == Verdict::Unknown && !is_guarded(loop, report)) {
      note(loop, question.empty() ? "left serial: " + report.reason : question);
      return std::nullopt;
    }
    if (report.verdict == Verdict::Unknown) question.clear();
    if (!report.proviso.empty() && !report.guard) {
      note(loop, suggestion(report.proviso, report.proviso_answers));
      return std::nullopt;
    }
    const auto can_mark = [&](const ir::Position& place) {
      return editor_ == nullptr || can_be_made_atomic(*editor_, place);
    };
    if (!report.atomics.empty() && std::ranges::all_of(report.atomics, can_mark) &&
        (report.scatters || !has_better_inside(loop)))
      report.obstacle.clear();
    if (editor_ != nullptr) {
      const std::optional<rewrite::LoopText> text = editor_->locate(loop);
      if (!text) report.obstacle = editor_->obstacle(loop);
      if (text && text->directive) report.obstacle = "another pragma applies to it";
    }
    if (sparing_ && is_light_sum(loop, report)) {
      spared_ = true;
      return std::nullopt;
    }
    if (report.obstacle.empty() && !question.empty())
      note(loop, "its updates were made atomic; without that it is " + question);
    if (report.obstacle.empty()) return report;
    note(loop, "could be parallel, but " + report.obstacle +
                   (question.empty() ? "" : "; it is " + question));
    return std::nullopt;
  }

  void visit(const Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::Directive) {
      in_team_.merge(callees(program_, stmt));
      return;
    }
    const Stmt* previous = nullptr;
    for (const Stmt& child : stmt.body) {
      std::optional<LoopReport> report =
          child.kind == Stmt::Kind::Loop ? choose(child) : std::nullopt;
      if (!report) {
        previous = nullptr;
        child.kind == Stmt::Kind::Loop && !in_loop_ ? visit_serial_loop(child) : visit(child);
        continue;
      }
      in_team_.merge(callees(program_, child));
      const bool joins = stmt.kind == Stmt::Kind::Block && previous != nullptr &&
                         (editor_ == nullptr || are_neighbours(*editor_, *previous, child)) &&
                         can_join(choice_.regions.back(), *report);
      if (!joins) choice_.regions.emplace_back();
      append(analysis_, choice_.regions.back(), std::move(*report));
      previous = &child;
    }
  }

  const ir::Program& program_;
  dependence::Analysis& analysis_;
  dependence::Analysis& own_calls_;
  const rewrite::Editor* editor_;
  Parallelization choice_;
  std::set<std::pair<int, std::string>> notes_;  ///< By line.
  std::set<int> in_team_;                        ///< The functions that threads call.
  int function_ = -1;
  bool in_loop_ = false, sparing_ = false, spared_ = false;
};

void make_atomic(Stmt& stmt, const std::vector<ir::Position>& places) {
  for (Stmt& child : stmt.body) make_atomic(child, places);
  const auto is_here = [&](const ir::Position& place) {
    return is_same_position(place, stmt.position);
  };
  const bool updates = stmt.kind == Stmt::Kind::Expression &&
                       stmt.expr->kind == ir::Expr::Kind::Assign &&
                       stmt.expr->op != ir::Operator::None;
  if (updates && std::ranges::any_of(places, is_here)) stmt = make_directive({Kind::Atomic}, stmt);
}

/// Encloses the loops that start at `steps[at]`.
void enclose(std::vector<Stmt>& steps, std::size_t at, const ParallelRegion& region) {
  const bool alone = region.size() == 1;
  Stmt block{.position = steps[at].position};
  for (const ParallelLoop& chosen : region) {
    Stmt& loop = steps[at + block.body.size()];
    assert(loop.loop.id == chosen.report.loop);
    make_atomic(loop.body[1], chosen.report.atomics);
    block.body.push_back(make_directive(chosen.report.scoping, std::move(loop)));
    block.body.back().directive.nowait = chosen.nowait && !alone;
  }
  steps.erase(steps.begin() + at + 1, steps.begin() + at + region.size());
  steps[at] = make_directive({.combined = alone}, std::move(alone ? block.body[0] : block));
}

}  // namespace

Parallelization choose_parallel_loops(const Workload& workload) {
  dependence::Analysis analysis(workload, dependence::Scope::File);
  return LoopChooser(analysis, analysis, nullptr).run();
}

Parallelization choose_directives(const Workload& workload, dependence::Analysis& any_caller) {
  dependence::Analysis own_calls(workload, dependence::Scope::File);
  const rewrite::Editor editor(workload.program);
  return LoopChooser(any_caller, own_calls, &editor).run();
}

// The copies of all its loops may be on the stack at once, and an `if` clause is for a whole
// region.
bool can_join(const ParallelRegion& region, const LoopReport& report) {
  assert(!region.empty());
  const auto is_guarded = [](const LoopReport& each) { return each.guard && !each.guard->empty(); };
  std::int64_t bytes = report.stack_bytes;
  for (const ParallelLoop& loop : region) bytes += loop.report.stack_bytes;
  return bytes <= dependence::largest_copy_bytes && !is_guarded(report) &&
         !is_guarded(region.back().report);
}

// The region ends with a barrier of its own, so its last loop needs none.
void append(dependence::Analysis& analysis, ParallelRegion& region, LoopReport report) {
  bool overlaps = true;
  for (auto running = region.rbegin(); running != region.rend() && running->nowait && overlaps;
       ++running)
    overlaps = dependence::may_overlap_in_time(analysis, running->report, report);
  if (!overlaps) region.back().nowait = false;
  region.push_back({std::move(report), true});
}

std::string summarize(const Parallelization& choice) {
  std::vector<std::string> lines;
  for (const ParallelRegion& region : choice.regions) {
    for (const ParallelLoop& loop : region)
      lines.push_back(std::to_string(loop.report.position.line));
  }
  if (lines.empty()) return "no loop was made parallel; `loopcast loops` says why";
  if (lines.size() == 1) return "made the loop on line " + lines[0] + " parallel";
  const std::size_t count = lines.size();
  if (count > most_lines_listed) {
    lines.resize(most_lines_listed);
    lines.emplace_back("...");
  }
  return fmt::format("made {} loops parallel, in {} region{}: lines {}", count,
                     choice.regions.size(), choice.regions.size() == 1 ? "" : "s",
                     join(lines, ", "));
}

void add_directives(ir::Program& program, const Parallelization& choice) {
  for (const ParallelRegion& region : choice.regions) {
    bool done = false;
    ir::change_each_stmt(program.functions[region[0].report.function].body, [&](Stmt& parent) {
      for (std::size_t at = 0; at < parent.body.size() && !done; ++at) {
        done = parent.body[at].kind == Stmt::Kind::Loop &&
               parent.body[at].loop.id == region[0].report.loop;
        if (done) enclose(parent.body, at, region);
      }
    });
  }
}

}  // namespace loopcast::transform
