// Races between a task and what its creator, or another task, does before the task is known to have
// ended. Different threads that create tasks are left to the races of their region.
#include <fmt/format.h>

#include <algorithm>

#include "workloads/dependence/races.hpp"
#include "workloads/dependence/view.hpp"

namespace loopcast::dependence {
namespace {

using Dependence = ir::TaskDependence::Kind;

/// Constructs are numbers of the model's. The region stands for its threads' implicit tasks.
class Tasks {
 public:
  Tasks(Context& context, int region) : context_(context), region_(region) {
    for (int id = region + 1; id < std::ssize(all_); ++id) {
      if (region_of(all_[id].parent) == region) own_.push_back(id);
    }
  }

  std::vector<Race> races() {
    std::vector<Race> found;
    if (std::ranges::none_of(own_, [&](int id) { return all_[id].deferred; }) ||
        !check_dependences())
      return found;
    std::map<int, std::vector<int>> by_region;
    const int end = region_ < 0 ? static_cast<int>(model_.accesses.size()) : all_[region_].end;
    for (int number = region_ < 0 ? 0 : all_[region_].begin; number < end; ++number) {
      const Access& access = model_.accesses[number];
      const Region& memory = model_.regions[access.address.region];
      if (!access.summary && region_of(access.construct) == region_ &&
          memory.kind < Region::Kind::Loaded &&
          (memory.variable < 0 ||
           !context_.survey.program.variables[memory.variable].thread_private))
        by_region[access.address.region].push_back(number);
    }
    for (const auto& entry : by_region) {
      if (auto race = first_race(entry.second)) found.push_back(std::move(*race));
    }
    return found;
  }

 private:
  DirectiveKind kind(int id) const { return all_[id].directive().kind; }

  int innermost(int id, DirectiveKind wanted) const {
    while (id >= 0 && kind(id) != wanted && kind(id) != DirectiveKind::Parallel)
      id = all_[id].parent;
    return id;
  }
  int region_of(int id) const { return innermost(id, DirectiveKind::Parallel); }
  int task_of(int id) const { return innermost(id, DirectiveKind::Task); }
  int creator_of(int id) const { return task_of(all_[id].parent); }

  /// Dependences on array elements order tasks across iterations in ways that are not followed.
  bool check_dependences() {
    bool are_plain = true;
    for (const int id : own_) {
      for (const Address& place : all_[id].places) {
        if (byte_offset(place).constant() && place.row.empty()) continue;
        all_[id].obscurity = "its dependences hang on subscripts";
        are_plain = false;
      }
    }
    return are_plain;
  }

  /// With `exclusion`, whether they merely keep each other out.
  bool depends(int later, int earlier, bool exclusion = false) const {
    for (std::size_t a = 0; a < all_[earlier].places.size(); ++a) {
      for (std::size_t b = 0; b < all_[later].places.size(); ++b) {
        const Address& x = all_[earlier].places[a];
        const Address& y = all_[later].places[b];
        const Dependence first = all_[earlier].directive().dependences[a].kind;
        const Dependence second = all_[later].directive().dependences[b].kind;
        if (x.region == y.region && byte_offset(x) == byte_offset(y) &&
            (exclusion ? first == second && first == Dependence::Exclusive
                       : first != second || first == Dependence::Out))
          return true;
      }
    }
    return false;
  }

  /// What the creator of `task` meets after it: up to the access `end`; or in the instance `round`,
  /// to the end of the iteration, and then in the next one up to `end`.
  std::vector<int> followers(int task, int end, int round) const {
    std::vector<int> found;
    const auto add = [&](int first, int begin, int last) {
      for (const int id : own_) {
        if (id >= first && creator_of(id) == creator_of(task) && all_[id].begin >= begin &&
            all_[id].begin <= last &&
            (round < 0 || model_.common_loop(round, all_[id].loop) == round))
          found.push_back(id);
      }
    };
    add(task + 1, all_[task].end, round < 0 ? end : model_.loops[round].end);
    if (round >= 0) add(0, model_.loops[round].begin, end);
    return found;
  }

  /// Whether the task has ended when its creator gets to the access `end`, or else when its sibling
  /// `next` starts, which holds that access.
  bool has_ended(int task, int end, int next, int round) const {
    if (!all_[task].deferred) return true;
    std::vector<int> chain{task};
    for (const int id : followers(task, end, round)) {
      const bool follows =
          std::ranges::any_of(chain, [&](int earlier) { return depends(id, earlier); });
      const bool waits = kind(id) == DirectiveKind::Taskwait ||
                         (kind(id) == DirectiveKind::Task && !all_[id].deferred);
      if ((follows && (waits || id == next)) ||
          (kind(id) == DirectiveKind::Taskwait && all_[id].places.empty()))
        return true;
      if (follows) chain.push_back(id);
    }
    return false;
  }

