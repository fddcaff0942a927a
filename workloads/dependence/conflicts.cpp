#include "workloads/dependence/conflicts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

namespace loopcast::dependence {
namespace {

const char* deed(const Reference& reference) {
  return reference.access->write ? "writes" : "reads";
}

}  // namespace

bool commute(const Reference& a, const Reference& b) {
  return a.access->reduction != ir::Operator::None && a.access->reduction == b.access->reduction &&
         a.access->bytes == b.access->bytes;
}

Conflicts::Conflicts(View& view) : view_(view) {
  assert(view.instance.counter >= 0);
  if (symbols_.home(step_) >= view.loop) step_ = 1;
}

// The usual case, a[i] against a[i], needs no solver.
bool Conflicts::plainly_apart(const Reference& a, const Reference& b) const {
  const Poly place = same_place(symbols_, a, b, Bound::May);
  if (place == 0) return true;
  const Poly same_iteration = symbols_.equal(counter_, twin_);
  for (Poly rest = place; rest.symbol() >= 0; rest = symbols_[rest.symbol()].operands[0]) {
    if (rest == same_iteration) return true;
    if (symbols_[rest.symbol()].kind != Symbol::Kind::And) break;
    if (symbols_[rest.symbol()].operands[1] == same_iteration) return true;
  }
  return false;
}

std::vector<Conflict> Conflicts::within(int region, const Filter& wanted) {
  const std::vector<const Reference*> references = distinct_references(view_.references.at(region));
  std::vector<Conflict> found;
  for (auto a = references.begin(); a != references.end(); ++a) {
    for (auto b = a; b != references.end(); ++b) {
      if ((!(*a)->access->write && !(*b)->access->write) || !wanted(**a, **b)) continue;
      std::optional<Conflict> conflict = between(**a, **b);
      if (!conflict) continue;
      found.push_back(std::move(*conflict));
      if (found.back().proven) return found;
    }
  }
  return found;
}

Set Conflicts::follows_within(std::int64_t iterations) {
  const Poly lead = (counter_ - twin_) * view_.instance.sign();
  const Poly near =
      iterations > 0 && step_.constant() ? symbols_.at_least(step_ * iterations, lead) : 1;
  return view_.context.solver.where(symbols_.both(symbols_.at_least(lead, 1), near));
}

// Why they may meet through the pointers that lead to the region; empty if they cannot.
std::string Conflicts::doubt_about_rows(const Reference& a, const Reference& b,
                                        const Poly& ordered) {
  const int region = a.region();
  if (view_.wanders(region))
    return view_.describe(a) + " goes through a pointer that changes in the loop";
  Aliasing& aliasing = view_.context.aliasing;
  if (view_.model.regions[region].kind != Region::Kind::Loaded ||
      aliasing.has_separate_rows(region))
    return "";
  const auto [early, late] = std::minmax(a.address.named_at, b.address.named_at);
  if (aliasing.is_set_between(region, early, late))
    return "the pointer " + view_.name_of(region) + " may have moved between two of its uses";
  if (view_.declared(AssumptionKind::Distinct, region) != nullptr) return "";
  const Poly rows_differ = 1 - same_row(symbols_, a.address, b.with(other_).address);
  if (!view_.possible(symbols_.both(ordered, rows_differ))) return "";
  return view_.describe(a) + " goes through a table of pointers";
}

// An inner counter whose bounds are obscure is as obscure as they are.
std::set<int> Conflicts::obscure_leaves(const Poly& place) {
  std::set<int> found;
  for (const int leaf : symbols_.leaves(place)) {
    const Symbol& symbol = symbols_[leaf];
    if (view_.is_obscure(symbol)) found.insert(leaf);
    if (symbol.kind != Symbol::Kind::Counter || symbol.home <= view_.loop) continue;
    const LoopInstance& inner = view_.model.loops[symbol.home];
    // Counters that start alike meet in the first iteration, wherever they end.
    const Poly start = view_.resolved(inner.first);
    if (view_.is_obscure(start)) found.merge(obscure_leaves(symbol.twin ? other_(start) : start));
  }
  return found;
}

// Both are a[index[j]], whatever the iteration.
bool Conflicts::ignores_the_counter(const Reference& a, const Reference& b) {
  if (same_place(symbols_, a, b, Bound::Must) != 1) return false;
  const auto moves = [&](const Symbol& leaf) {
    if (leaf.home < view_.loop || leaf.kind == Symbol::Kind::Function) return false;
    return leaf.kind != Symbol::Kind::Counter || leaf.home == view_.loop ||
           symbols_.home(view_.resolved(view_.model.loops[leaf.home].first)) >= view_.loop;
  };
  const auto follows = [&](const Poly& value) { return symbols_.any_leaf(value, moves, true); };
  return std::ranges::none_of(a.address.row, follows) &&
         std::ranges::none_of(a.address.steps, follows, &Step::index);
}

// Where they meet whatever the obscure values in their subscripts are.
Set Conflicts::certain_instances(const Reference& a, const Reference& b, const Poly& both_run) {
  Poly run = both_run;
  if (!step_.constant()) {
    run = symbols_.both(run, symbols_.either(symbols_.equal(twin_, counter_ + step_),
                                             symbols_.equal(counter_, twin_ + step_)));
  }
  if (ignores_the_counter(a, b)) return view_.where(run);
  const Poly place = same_place(symbols_, a, b.with(other_), Bound::Must);
  const std::set<int> obscure = obscure_leaves(place);
  Set meeting = view_.where(symbols_.both(run, place));
  if (obscure.empty()) return meeting;
  if (!std::ranges::includes(symbols_.leaves(place), obscure)) return view_.where(0);
  const auto is_obscure = [&](int leaf) { return obscure.contains(leaf); };
  return meeting - view_.where(symbols_.both(run, 1 - place)).without(is_obscure);
}

// A loop that is parallel only while it is short is serial to any user.
Set Conflicts::long_loops(const Reference& a, const Reference& b) {
  std::set<int> loops;
  for (const int innermost : {a.access->loop, b.access->loop}) {
    for (int id = innermost; id >= view_.loop; id = view_.model.loops[id].parent) loops.insert(id);
  }
  Poly condition = view_.resolved(view_.instance.reached);
  for (const int id : loops) {
    const LoopInstance& loop = view_.model.loops[id];
    if (loop.counter < 0) continue;
    const Poly span = view_.resolved(loop.span());
    const Poly step = view_.resolved(loop.step) * loop.sign();
    const Poly running =
        symbols_.all({condition, view_.resolved(loop.bounds), symbols_.at_least(step, 1)});
    for (const int iterations : {1 << 20, 64, 4, 1, 0}) {
      const Poly trial = symbols_.both(running, symbols_.at_least(span, step * iterations));
      if (!view_.possible(trial)) continue;
      condition = trial;
      break;
    }
  }
  return fixed_values(view_.where(condition));
}

Set Conflicts::fixed_values(const Set& instances) const {
  return instances.without(
      [&](int leaf) { return symbols_[leaf].home >= view_.loop || !symbols_[leaf].is_opaque(); });
}

std::optional<Conflict> Conflicts::between(const Reference& a, const Reference& b,
                                           const std::optional<Set>& only) {
  assert(a.region() == b.region());
  const Reference later = b.with(other_);
  const bool apart = plainly_apart(a, later);
  if (apart && view_.model.regions[a.region()].kind < Region::Kind::Loaded) return std::nullopt;
  const Poly ordered = symbols_.both(symbols_.at_least(step_, 1),
                                     symbols_.either(symbols_.at_least(twin_, counter_ + step_),
                                                     symbols_.at_least(counter_, twin_ + step_)));
  const Poly both_run = symbols_.all({a.guard, later.guard, ordered});
  std::optional<Conflict> aliased;
  if (const std::string doubt = doubt_about_rows(a, b, ordered); !doubt.empty())
    aliased = Conflict{.kind = ConflictKind::Aliased, .first = &a, .second = &b, .text = doubt};
  if (apart || view_.wanders(a.region())) return aliased;
  const auto limited = [&](const Set& instances) { return only ? instances & *only : instances; };
  const Poly place = same_place(symbols_, a, later, Bound::May);
  // The guards are the costly part, and often not needed.
  if (!view_.possible(symbols_.both(ordered, place))) return aliased;
  const Set possible = limited(view_.where(symbols_.both(both_run, place)));
  if (possible.empty()) return aliased;

  Conflict conflict{.first = &a, .second = &b, .long_loops = long_loops(a, b)};
  const Set certain = limited(certain_instances(a, b, both_run));
  if (!certain.empty() && (*conflict.long_loops - fixed_values(certain)).empty()) {
    conflict.kind = ConflictKind::Certain;
    conflict.proven = !view_.is_obscure(both_run);
    conflict.text = witness(a, b, certain);
    return conflict;
  }
  if (aliased) return aliased;
  conflict.text = view_.describe(a);
  if (view_.describe(b) != conflict.text) conflict.text += " and " + view_.describe(b);
  conflict.text += " may be one element in two iterations";
  const std::set<int> obscure = obscure_leaves(place);
  conflict.when = fixed_values(possible);
  if (obscure.empty()) {
    const auto is_open = [](const Symbol& leaf) { return leaf.is_opaque() && !leaf.is_input; };
    conflict.by_input =
        !symbols_.any_leaf(symbols_.both(both_run, place), is_open) && !certain.empty();
    if (conflict.by_input) conflict.example = witness(a, b, certain);
    return conflict;
  }
  conflict.kind = ConflictKind::Subscript;
  for (const int leaf : obscure) {
    for (const int part : symbols_.leaves(Poly::of_symbol(leaf), true)) {
      const Symbol& symbol = symbols_[part];
      const int region = symbol.kind == Symbol::Kind::Load
                             ? view_.model.accesses[symbol.number].address.region
                             : view_.region_read_by(symbol);
      if (region >= 0 && symbol.home >= view_.loop) conflict.index_regions.insert(region);
    }
  }
  return conflict;
}

std::string Conflicts::witness(const Reference& a, const Reference& b, const Set& instances) {
  const int sign = view_.instance.sign();
  // A value that is written and then read is the easiest to see.
  const int lead = a.access->write ? sign : -sign;
  const Set flowing =
      instances & view_.context.solver.where(symbols_.at_least(twin_ * lead, counter_ * lead));
  std::map<int, std::int64_t> values =
      (flowing.empty() ? instances : flowing).sample({counter_.symbol(), twin_.symbol()});
  std::pair first{&a, values[counter_.symbol()]};
  std::pair second{&b, values[twin_.symbol()]};
  if (first.second * sign > second.second * sign) std::swap(first, second);
  const std::string& name = symbols_[counter_.symbol()].name;
  const std::string before = view_.describe(*first.first);
  const std::string after = view_.describe(*second.first);
  const std::string again =
      before == after ? " it" : (a.address.steps.empty() ? " " : " that element as ") + after;
  return fmt::format("{} = {} {} {}, and {} = {} {}{}", name, first.second, deed(*first.first),
                     before, name, second.second, deed(*second.first), again);
}

std::vector<Conflict> Conflicts::across_regions(bool trusts_extents) {
  std::vector<Conflict> found;
  for (const auto& [written, writes] : view_.references) {
    if (!view_.is_written(written)) continue;
    for (const auto& [other, references] : view_.references) {
      if (other == written || (other < written && view_.is_written(other)) ||
          !view_.may_alias(written, other, trusts_extents))
        continue;
      for (const Reference* a : distinct_references(writes)) {
        const auto b = std::ranges::find_if(references, [&](const Reference& each) {
          return (a->access->write || each.access->write) &&
                 view_.types_meet(*a->access, *each.access);
        });
        if (b == references.end()) continue;
        found.push_back({.kind = ConflictKind::Aliased,
                         .first = a,
                         .second = &*b,
                         .text = fmt::format("{} and {} may be the same memory", view_.describe(*a),
                                             view_.describe(*b))});
        break;
      }
    }
  }
  return found;
}

}  // namespace loopcast::dependence
