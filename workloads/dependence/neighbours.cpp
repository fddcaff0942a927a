#include "workloads/dependence/neighbours.hpp"

#include <algorithm>

#include "workloads/dependence/reordering.hpp"
#include "workloads/ir/directives.hpp"

namespace loopcast::dependence {
namespace {

/// How one of two neighbouring loops uses a region.
enum class Sharing {
  Private,  ///< It works on a copy, and leaves the region alone.
  Scratch,  ///< Each iteration sets it, by its own name, before it reads it.
  ByElement,
  Whole,  ///< A clause copies to or from all of it.
};
using SharingOf = std::function<Sharing(int region, bool of_second)>;

/// Whether the view's loop and `next` may touch one place where `order` holds, one of them writing.
bool may_conflict(View& view, const LoopInstance& next, const SharingOf& sharing_of,
                  const Poly& order, bool trusts_extents) {
  for (const auto& [a, early] : view.references) {
    for (const auto& [b, late] : view.references) {
      if ((!view.is_written(a) && !view.is_written(b)) ||
          (a != b && !view.may_alias(a, b, trusts_extents)))
        continue;
      const auto [least, most] = std::minmax({sharing_of(a, false), sharing_of(b, true)});
      if (least == Sharing::Private || (a == b && most == Sharing::Scratch)) continue;
      const bool anywhere = most == Sharing::Whole || a != b || is_incomparable(view, a);
      for (const Reference& x : early) {
        for (const Reference& y : late) {
          if (x.number >= view.instance.end || y.number < next.header ||
              (!x.access->write && !y.access->write) ||
              (a != b && !view.types_meet(*x.access, *y.access)))
            continue;
          if (anywhere || view.may_meet(x, y, order)) return true;
        }
      }
    }
  }
  return false;
}

/// Calls `test` with a view from each instance of the loop `first` to the end of its neighbour
/// `second`.
bool holds_for_neighbours(Analysis& analysis, int first, int second,
                          const std::function<bool(View&, const LoopInstance& next)>& test) {
  return std::ranges::all_of(analysis.instances(first), [&](const Instance& place) {
    const Model& model = *place.context->model;
    const int next = next_instance(model, place.loop, model.loops[place.loop].parent, second);
    bool holds = false;
    if (next >= 0) {
      analysis.examine(
          place, [&](View& view) { holds = test(view, model.loops[next]); }, model.loops[next].end);
    }
    return holds;
  });
}

}  // namespace

bool may_overlap_in_time(Analysis& analysis, const LoopReport& first, const LoopReport& second) {
  const auto are_apart = [&](View& view, const LoopInstance& next) {
    const auto sharing_of = [&](int region, bool of_second) {
      const ir::Directive& clauses = (of_second ? second : first).scoping;
      const int own = view.model.regions[region].variable;
      if (std::ranges::count(clauses.privates, own) > 0) return Sharing::Private;
      if (privatizes(clauses, own) || reduces(clauses, view.variable_of(region)))
        return Sharing::Whole;
      return own == (of_second ? next : view.instance).stmt->loop.counted->counter
                 ? Sharing::Private
                 : Sharing::ByElement;
    };
    return !may_conflict(view, next, sharing_of, 1, !view.model.any_caller);
  };
  return holds_for_neighbours(analysis, first.loop, second.loop, are_apart);
}

bool may_fuse(Analysis& analysis, const LoopReport& first, const LoopReport& second) {
  const auto suits = [&](View& view, const LoopInstance& next) {
    const LoopInstance& own = view.instance;
    if (!own.hindrances.empty() || !next.hindrances.empty()) return false;
    for (const auto bound : {&LoopInstance::first, &LoopInstance::last, &LoopInstance::step}) {
      const Poly value = view.resolved(own.*bound);
      if (view.is_obscure(value) || value != view.resolved(next.*bound)) return false;
    }
    // Each loop sets these before it reads them.
    std::set<int> scratch{own.stmt->loop.counted->counter, next.stmt->loop.counted->counter};
    for (const int variable : first.scoping.privates) {
      if (std::max(first.verdict, second.verdict) != Verdict::Serial &&
          std::ranges::count(second.scoping.privates, variable) > 0)
        scratch.insert(variable);
    }
    const auto sharing_of = [&](int region, bool) {
      return scratch.contains(view.model.regions[region].variable) ? Sharing::Scratch
                                                                   : Sharing::ByElement;
    };
    const Poly lead = (Poly::of_symbol(own.counter) - Poly::of_symbol(next.counter)) * own.sign();
    return !may_conflict(view, next, sharing_of, view.symbols.at_least(lead, 1), true);
  };
  return !analysis.instances(first.loop).empty() &&
         holds_for_neighbours(analysis, first.loop, second.loop, suits);
}

}  // namespace loopcast::dependence
