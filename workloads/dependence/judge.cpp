#include "workloads/dependence/judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/dependence/coverage.hpp"
#include "workloads/dependence/guard.hpp"
#include "workloads/dependence/loop_form.hpp"
#include "workloads/dependence/reductions.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {
namespace {

bool has(const std::vector<Conflict>& conflicts, ConflictKind kind) {
  return std::ranges::count(conflicts, kind, &Conflict::kind) > 0;
}

/// What is left of a region's conflicts if each iteration has a copy of it.
struct Copied {
  std::vector<Conflict> conflicts;
  bool reads_old_values = false;
  bool reads_own_values = false;
};

/// `judge` makes one for a single view, and calls `run` once. It takes the written regions in turn,
/// and gives each a private copy or a reduction if that removes its conflicts. Those that remain go
/// to `open_`; the first certain one makes the loop serial and ends the work, and the rest become
/// questions. Conflicts point into the view, so only their words reach the `Judgement`.
class Judge {
 public:
  Judge(View& view, const std::set<int>& copied, Judgement& result)
      : view_(view), copied_(copied), result_(result) {}

  void run() {
    scope_counter();
    // Scalars first: a recurrence explains the subscripts that it makes obscure.
    for (const bool scalars : {true, false}) {
      for (const auto& [region, references] : view_.references) {
        if (result_.verdict == Verdict::Serial) return;
        if (view_.is_written(region) && references.front().address.steps.empty() == scalars)
          study(region);
      }
    }
    if (result_.verdict == Verdict::Serial) return;
    keep(conflicts_.across_regions());
    obstruct(form_obstacle(view_, result_.scoping));
    if (view_.model.any_caller) find_guard();
    conclude();
  }

 private:
  const ir::Variable& variable(int id) const { return view_.program.variables[id]; }

  void serial(std::string cause) {
    if (result_.verdict == Verdict::Serial) return;
    result_.verdict = Verdict::Serial;
    result_.cause = std::move(cause);
  }

  void obstruct(std::string obstacle) {
    if (result_.obstacle.empty()) result_.obstacle = std::move(obstacle);
  }

  void scope_counter() {
    const int region = view_.model.counter_region(view_.loop);
    const int counter = view_.model.regions[region].variable;
    if (!view_.is_named_inside(region)) {
      return serial(fmt::format("a function that it calls reads its counter, the global {}",
                                variable(counter).name));
    }
    const Liveness after = liveness(view_, region);
    if (after == Liveness::Dead) return;
    result_.scoping.last_privates.push_back(counter);
    if (after == Liveness::Read && view_.may_start_negative(view_.instance.span())) {
      obstruct(fmt::format(
          "{} is read after the loop, and OpenMP does not set it if there is no iteration",
          variable(counter).name));
    }
  }

  void study(int region) {
    const Assumption* shared = view_.declared(AssumptionKind::Shared, region);
    std::vector<Conflict> found =
        conflicts_.within(region, [&](const Reference& a, const Reference& b) {
          if (shared == nullptr) return !commute(a, b);
          return !a.access->write || !b.access->write;
        });
    if (shared != nullptr) return keep(std::move(found));
    const bool forced = copied_.contains(view_.variable_of(region));
    const bool updated = common_update(view_, region) != ir::Operator::None;
    if ((!found.empty() || forced) && !updated && privatize(region, found)) return;
    if (forced && !updated)
      obstruct(fmt::format("{} must be private at one call and shared at another",
                           view_.name_of(region)));
    watch(region, found);
    keep(std::move(found));
    if (result_.verdict != Verdict::Serial) reduce(region, forced);
  }

