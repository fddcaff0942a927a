#include "workloads/dependence/team.hpp"

#include <algorithm>

#include "workloads/ir/directives.hpp"

namespace loopcast::dependence {

Team::Team(Context& context, const Construct& region)
    : model_(*context.model), program_(context.survey.program), region_(region) {
  for (const Construct& construct : model_.constructs) {
    const DirectiveKind kind = construct.directive().kind;
    const bool divides_team = kind == DirectiveKind::Parallel || kind == DirectiveKind::Barrier ||
                              kind == DirectiveKind::Single || kind == DirectiveKind::Master ||
                              kind == DirectiveKind::Sections || kind == DirectiveKind::Section ||
                              (kind == DirectiveKind::For && !construct.directive().makes_tasks);
    if (divides_team && &construct > &region && construct.begin <= region.end &&
        (construct.team == region.team || construct.end <= region.end)) {
      constructs_.push_back(&construct);
    }
  }
  for (int number = region.begin; number < region.end; ++number) {
    if (model_.accesses[number].write) written_.insert(model_.accesses[number].address.region);
  }
  find_barriers();
  for (int number = region.begin; number < region.end; ++number) add(number);
}

void Team::find_barriers() {
  for (const Construct* construct : constructs_) {
    const ir::Directive& directive = construct->directive();
    if (construct->team != region_.team || directive.kind == DirectiveKind::Master) continue;
    agreed_.merge(model_.symbols.leaves(resolved(construct->reached), true));
    if (!directive.nowait) barriers_.push_back({construct->end, construct->loop});
  }
  // A loop that waits for a locked flag orders the threads in a way of the user's own.
  for (int number = region_.begin; number < region_.end; ++number) {
    const Access& access = model_.accesses[number];
    if (access.locks != 0 && access.loop >= region_.first_loop &&
        model_.loops[access.loop].counter < 0 &&
        std::ranges::count(constructs_, access.loop, &Construct::loop) == 0) {
      barriers_.push_back({number, access.loop, access.address.region});
    }
  }
}

std::optional<Poly> Team::resolve(int symbol) {
  const Symbol& entry = model_.symbols[symbol];
  if (entry.definition) return resolve_(*entry.definition);
  if (entry.kind != Symbol::Kind::Load || symbol < region_.first_symbol) return std::nullopt;
  const Address& address = model_.accesses[entry.number].address;
  std::vector<Poly> place = coordinates(address);
  const bool fixed = std::ranges::all_of(place, [](const Poly& part) { return !!part.constant(); });
  if (!fixed || written_.contains(address.region) ||
      model_.regions[address.region].team == region_.team) {
    return std::nullopt;
  }
  return model_.symbols.function("shared", std::move(place), address.region, entry.range);
}

bool Team::is_common(const Poly& value, bool but_for_numbers) {
  return std::ranges::all_of(model_.symbols.leaves(value, true), [&](int leaf) {
    const Symbol& symbol = model_.symbols[leaf];
    if (symbol.kind == Symbol::Kind::Function)
      return but_for_numbers || symbol.name != thread_number;
    return !symbol.is_opaque() || leaf < region_.first_symbol || agreed_.contains(leaf);
  });
}

bool Team::has_copies(int region, const Construct* construct) const {
  const Region& memory = model_.regions[region];
  if (memory.kind == Region::Kind::Loaded) return has_copies(memory.cell.region, construct);
  if (memory.team >= region_.team || memory.kind == Region::Kind::Anything ||
      std::ranges::count(region_.reduced, region) > 0) {
    return true;
  }
  const int id = memory.variable;
  if (id < 0) return false;
  if (program_.variables[id].thread_private || privatizes(region_.directive(), id)) return true;
  if (construct == nullptr) return false;
  const ir::Directive& own = construct->directive();
  for (int level = 0; own.kind == DirectiveKind::For && level < own.collapse; ++level) {
    if (model_.loops.at(construct->first_loop + level).stmt->loop.counted->counter == id)
      return true;
  }
  return privatizes(own, id);
}

void Team::add(int number) {
  const Access& access = model_.accesses[number];
  const int region = access.address.region;
  const Construct* construct = nullptr;
  for (const Construct* each : constructs_) {
    if (number < each->begin || number >= each->end) continue;
    if (each->team != region_.team) return;  // A nested region is studied by itself.
    construct = each;
  }
  const bool steady = model_.regions[region].kind != Region::Kind::Loaded ||
                      !written_.contains(model_.regions[region].cell.region);
  if (access.summary || !written_.contains(region) || !steady ||
      access.copied_by >= &region_ - model_.constructs.data() || has_copies(region, construct))
    return;
  const bool combined = construct != nullptr && std::ranges::count(construct->reduced, region) > 0;
  Touch touch{.reference = reference_to(model_, number).with(resolve_),
              .construct = construct,
              .writes = access.write || combined,
              .locks = combined                     ? ~std::uint64_t{0}
                       : region_.directive().league ? access.locks & atomic_lock
                                                    : access.locks};
  std::vector<Poly> key = coordinates(touch.reference.address);
  if (!std::ranges::all_of(key, [&](const Poly& part) { return is_common(part); })) return;
  touch.selective = !is_common(touch.reference.guard);
  touch.by_number = touch.selective && is_common(touch.reference.guard, true);
  const bool is_flag = std::ranges::count(barriers_, region, &Barrier::flag) > 0;
  for (const Barrier& barrier : barriers_) {
    if (barrier.place <= number && (barrier.flag < 0 || !is_flag))
      ++(barrier.flag < 0 ? touch.phase : touch.waits);
  }
  key.insert(key.end(), {touch.reference.guard, region, touch.phase, touch.waits,
                         touch.writes ? 1 : 0, static_cast<std::int64_t>(touch.locks),
                         construct != nullptr ? construct->begin : -1});
  if (seen_.insert(std::move(key)).second) touches[region].push_back(std::move(touch));
}

bool Team::meet_round(int loop, const Touch& last, const Touch& first) const {
  return std::ranges::none_of(barriers_, [&](const Barrier& barrier) {
    return model_.common_loop(loop, barrier.loop) == loop &&
           (barrier.place > last.reference.number || barrier.place <= first.reference.number);
  });
}

}  // namespace loopcast::dependence
