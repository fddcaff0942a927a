#include "workloads/dependence/races.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/dependence/analysis.hpp"
#include "workloads/dependence/coverage.hpp"
#include "workloads/dependence/reductions.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::dependence {
namespace {

/// Each is empty if there is none.
struct LoopRace {
  std::string certain;
  std::string possible;  ///< It depends on the values in an index array.
};

/// The variables, and the regions of reduced sections, that the clauses give each thread.
bool has_copies(const View& view, int region) {
  const Region& memory = view.model.regions[region];
  const int team = view.instance.team;
  const ir::Directive& own = *view.instance.directives.back();
  if (own.makes_tasks && std::ranges::count(own.shareds, memory.variable) > 0) return false;
  if (team >= 0 && memory.team == team && memory.is_identified()) return true;
  for (const ir::Directive* directive : view.instance.directives) {
    if (privatizes(*directive, memory.variable) || reduces(*directive, view.variable_of(region)))
      return true;
  }
  if (memory.variable < 0) return false;
  const ir::Variable& variable = view.program.variables[memory.variable];
  // Every thread calls a function whose `omp for` has no region around it.
  return variable.thread_private || (team < 0 && variable.storage != ir::Variable::Storage::Static);
}

/// Whether the lanes of a vector each have their own.
bool has_lanes(const View& view, int region) {
  const ir::Directive& simd = *view.instance.simd;
  const int variable = view.model.regions[region].variable;
  return privatizes(simd, variable) || std::ranges::count(simd.linears, variable) > 0 ||
         reduces(simd, view.variable_of(region));
}

/// Whether the loop's directive is one that a single thread runs, or that cannot be seen through.
bool is_excused(const View& view) {
  for (int id = view.instance.construct; id >= 0; id = view.model.constructs[id].parent) {
    const Construct& around = view.model.constructs[id];
    if (!around.obscurity.empty() && id == view.instance.construct) return true;
    if (around.directive().kind == ir::Directive::Kind::Parallel)
      return around.reached == 0 || ir::integer_value(around.directive().thread_count) == 1;
  }
  return false;
}

bool depends_on_thread(View& view, const Reference& reference) {
  const auto is_number = [](const Symbol& leaf) { return leaf.name == thread_number; };
  const auto mentions = [&](const Poly& value) {
    return view.symbols.any_leaf(value, is_number, true);
  };
  return mentions(reference.guard) || std::ranges::any_of(coordinates(reference.address), mentions);
}

std::string remedy(View& view, int region) {
  if (const auto clause = reduction_clause(view, region); clause && !clause->first) {
    return fmt::format("; add reduction({}: {})", ir::spelling(clause->op), view.name_of(region));
  }
  if (common_update(view, region) != ir::Operator::None)
    return "; make the update atomic, or a reduction";
  const std::vector<Reference>& references = view.references.at(region);
  bool scratch = false;
  for (const Reference* read : distinct_references(references)) {
    if (read->access->write) continue;
    if (exposed_instances(view, *read, references, view.loop)) return "";
    scratch = true;
  }
  const bool can_copy = view.model.regions[region].variable >= 0 && view.is_named_inside(region);
  return scratch && can_copy ? fmt::format("; add private({})", view.name_of(region)) : "";
}

/// Whether every iteration writes an element of an array that has fewer than there are iterations.
bool must_repeat(View& view, const Reference& write) {
  const LoopInstance& loop = view.instance;
  const Access& access = *write.access;
  if (!access.write || access.loop != view.loop || !write.address.row.empty() ||
      access.guard != view.symbols.both(loop.reached, loop.bounds) || loop.step != 1) {
    return false;
  }
  Poly elements = 1;
  for (const Step& step : write.address.steps) {
    if (view.symbols.home(step.index) < view.loop) continue;
    if (!step.declared || !step.extent) return false;
    elements = elements * *step.extent;
  }
  return view.symbols.at_least(view.resolved(loop.last - loop.first), elements) == 1;
}

/// Lanes keep only the dependences that run forwards in the text.
std::string race_between_lanes(View& view) {
  const std::int64_t safe_length = view.instance.simd->safe_length;
  if (safe_length == 1) return "";
  Conflicts conflicts(view);
  const Set near = conflicts.follows_within(safe_length - 1);
  for (const auto& [region, references] : view.references) {
    if (!view.is_written(region) || has_lanes(view, region) ||
        view.declared(AssumptionKind::Shared, region) != nullptr)
      continue;
    const std::vector<const Reference*> distinct = distinct_references(references);
    const bool is_scalar = references.front().address.steps.empty();
    for (auto a = distinct.begin(); a != distinct.end(); ++a) {
      // A compiler gives each lane its own scratch.
      if (is_scalar &&
          ((*a)->access->write || !exposed_instances(view, **a, references, view.loop)))
        continue;
      for (auto b = a + 1; b != distinct.end(); ++b) {
        if ((!(*a)->access->write && !(*b)->access->write) ||
            ((*a)->access->locks & (*b)->access->locks) != 0)
          continue;
        const auto conflict = conflicts.between(**a, **b, near);
        if (!conflict || conflict->kind != ConflictKind::Certain) continue;
        const std::string cure =
            is_scalar ? remedy(view, region) : "; remove the simd, or give it a shorter safelen";
        return "in the lanes of one vector, " + conflict->text + cure;
      }
    }
  }
  return "";
}

LoopRace race_between_threads(View& view) {
  LoopRace found;
  Conflicts conflicts(view);
  // Teams share no locks.
  const bool in_league = view.instance.directives.front()->league;
  const auto unprotected = [&](const Reference& a, const Reference& b) {
    const auto is_own = [&](const Reference& each) {
      return each.access->copied_by >= view.instance.construct || depends_on_thread(view, each);
    };
    const std::uint64_t common = a.access->locks & b.access->locks;
    return (in_league ? common & atomic_lock : common) == 0 && !is_own(a) && !is_own(b);
  };
  for (const auto& entry : view.references) {
    const int region = entry.first;
    if (!view.is_written(region) || has_copies(view, region) ||
        view.declared(AssumptionKind::Shared, region) != nullptr)
      continue;
    const bool excused = view.declared(AssumptionKind::Independent, region) != nullptr;
    for (const Conflict& conflict : conflicts.within(region, unprotected)) {
      if (conflict.kind == ConflictKind::Certain && (conflict.proven || !excused))
        return {.certain = conflict.text + remedy(view, region)};
      if (conflict.by_input && !excused)
        return {.certain = "for some command lines, " + conflict.example + remedy(view, region)};
      if (conflict.kind != ConflictKind::Subscript || excused) continue;
      for (const Reference* reference : {conflict.first, conflict.second}) {
        if (reference->access->locks != 0 || !must_repeat(view, *reference)) continue;
        return {.certain = fmt::format("more iterations write {} than it has elements{}",
                                       view.describe(*reference), remedy(view, region))};
      }
      if (found.possible.empty()) found.possible = conflict.text + remedy(view, region);
    }
  }
  return found;
}

/// Nothing unless the user shares the loop out or vectorizes it.
LoopRace race_in(Analysis& analysis, int loop) {
  LoopRace worst;
  const auto study = [&](View& view) {
    LoopRace found;
    if (view.instance.counter < 0) return;
    if (!view.instance.directives.empty() && !is_excused(view)) found = race_between_threads(view);
    if (found.certain.empty() && view.instance.simd != nullptr)
      found.certain = race_between_lanes(view);
    if (!found.certain.empty() || worst.possible.empty()) worst = std::move(found);
  };
  bool is_checked = true;
  for (const Instance& place : analysis.instances(loop)) {
    if (place.facts().directives.empty() && place.facts().simd == nullptr) continue;
    is_checked &= analysis.examine(place, study);
    if (!worst.certain.empty()) return worst;
  }
  if (!is_checked) analysis.unchecked_loops.insert(loop);
  return worst;
}

}  // namespace