  /// Whether a barrier or the end of a task group lies between the two accesses.
  bool are_fenced(int a, int b, int round) const {
    const auto lies_between = [&](const Construct& fence) {
      if (round < 0) return fence.end > a && fence.end <= b;
      return model_.common_loop(round, fence.loop) == round && (fence.end > a || fence.end <= b);
    };
    return std::ranges::any_of(own_, [&](int id) {
      const Construct& fence = all_[id];
      const bool groups = kind(id) == DirectiveKind::Taskgroup || fence.directive().makes_tasks ||
                          (kind(id) == DirectiveKind::Task && fence.directive().shares_by_default &&
                           !fence.deferred);
      const bool is_barrier =
          !fence.directive().nowait &&
          (kind(id) == DirectiveKind::Barrier || kind(id) == DirectiveKind::Single ||
           kind(id) == DirectiveKind::For || kind(id) == DirectiveKind::Sections);
      return (groups ? fence.begin <= a && a < fence.end : is_barrier) && lies_between(fence);
    });
  }

  std::vector<int> tasks_around(int access) const {
    std::vector<int> path;
    for (int id = task_of(model_.accesses[access].construct); id != region_; id = creator_of(id))
      path.insert(path.begin(), id);
    return path;
  }

  /// The task of `a` that may still run when `b` is made; or -1. With `round`, `b` is made in a
  /// later iteration of that loop instance.
  int running_task(int a, int b, int round) const {
    const std::vector<int> first = tasks_around(a);
    const std::vector<int> second = tasks_around(b);
    std::size_t depth = 0;
    while (depth < std::min(first.size(), second.size()) && first[depth] == second[depth] &&
           (round < 0 || all_[first[depth]].first_loop <= round))
      ++depth;
    if (depth == first.size() || are_fenced(a, b, round)) return -1;
    for (std::size_t inner = first.size() - 1; inner > depth; --inner) {
      if (!has_ended(first[inner], all_[first[inner - 1]].end, -1, -1)) return first[inner];
    }
    const int next = depth < second.size() ? second[depth] : -1;
    const bool is_over =
        has_ended(first[depth], b, next, round) || (next >= 0 && depends(next, first[depth], true));
    return is_over ? -1 : first[depth];
  }

  bool collide(int a, int b, int round) {
    const Reference first = reference_to(model_, a);
    if (round >= 0 && model_.regions[first.region()].home >= round) return false;
    Substitution later = other_iteration(symbols_, round < 0 ? std::ssize(model_.loops) : round);
    const Reference second = reference_to(model_, b).with(later);
    const Poly place = same_place(symbols_, first, second, Bound::Must);
    if (symbols_.is_opaque(place)) return false;
    Poly both_run = symbols_.both(first.guard, second.guard);
    if (round >= 0 && model_.loops[round].counter >= 0) {
      const Poly counter = Poly::of_symbol(model_.loops[round].counter);
      both_run = symbols_.both(
          both_run, symbols_.at_least((later(counter) - counter) * model_.loops[round].sign(), 1));
    }
    return context_.solver.possible(symbols_.both(both_run, place));
  }

  std::optional<Race> first_race(const std::vector<int>& accesses) {
    const int outermost = region_ < 0 ? 0 : all_[region_].first_loop;
    for (const int a : accesses) {
      const Access& x = model_.accesses[a];
      if (task_of(x.construct) == region_) continue;
      for (const int b : accesses) {
        const Access& y = model_.accesses[b];
        if ((!x.write && !y.write) || (x.locks & y.locks) != 0) continue;
        std::vector<int> rounds(a < b ? 1 : 0, -1);
        for (int loop = model_.common_loop(x.loop, y.loop); loop >= outermost;
             loop = model_.loops[loop].parent)
          rounds.push_back(loop);
        for (const int round : rounds) {
          if (const int task = running_task(a, b, round); task >= 0 && collide(a, b, round))
            return report(task, x, y, round >= 0);
        }
      }
    }
    return std::nullopt;
  }

  Race report(int task, const Access& a, const Access& b, bool later_round) const {
    const auto deed = [&](const Access& each) { return describe_deed(context_, each, each.write); };
    return {.position = all_[task].stmt->position,
            .text = fmt::format(
                "it {} while {}{} {}; order them with depend, taskwait or taskgroup", deed(a),
                task_of(b.construct) == region_ ? "its creator" : "another task",
                later_round ? ", in a later iteration," : "", deed(b)),
            .of_task = true};
  }

  Context& context_;
  Model& model_ = *context_.model;
  Symbols& symbols_ = model_.symbols;
  std::vector<Construct>& all_ = model_.constructs;
  int region_;
  std::vector<int> own_;  ///< The constructs in the region, and not in one nested in it.
};

}  // namespace

std::vector<Race> races_between_tasks(Context& context, int region) {
  return Tasks(context, region).races();
}

}  // namespace loopcast::dependence