  void reduce(int region, bool forced) {
    std::vector<Conflict> meetings = conflicts_.within(region, commute);
    const bool certain = has(meetings, ConflictKind::Certain);
    if (!certain) set_aside_declared(meetings);
    const bool scattered = !certain && has(meetings, ConflictKind::Subscript);
    // Updates that meet only for odd sizes, as C[i * ld + j] does, call for a question.
    if (!certain && !scattered && !forced) return keep(std::move(meetings));
    watch(region, meetings);
    const std::optional<ir::Reduction> clause = reduction_clause(view_, region);
    const Reference& sample =
        meetings.empty() ? view_.references.at(region).front() : *meetings.back().first;
    const std::string target = sample.access->expr != nullptr
                                   ? ir::to_text(view_.program, *sample.access->expr)
                                   : view_.name_of(region);
    if (!meetings.empty())
      result_.reductions.push_back(reduction_name(sample.access->reduction) + " into " + target);
    if (clause) return result_.scoping.reductions.push_back(*clause);
    if (scattered) {
      for (const Question& question : questions_about(view_, meetings)) {
        if (question.answer.starts_with("increasing")) result_.remedies.push_back(question);
      }
    }
    const std::vector<const Access*> updates = updates_of(view_, region);
    const auto contended = [&](const Access* update) { return is_contended(view_, *update); };
    if (!scattered && std::ranges::any_of(updates, contended)) {
      obstruct(fmt::format("no reduction clause can name just {}; collect it in a local variable",
                           target));
    } else {
      (watched_.contains(region) ? result_.scattered : result_.unnamed) =
          fmt::format("no reduction clause of a known, modest size covers {}", target);
      for (const Access* update : updates) result_.atomics.insert(update->expr);
    }
    std::erase_if(meetings,
                  [](const Conflict& each) { return each.kind != ConflictKind::Aliased; });
    keep(std::move(meetings));
  }

  Copied with_copies(int region) {
    const std::vector<Reference>& references = view_.references.at(region);
    const std::vector<const Reference*> distinct = distinct_references(references);
    Copied left;
    for (const Reference* read : distinct) {
      if (read->access->write) continue;
      const std::optional<Set> exposed = exposed_instances(view_, *read, references, view_.loop);
      left.reads_old_values |= exposed.has_value();
      left.reads_own_values |= !exposed || !(instances_of(view_, *read) - *exposed).empty();
      for (const Reference* write : distinct) {
        if (!exposed || !write->access->write) continue;
        if (auto conflict = conflicts_.between(*read, *write, exposed))
          left.conflicts.push_back(std::move(*conflict));
        if (!left.conflicts.empty() && left.conflicts.back().proven) return left;
      }
    }
    return left;
  }

  /// If not, `lastprivate` alone could copy out a value that no iteration has set.
  bool is_always_set(int region) const {
    const Poly running = view_.symbols.both(view_.instance.reached, view_.instance.bounds);
    const std::vector<Reference>& references = view_.references.at(region);
    return std::ranges::any_of(references, [&](const Reference& reference) {
      const Access& access = *reference.access;
      return access.write && access.certain && access.loop == view_.loop && access.guard == running;
    });
  }

  /// Returns whether it has dealt with the region. If not, `found` may hold a better explanation.
  bool privatize(int region, std::vector<Conflict>& found) {
    const Region& memory = view_.model.regions[region];
    if (view_.wanders(region) || memory.kind == Region::Kind::Loaded) return false;
    const Assumption* declared = view_.declared(AssumptionKind::Private, region);
    const std::string name = view_.name_of(region);
    Copied left = with_copies(region);
    if (declared != nullptr) {
      std::erase_if(left.conflicts,
                    [&](const Conflict& each) { return set_aside(each, declared); });
      if (left.conflicts.empty()) left = {.reads_own_values = true};
    }
    if (has(left.conflicts, ConflictKind::Certain)) {
      if (has(found, ConflictKind::Certain)) found = std::move(left.conflicts);
      return false;
    }
    // An array that is only written is a result, not scratch.
    const bool scalar = memory.variable >= 0 && !variable(memory.variable).type->is_array() &&
                        !variable(memory.variable).type->is_record();
    if (!(scalar || left.reads_own_values) ||
        (!left.conflicts.empty() && !has(found, ConflictKind::Certain)))
      return false;
    const auto refuse = [&](const std::string& why) {
      for (Conflict& conflict : found) conflict.text += "; " + why;
      return false;
    };
    if (memory.kind != Region::Kind::Variable || !view_.is_named_inside(region)) {
      return refuse(fmt::format(
          "{} is only scratch, but is reached through a pointer or from another function: "
          "make it a variable of the loop's own",
          name));
    }
    const ir::Variable& own = variable(memory.variable);
    if (!view_.context.survey.tracks(memory.variable) &&
        has_part(view_.program, *own.type, &ir::Type::is_pointer))
      return false;
    const bool live =
        declared == nullptr && (left.reads_old_values || liveness(view_, region) != Liveness::Dead);
    const bool keeps_last = live && last_iteration_writes_all(view_, region);
    if (live && !keeps_last &&
        (left.conflicts.empty() || liveness(view_, region) != Liveness::Dead)) {
      return refuse(fmt::format(
          "{} cannot be private, as it may be used later and the last iteration may not set it",
          name));
    }
    ir::Directive& scoping = result_.scoping;
    if (keeps_last) scoping.last_privates.push_back(memory.variable);
    if (left.reads_old_values || (keeps_last && !(scalar && is_always_set(region)))) {
      scoping.first_privates.push_back(memory.variable);
    } else if (!keeps_last) {
      scoping.privates.push_back(memory.variable);
    }
    if (own.function >= 0 && own.storage == ir::Variable::Storage::Static &&
        own.position.line >= view_.instance.stmt->position.line) {
      obstruct(
          fmt::format("the static {} is declared inside it, where no clause can name it", name));
    }
    for (Conflict& conflict : left.conflicts) {
      conflict.text =
          fmt::format("{} may be left from another iteration, and then {} cannot be private",
                      view_.describe(*conflict.first), name);
      conflict.spoils_copy = true;
    }
    keep(std::move(left.conflicts));
    return true;
  }

