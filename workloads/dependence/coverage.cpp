#include "workloads/dependence/coverage.hpp"

#include <algorithm>
#include <limits>

namespace loopcast::dependence {
namespace {

/// As a loop instance, it holds only the elements of one wide access.
constexpr int no_loop = std::numeric_limits<int>::max();

bool can_cover(const Reference& write, const Reference& read) {
  return write.access->write && write.access->certain &&
         (write.address.steps.empty() || write.access->bytes == read.access->bytes);
}

/// `rest` less the instances of `read` whose place `write` is known to set, in some iteration of
/// `level` and the loops inside it for which `order` holds.
Set uncovered(View& view, const Set& rest, const Reference& read, const Reference& write, int level,
              const Poly& order) {
  for (int id = write.access->loop; id >= level; id = view.model.loops[id].parent) {
    if (!view.model.loops[id].exact) return rest;
  }
  Symbols& symbols = view.symbols;
  Substitution other = other_iteration(symbols, level);
  const Reference earlier = write.with(other);
  const Poly place =
      write.address.steps.empty() ? 1 : same_place(symbols, read, earlier, Bound::Must);
  const Poly condition = symbols.all({earlier.guard, order, place});
  const auto is_obscure = [](const Symbol& leaf) { return leaf.twin && leaf.is_opaque(); };
  if (condition == 0 || symbols.any_leaf(condition, is_obscure)) return rest;
  const auto is_twin = [&](int leaf) { return symbols[leaf].twin; };
  return rest - view.context.solver.where(condition).without(is_twin);
}

/// The outermost loop around `write` that is not around `read` too.
int outermost_apart(const Model& model, const Reference& write, const Reference& read) {
  const int common = model.common_loop(write.access->loop, read.access->loop);
  int outermost = no_loop;
  for (int id = write.access->loop; id > common; id = model.loops[id].parent) outermost = id;
  return outermost;
}

bool plainly_covers(View& view, const Reference& write, const Reference& read) {
  const int loop = write.access->loop;
  return can_cover(write, read) && write.number < read.number &&
         view.model.common_loop(loop, read.access->loop) == loop &&
         view.symbols.plainly_implies(read.guard, write.guard) &&
         (write.address.steps.empty() || same_place(view.symbols, read, write, Bound::Must) == 1);
}

bool may_be_reached(View& view, int region, const Access& read) {
  const int other = read.address.region;
  return other == region ||
         (!view.model.regions[other].is_identified() &&
          view.context.survey.may_be_pointed_to(view.model.regions[region].variable) &&
          view.context.aliasing.may_overlap(region, other, -1));
}

}  // namespace

Set instances_of(View& view, const Reference& read) {
  return view.where(view.symbols.both(read.guard, within_extents(view.symbols, read.address, 0)));
}

std::optional<Set> exposed_instances(View& view, const Reference& read,
                                     std::span<const Reference> writes, int scope) {
  // The last write is the likeliest to cover it.
  const auto feeds = [&](const Reference& write) { return plainly_covers(view, write, read); };
  if (std::any_of(writes.rbegin(), writes.rend(), feeds)) return std::nullopt;
  Set exposed = instances_of(view, read);
  for (const Reference& write : writes) {
    if (!can_cover(write, read)) continue;
    if (write.number > read.number || exposed.empty()) break;
    exposed = uncovered(view, exposed, read, write, outermost_apart(view.model, write, read), 1);
  }
  for (const Reference& write : writes) {
    if (!can_cover(write, read)) continue;
    int level = view.model.common_loop(write.access->loop, read.access->loop);
    for (; level > scope && !exposed.empty(); level = view.model.loops[level].parent) {
      const LoopInstance& loop = view.model.loops[level];
      if (loop.counter < 0) break;
      const Poly lead = Poly::of_symbol(loop.counter) - view.symbols.twin(loop.counter);
      exposed = uncovered(view, exposed, read, write, level,
                          view.symbols.at_least(lead * loop.sign(), 1));
    }
  }
  return exposed.empty() ? std::nullopt : std::optional(exposed);
}

// A read is harmless if writes that follow the loop feed it: those after the loop, or for a read
// before it, those of the next iteration of the loop around both.
Liveness liveness(View& view, int region) {
  const Model& model = view.model;
  const LoopInstance& loop = view.instance;
  std::vector<Reference> writes;
  for (int number = 0; number < std::ssize(model.accesses); ++number) {
    const Access& access = model.accesses[number];
    if (number == loop.begin) writes.clear();
    if (number >= loop.begin && number < loop.end) continue;
    if (access.write) {
      if (access.address.region == region) writes.push_back(view.reference(number));
      continue;
    }
    if (!may_be_reached(view, region, access)) continue;
    const int common = model.common_loop(loop.parent, access.loop);
    const bool before = number < loop.begin;
    if (before && common <= model.regions[region].home) continue;
    if (access.address.region != region) return Liveness::Read;
    const std::span<const Reference> fresh(
        std::ranges::lower_bound(writes, before ? model.loops[common].begin : 0, {},
                                 &Reference::number),
        writes.end());
    if (exposed_instances(view, view.reference(number), fresh, common)) return Liveness::Read;
  }
  const ir::Variable& variable = view.program.variables[model.regions[region].variable];
  const bool outlives = variable.storage != ir::Variable::Storage::Local &&
                        variable.storage != ir::Variable::Storage::Parameter;
  return outlives && !model.whole_program ? Liveness::AtExit : Liveness::Dead;
}

bool last_iteration_writes_all(View& view, int region) {
  const LoopInstance& loop = view.instance;
  const Poly next = view.symbols.twin(loop.counter) + loop.step;
  const Poly is_last = view.symbols.at_least(view.resolved(next - loop.last) * loop.sign(), 1);
  const std::vector<Reference>& references = view.references.at(region);
  for (const Reference* written : distinct_references(references)) {
    if (!written->access->write) continue;
    Set rest = view.where(written->guard);
    for (const Reference& write : references) {
      if (can_cover(write, *written) && !rest.empty())
        rest = uncovered(view, rest, *written, write, view.loop, is_last);
    }
    if (!rest.empty()) return false;
  }
  return true;
}

}  // namespace loopcast::dependence
