#include "workloads/dependence/neighbours.hpp"

#include <algorithm>

#include "workloads/dependence/coverage.hpp"
#include "workloads/dependence/reordering.hpp"
#include "workloads/ir/directives.hpp"

namespace loopcast::dependence {
namespace {

bool is_listed(const std::vector<int>& ids, int id) {
  return std::find(ids.begin(), ids.end(), id) != ids.end();
}

/// The references that a loop makes to a region that it shares. A clause that copies to or from
/// the region makes `whole` true.
std::vector<const Reference*> shared_references(View& view, int region, const LoopInstance& loop,
                                                const LoopReport& report, bool& whole) {
  const int own = view.model.regions[region].variable;
  const ir::Directive& scoping = report.scoping;
  const bool copied = is_listed(scoping.first_privates, own) ||
                      is_listed(scoping.last_privates, own) ||
                      reduces(scoping, view.variable_of(region));
  std::vector<const Reference*> found;
  if (!copied && (is_listed(scoping.privates, own) || own == loop.stmt->loop.counted->counter))
    return found;
  for (const Reference& reference : view.references.at(region)) {
    if (reference.number >= loop.header && reference.number < loop.end) found.push_back(&reference);
  }
  whole |= copied;
  return found;
}

bool touch_the_same(View& view, const LoopReport& first, const LoopInstance& next,
                    const LoopReport& second) {
  for (const auto& early : view.references) {
    for (const auto& late : view.references) {
      const int a = early.first;
      const int b = late.first;
      if ((!view.is_written(a) && !view.is_written(b)) ||
          (a != b && !view.may_alias(a, b, !view.model.any_caller)))
        continue;
      bool whole = a != b || is_incomparable(view, a);
      const auto before = shared_references(view, a, view.instance, first, whole);
      const auto after = shared_references(view, b, next, second, whole);
      for (const Reference* x : before) {
        for (const Reference* y : after) {
          if ((!x->access->write && !y->access->write) ||
              (a != b && !view.types_meet(*x->access, *y->access)))
            continue;
          if (whole) return true;
          const Poly place = same_place(view.symbols, *x, *y, Bound::May);
          if (view.possible(view.symbols.both(place, view.symbols.both(x->guard, y->guard))))
            return true;
        }
      }
    }
  }
  return false;
}

/// Whether an iteration of `next` needs a later one of the view's own loop to have run.
bool looks_ahead(View& view, const LoopInstance& next, const std::set<int>& scratch) {
  Symbols& symbols = view.symbols;
  const LoopInstance& first = view.instance;
  const Poly later = symbols.at_least(
      (Poly::of_symbol(first.counter) - Poly::of_symbol(next.counter)) * (first.rising ? 1 : -1),
      1);
  for (const auto& [a, early] : view.references) {
    for (const auto& [b, late] : view.references) {
      const Region& region = view.model.regions[a];
      if ((!view.is_written(a) && !view.is_written(b)) || (a != b && !view.may_alias(a, b)) ||
          (a == b && region.kind == Region::Kind::Variable && scratch.contains(region.variable)))
        continue;
      for (const Reference& x : early) {
        for (const Reference& y : late) {
          if (x.number >= first.end || y.number < next.header ||
              (!x.access->write && !y.access->write))
            continue;
          if (a != b || is_incomparable(view, a) ||
              view.possible(symbols.both(symbols.both(same_place(symbols, x, y, Bound::May), later),
                                         symbols.both(x.guard, y.guard))))
            return true;
        }
      }
    }
  }
  return false;
}

/// Calls `test` with a view from each site of the loop `first` to the end of its neighbour
/// `second`.
bool holds_for_neighbours(Analysis& analysis, int first, int second,
                          const std::function<bool(View&, const LoopInstance& next)>& test) {
  return std::ranges::all_of(analysis.sites(first), [&](const Site& site) {
    const Model& model = *site.context->model;
    const int next = next_instance(model, site.loop, model.loops[site.loop].parent, second);
    bool holds = false;
    if (next >= 0) {
      analysis.examine(
          site, [&](View& view) { holds = test(view, model.loops[next]); }, model.loops[next].end);
    }
    return holds;
  });
}

}  // namespace

bool may_overlap_in_time(Analysis& analysis, const LoopReport& first, const LoopReport& second) {
  return holds_for_neighbours(analysis, first.loop, second.loop,
                              [&](View& view, const LoopInstance& next) {
                                return !touch_the_same(view, first, next, second);
                              });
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
          is_listed(second.scoping.privates, variable))
        scratch.insert(variable);
    }
    return !looks_ahead(view, next, scratch);
  };
  return !analysis.sites(first.loop).empty() &&
         holds_for_neighbours(analysis, first.loop, second.loop, suits);
}

}  // namespace loopcast::dependence