  /// Whether `declared` rules the conflict out. Either way, the outcome is noted.
  bool set_aside(const Conflict& conflict, const Assumption* declared) {
    if (conflict.proven) result_.refuted.emplace_back(declared, conflict.text);
    if (!conflict.proven) result_.relied_on.insert(declared);
    return !conflict.proven;
  }

  void set_aside_declared(std::vector<Conflict>& conflicts) {
    std::erase_if(conflicts, [&](const Conflict& conflict) {
      for (const Reference* reference : {conflict.first, conflict.second}) {
        const Assumption* declared =
            view_.declared(AssumptionKind::Independent, reference->region());
        if (declared == nullptr && conflict.kind != ConflictKind::Certain)
          declared = view_.declared(AssumptionKind::Shared, reference->region());
        if (declared != nullptr) return set_aside(conflict, declared);
      }
      return false;
    });
  }

  void keep(std::vector<Conflict> conflicts) {
    set_aside_declared(conflicts);
    for (Conflict& conflict : conflicts) {
      if (conflict.kind == ConflictKind::Certain) serial(conflict.text);
      open_.push_back(std::move(conflict));
    }
  }

  void watch(int region, const std::vector<Conflict>& conflicts) {
    if (has(conflicts, ConflictKind::Subscript) && !has(conflicts, ConflictKind::Certain) &&
        view_.variable_of(region) >= 0)
      watched_.insert(region);
  }

  void find_guard() {
    std::vector<Conflict> trusted = conflicts_.across_regions(false);
    std::erase_if(trusted, [&](const Conflict& each) {
      return view_.may_alias(each.first->region(), each.second->region());
    });
    set_aside_declared(trusted);
    result_.provisos = questions_about(view_, trusted);
    std::vector<Conflict> all = open_;
    all.insert(all.end(), trusted.begin(), trusted.end());
    result_.guard = guard_against(view_, all, copied_variables(result_.scoping));
  }

  void conclude() {
    result_.is_indirect = !watched_.empty();
    result_.testable = result_.is_indirect && result_.obstacle.empty() && result_.unnamed.empty() &&
                       std::ranges::all_of(open_, [&](const Conflict& conflict) {
                         return conflict.kind != ConflictKind::Aliased &&
                                watched_.contains(conflict.first->region());
                       });
    if (open_.empty()) {
      result_.verdict = result_.reductions.empty() ? Verdict::Parallel : Verdict::Reduction;
      return;
    }
    result_.verdict = Verdict::Unknown;
    result_.cause = open_.front().text;
    result_.questions = questions_about(view_, open_);
  }

  View& view_;
  const std::set<int>& copied_;
  Judgement& result_;
  Conflicts conflicts_{view_};
  std::vector<Conflict> open_;
  std::set<int> watched_;  ///< The regions whose conflicts a test at run time could rule out.
};

}  // namespace

Judgement judge(View& view, const std::set<int>& copied) {
  Judgement result;
  const std::vector<Hindrance>& hindrances = view.instance.hindrances;
  for (const Hindrance& hindrance : hindrances) {
    if (hindrance.certain) return {.verdict = Verdict::Serial, .cause = hindrance.reason};
  }
  Judge(view, copied, result).run();
  const bool vouched = std::ranges::any_of(view.assumptions, [](const Assumption* each) {
    return each->kind == AssumptionKind::Independent && each->names.empty();
  });
  if (result.verdict != Verdict::Serial && !hindrances.empty() && !vouched) {
    result.verdict = Verdict::Unknown;
    result.cause = hindrances.front().reason;
    result.questions = {ask_independence(view, "")};
    result.guard.reset();
  }
  result.testable &= hindrances.empty() && result.verdict != Verdict::Serial;
  return result;
}

}  // namespace loopcast::dependence
