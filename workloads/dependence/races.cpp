#include "workloads/dependence/races.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/dependence/analysis.hpp"
#include "workloads/dependence/coverage.hpp"
#include "workloads/dependence/reductions.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::dependence {
namespace {

/// The variables, and the regions of reduced sections, that the clauses give each thread.
bool has_copies(const View& view, int region) {
  const Region& memory = view.model.regions[region];
  const int team = view.instance.team;
  if (team >= 0 && memory.team == team && memory.kind <= Region::Kind::Allocation) return true;
  for (const ir::Directive* directive : view.instance.directives) {
    for (const ir::Reduction& reduction : directive->reductions) {
      if (reduction.variable == view.variable_of(region)) return true;
    }
    for (const auto* ids :
         {&directive->privates, &directive->first_privates, &directive->last_privates}) {
      if (std::find(ids->begin(), ids->end(), memory.variable) != ids->end()) return true;
    }
  }
  if (memory.variable < 0) return false;
  const ir::Variable& variable = view.program.variables[memory.variable];
  // Every thread calls a function whose `omp for` has no region around it.
  if (variable.thread_private || (team < 0 && variable.storage != ir::Variable::Storage::Static))
    return true;
  const std::vector<LoopInstance>& loops = view.model.loops;
  return std::any_of(loops.begin() + view.loop, loops.end(), [&](const LoopInstance& loop) {
    return loop.directives == view.instance.directives && loop.stmt->loop.counted &&
           loop.stmt->loop.counted->counter == memory.variable;
  });
}

bool depends_on_thread(View& view, const Reference& reference) {
  const auto mentions = [&](const Poly& value) {
    const std::set<int> leaves = view.symbols.leaves(value, true);
    return std::any_of(leaves.begin(), leaves.end(),
                       [&](int leaf) { return view.symbols[leaf].name == thread_number; });
  };
  const Address& address = reference.address;
  return mentions(reference.guard) ||
         std::any_of(address.row.begin(), address.row.end(), mentions) ||
         std::any_of(address.steps.begin(), address.steps.end(),
                     [&](const Step& step) { return mentions(step.index); });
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

}  // namespace

LoopRace find_race(View& view) {
  LoopRace found;
  if (view.instance.counter < 0) return found;
  Conflicts conflicts(view);
  const auto unprotected = [&](const Reference& a, const Reference& b) {
    return !(a.access->locked && b.access->locked) && !depends_on_thread(view, a) &&
           !depends_on_thread(view, b);
  };
  for (const auto& entry : view.references) {
    const int region = entry.first;
    if (!view.is_written(region) || has_copies(view, region) ||
        view.declared(Assumption::Kind::Shared, region) != nullptr)
      continue;
    const bool excused = view.declared(Assumption::Kind::Independent, region) != nullptr;
    for (const Conflict& conflict : conflicts.within(region, unprotected)) {
      if (conflict.kind == Conflict::Kind::Certain && (conflict.proven || !excused))
        return {.certain = conflict.text + remedy(view, region)};
      if (conflict.kind != Conflict::Kind::Subscript || excused) continue;
      for (const Reference* reference : {conflict.first, conflict.second}) {
        if (reference->access->locked || !must_repeat(view, *reference)) continue;
        return {.certain = fmt::format("more iterations write {} than it has elements{}",
                                       view.describe(*reference), remedy(view, region))};
      }
      if (found.possible.empty()) found.possible = conflict.text + remedy(view, region);
    }
  }
  return found;
}

std::vector<Race> find_races(const Workload& workload) {
  std::vector<Race> races;
  bool forks = false;
  for (const ir::Function& function : workload.program.functions) {
    ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
      forks |= stmt.kind == ir::Stmt::Kind::Directive;
    });
  }
  if (!forks) return races;
  Analysis analysis(workload, Scope::Run, Effort::Glance);
  for (const ir::FoundLoop& found : ir::all_loops(workload.program)) {
    std::string race = analysis.race_in(found.stmt->loop.id).certain;
    if (!race.empty())
      races.push_back({found.stmt->position, found.stmt->loop.id, std::move(race)});
  }
  for (Race& race : races_between_constructs(analysis)) races.push_back(std::move(race));
  return races;
}

std::string warning_for(const ir::Program& program, const Race& race) {
  return fmt::format("{}: this OpenMP {} has a race: {}", to_string(program.locate(race.position)),
                     race.loop >= 0 ? "loop" : "region", race.text);
}

}  // namespace loopcast::dependence
