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

/// The instances of `read` whose place `write` sets, in some iteration of `level` and the loops
/// inside it for which `order` holds. Empty if that cannot be told.
std::optional<Set> covered(View& view, const Reference& read, const Reference& write, int level,
                           const Poly& order) {
  for (int id = write.access->loop; id >= level; id = view.model.loops[id].parent) {
    if (!view.model.loops[id].exact) return std::nullopt;
  }
  Symbols& symbols = view.symbols;
  Substitution other = other_iteration(symbols, level);
  const Reference earlier = write.with(other);
  const Poly place =
      write.address.steps.empty() ? 1 : same_place(symbols, read, earlier, Bound::Must);
  const Poly condition = symbols.all({earlier.guard, order, place});
  if (condition == 0 || symbols.any_leaf(condition, [](const Symbol& leaf) {
        return leaf.twin && leaf.is_opaque();
      })) {
    return std::nullopt;
  }
  return view.context.solver.where(condition).without([&](int leaf) { return symbols[leaf].twin; });
}

/// The outermost loop around `write` that lies inside `common`.
int outermost_below(const Model& model, const Reference& write, int common) {
  int outermost = no_loop;
  for (int id = write.access->loop; id > common; id = model.loops[id].parent) outermost = id;
  return outermost;
}

bool plainly_covers(View& view, const Reference& write, const Reference& read) {
  const int loop = write.access->loop;
  return write.number < read.number && view.model.common_loop(loop, read.access->loop) == loop &&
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

std::optional<Set> exposed_instances(View& view, const Reference& read,
                                     std::span<const Reference> writes, int scope) {
  // The last write is the likeliest to cover it.
  if (std::any_of(writes.rbegin(), writes.rend(), [&](const Reference& write) {
        return can_cover(write, read) && plainly_covers(view, write, read);
      }))
    return std::nullopt;
  std::vector<const Reference*> candidates;
  for (const Reference& write : writes) {
    if (can_cover(write, read)) candidates.push_back(&write);
  }
  Set exposed =
      view.where(view.symbols.both(read.guard, within_extents(view.symbols, read.address, 0)));
  const auto take_away = [&](const Reference& write, int level, const Poly& order) {
    if (const auto instances = covered(view, read, write, level, order))
      exposed = exposed - *instances;
  };
  for (const Reference* write : candidates) {
    if (write->number > read.number || exposed.empty()) break;
    const int common = view.model.common_loop(write->access->loop, read.access->loop);
    take_away(*write, outermost_below(view.model, *write, common), 1);
  }
  for (const Reference* write : candidates) {
    int level = view.model.common_loop(write->access->loop, read.access->loop);
    for (; level > scope && !exposed.empty(); level = view.model.loops[level].parent) {
      const LoopInstance& loop = view.model.loops[level];
      if (loop.counter < 0) break;
      const Poly lead = Poly::of_symbol(loop.counter) - view.symbols.twin(loop.counter);
      take_away(*write, level, view.symbols.at_least(loop.rising ? lead : -lead, 1));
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
  const int sign = loop.sign();
  const Poly next = view.symbols.twin(loop.counter) + loop.step;
  const Poly is_last = view.symbols.at_least(view.resolved(next - loop.last) * sign, 1);
  const std::vector<Reference>& references = view.references.at(region);
  for (const Reference* written : distinct_references(references)) {
    if (!written->access->write) continue;
    Set rest = view.where(written->guard);
    for (const Reference& write : references) {
      if (!can_cover(write, *written) || rest.empty()) continue;
      if (const auto instances = covered(view, *written, write, view.loop, is_last))
        rest = rest - *instances;
    }
    if (!rest.empty()) return false;
  }
  return true;
}

}  // namespace loopcast::dependence