std::vector<std::string> unchecked_constructs(Analysis& analysis) {
  const ir::Program& program = analysis.program;
  std::map<std::pair<int, int>, std::string> found;
  const auto add = [&](const ir::Stmt& stmt, const std::string& why) {
    found.try_emplace({stmt.position.file, stmt.position.line},
                      fmt::format("{}: this OpenMP {} was not checked for races: {}",
                                  to_string(program.locate(stmt.position)),
                                  stmt.kind == ir::Stmt::Kind::Loop ? "loop" : "construct", why));
  };
  std::set<const ir::Stmt*> met;
  for (const Context* context : analysis.contexts()) {
    for (const Construct& construct : context->model->constructs) {
      met.insert(construct.stmt);
      if (!construct.obscurity.empty()) add(*construct.stmt, construct.obscurity);
    }
    for (const LoopInstance& loop : context->model->loops) {
      if (loop.directives.empty() && loop.simd == nullptr) continue;
      if (analysis.unchecked_loops.contains(loop.stmt->loop.id)) add(*loop.stmt, out_of_work);
      if (loop.counter < 0) add(*loop.stmt, loop.hindrances.front().reason);
    }
  }
  for (const ir::Stmt* region : analysis.unchecked_regions) add(*region, out_of_work);
  for (const ir::Function& function : program.functions) {
    ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
      if (stmt.kind != ir::Stmt::Kind::Directive) return;
      if (!met.contains(&stmt)) add(stmt, "the analysis does not reach it");
      if (function.unread && stmt.directive.kind == ir::Directive::Kind::Parallel)
        add(stmt, "its function cannot be read in full: " + function.unread->cause());
    });
  }
  std::vector<std::string> notes;
  notes.reserve(found.size());
  for (auto& entry : found) notes.push_back(std::move(entry.second));
  return notes;
}

