#include "workloads/dependence/aliasing.hpp"

#include <algorithm>

namespace loopcast::dependence {

using RegionKind = Region::Kind;

bool hangs_from(const Model& model, int row, int table) {
  const Region& region = model.regions[row];
  return region.kind == RegionKind::Loaded &&
         (region.cell.region == table || hangs_from(model, region.cell.region, table));
}

bool in_different_fields(const Address& a, const Address& b) {
  for (std::size_t at = 0; at < std::min(a.steps.size(), b.steps.size()); ++at) {
    const Step& x = a.steps[at];
    const Step& y = b.steps[at];
    if (x.record != y.record || x.record == Step::overlaid || x.stride != y.stride) return false;
    if (x.record >= 0 && x.index != y.index) return true;
  }
  return false;
}

bool types_may_alias(const ir::Type& a, const ir::Type& b) {
  const auto sees_all = [](const ir::Type& type) {
    return type.bytes <= 1 || type.is_record() || type.is_array() ||
           type.kind == ir::Type::Kind::Complex;
  };
  return sees_all(a) || sees_all(b) || (a.kind == b.kind && a.bytes == b.bytes);
}

Aliasing::Aliasing(const Survey& survey, const Model& model)
    : survey_(survey), model_(model), escapes_(survey, model) {
  for (const Access& access : model.accesses) {
    if (access.stored >= 0 && !survey.tracks(model.regions[access.address.region].variable))
      pointer_stores_.push_back(&access);
  }
}

bool Aliasing::may_overlap(int a, int b, int loop, bool trusts_extents) {
  if (model_.regions[a].is_identified() && model_.regions[b].is_identified()) return a == b;
  const std::tuple key{std::min(a, b), std::max(a, b), loop, trusts_extents};
  if (const auto known = overlaps_.find(key); known != overlaps_.end()) return known->second;
  Query query{.loop = loop};
  for (int frame = loop < 0 ? -1 : model_.loops[loop].frame; frame >= 0;
       frame = model_.frames[frame].parent) {
    const Frame& call = model_.frames[frame];
    query.promised.insert(call.promised.begin(), call.promised.end());
    if (trusts_extents) query.promised.insert(call.with_extents.begin(), call.with_extents.end());
  }
  const bool found = overlap(a, b, true, query);
  if (open_contents_ == 0) overlaps_[key] = found;
  return found;
}

// Pointers that are swapped together stay apart if they start apart: a pair that is met again has
// shown no overlap on the way round.
bool Aliasing::overlap(int a, int b, bool same_time, Query& query) {
  if (a < 0 || b < 0) return false;
  if (a == b) return true;
  if (escapes_.are_apart(a, b)) return false;
  if (a < b) std::swap(a, b);
  if (!query.visited.emplace(a, b, same_time).second) return false;
  const Region& younger = model_.regions[a];
  const Region& older = model_.regions[b];
  const auto expand = [&](const Region& choice, int other) {
    // Only the younger is taken back in time, so that a later pair is still of one moment.
    const bool together = same_time && &choice == &younger && choice.home < query.loop;
    return std::ranges::any_of(choice.origins,
                               [&](int origin) { return overlap(origin, other, together, query); });
  };
  if (younger.kind == RegionKind::Choice && older.kind == RegionKind::Choice && same_time &&
      younger.family == older.family && younger.home < query.loop && younger.home == older.home &&
      younger.origins.size() == older.origins.size()) {
    return !std::equal(younger.origins.begin(), younger.origins.end(), older.origins.begin(),
                       [&](int x, int y) { return !overlap(x, y, true, query); });
  }
  if (younger.kind == RegionKind::Choice) return expand(younger, b);
  if (older.kind == RegionKind::Choice) return expand(older, a);
  for (const auto& [loaded, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (model_.regions[loaded].kind != RegionKind::Loaded) continue;
    for (const Access* store : std::vector(contents(loaded).stores)) {
      if (store->stored < 0 || overlap(store->stored, other, false, query)) return true;
    }
  }
  return starts_overlap(a, b, query);
}

// For two different regions, leaving aside the pointers that the model stores.
bool Aliasing::starts_overlap(int a, int b, const Query& query) {
  for (const int id : {a, b}) {
    const Region& region = model_.regions[id];
    if (region.kind == RegionKind::Variable && !survey_.may_be_pointed_to(region.variable))
      return false;
    if (region.kind == RegionKind::Loaded && !contents(id).unseen) return false;
  }
  // A pointer that was lost track of may have been made from the promised one.
  for (const int id : {a, b}) {
    if (model_.regions[id].kind == RegionKind::Anything && !query.promised.contains(id))
      return true;
  }
  if (query.promised.contains(a) || query.promised.contains(b)) return false;
  // Unseen code can point only to what was there before the model starts.
  const auto is_old = [&](const Region& region) {
    return !region.is_identified() || region.made_earlier || survey_.is_static(region.variable);
  };
  const Region& x = model_.regions[a];
  const Region& y = model_.regions[b];
  return is_old(x) && is_old(y) && !(x.is_identified() && y.is_identified());
}

bool Aliasing::holds_unseen_pointers(int id, std::set<int>& visited) {
  if (id < 0 || !visited.insert(id).second) return false;
  const Region& region = model_.regions[id];
  std::vector<int> origins = region.origins;
  if (region.kind == RegionKind::Variable) {
    return survey_.is_static(region.variable) &&
           (!model_.whole_program || survey_.program.variables[region.variable].initializer);
  }
  if (region.kind == RegionKind::Loaded) {
    if (contents(id).unseen) return true;
    for (const Access* store : contents(id).stores) origins.push_back(store->stored);
  } else if (region.kind != RegionKind::Choice) {
    return region.kind != RegionKind::Allocation || region.made_earlier;
  }
  return std::ranges::any_of(origins,
                             [&](int origin) { return holds_unseen_pointers(origin, visited); });
}

const Aliasing::Contents& Aliasing::contents(int region) {
  // While it is being worked out, it can hold anything.
  if (contents_.try_emplace(region, Contents{.stores = {&lost_store_}}).second) {
    const Address& cell = model_.regions[region].cell;
    ++open_contents_;
    std::set<int> visited;
    Contents found{.unseen = holds_unseen_pointers(cell.region, visited)};
    for (const Access* store : pointer_stores_) {
      const Address& place = store->address;
      const bool of_pointers =
          store->type->is_pointer() || store->type->is_record() || store->type->bytes == 1;
      // A row of pointers cannot be a table that leads to it.
      const bool below = hangs_from(model_, place.region, cell.region) ||
                         hangs_from(model_, cell.region, place.region);
      if (of_pointers && !below &&
          (place.region == cell.region ? !in_different_fields(place, cell)
                                       : may_overlap(place.region, cell.region, -1))) {
        found.stores.push_back(store);
      }
    }
    // Another file may fill a global table that this one never does.
    const int table = model_.regions[cell.region].variable;
    found.unseen |= found.stores.empty() && model_.any_caller && table >= 0 &&
                    survey_.program.variables[table].external;
    contents_[region] = std::move(found);
    --open_contents_;
  }
  return contents_[region];
}

bool Aliasing::is_set_between(int region, int first, int last) {
  const std::vector<const Access*>& stores = contents(region).stores;
  return std::ranges::any_of(stores, [&](const Access* store) {
    return store == &lost_store_ ||
           (store >= &model_.accesses[first] && store <= &model_.accesses[last]);
  });
}

bool Aliasing::has_separate_rows(int region) {
  const Contents& held = contents(region);
  const int holder = model_.regions[region].cell.region;
  if (held.unseen ||
      (model_.regions[holder].kind == RegionKind::Loaded && !has_separate_rows(holder))) {
    return false;
  }
  return std::ranges::all_of(held.stores, [&](const Access* store) {
    const auto same_block = [&](const Access* other) { return other->stored == store->stored; };
    return store->stored >= 0 && model_.regions[store->stored].kind == RegionKind::Allocation &&
           model_.regions[store->stored].home == store->loop &&
           std::ranges::count_if(held.stores, same_block) == 1;
  });
}

}  // namespace loopcast::dependence