std::vector<Race> all_races(Analysis& analysis, std::span<LoopReport> reports) {
  std::vector<Race> races;
  for (const auto& [function, loop] : ir::all_loops(analysis.program)) {
    const LoopRace race = race_in(analysis, loop->loop.id);
    if (!race.certain.empty()) races.push_back({loop->position, loop->loop.id, race.certain});
    const auto report = std::ranges::find(reports, loop->loop.id, &LoopReport::loop);
    if (report != reports.end() && report->verdict <= Verdict::Reduction && !race.possible.empty())
      report->reason += "; as marked it may have a race: " + race.possible;
  }
  for (Race& race : races_between_constructs(analysis)) races.push_back(std::move(race));
  for (LoopReport& report : reports) {
    const auto first = std::ranges::find(races, report.loop, &Race::loop);
    if (first != races.end()) report.race = first->text;
  }
  return races;
}

std::vector<Race> find_races(const Workload& workload) {
  const auto has_openmp = [](const ir::Function& function) {
    return has_stmt(function.body, ir::Stmt::Kind::Directive);
  };
  if (std::ranges::none_of(workload.program.functions, has_openmp)) return {};
  // The user has not asked, so it gets only some hundredths of a second.
  const Allowance full;
  const Allowance glance{
      .for_each = full.for_each / 6, .least = full.least / 4, .left = full.left / 12};
  Analysis analysis(workload, Scope::Run, std::make_shared<Allowance>(glance));
  return all_races(analysis);
}

std::string warning_for(const ir::Program& program, const Race& race) {
  return fmt::format("{}: this OpenMP {} has a race: {}", to_string(program.locate(race.position)),
                     race.of_task     ? "task"
                     : race.loop >= 0 ? "loop"
                                      : "region",
                     race.text);
}

}  // namespace loopcast::dependence
