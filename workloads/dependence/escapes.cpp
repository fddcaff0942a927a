#include "workloads/dependence/escapes.hpp"

#include <boost/pending/disjoint_sets.hpp>

namespace loopcast::dependence {

Escapes::Escapes(const Survey& survey, const Model& model)
    : escaped_(model.regions.size()),
      lost_(model.regions.size()),
      all_escape_(model.handed.contains(-1)) {
  using Kind = Region::Kind;
  const auto is_lost = [](const Region& region) {
    return region.kind == Kind::Anything && !region.of_unseen_code;
  };
  boost::disjoint_sets_with_storage<> groups(model.regions.size());
  for (const Access& access : model.accesses) {
    const Region& holder = model.regions[access.address.region];
    const bool is_followed = survey.tracks(holder.variable) && !survey.is_static(holder.variable);
    if (access.stored < 0 || is_followed || access.type->is_floating()) continue;
    groups.union_set(access.address.region, access.stored);
    all_escape_ |= is_lost(holder);
  }
  for (int id = 0; id < std::ssize(model.regions); ++id) {
    const Region& region = model.regions[id];
    if (region.kind == Kind::Loaded) groups.union_set(id, region.cell.region);
    for (const int origin : region.origins) {
      if (origin >= 0) groups.union_set(id, origin);
    }
  }
  for (int id = 0; id < std::ssize(model.regions); ++id) {
    const Region& region = model.regions[id];
    const int group = group_.emplace_back(static_cast<int>(groups.find_set(id)));
    if (is_lost(region)) lost_[group] = true;
    if (model.handed.contains(id) || survey.is_static(region.variable) || region.of_unseen_code ||
        region.made_earlier || region.kind == Kind::Outside)
      escaped_[group] = true;
    all_escape_ |= lost_[group] && escaped_[group];
  }
}

bool Escapes::are_apart(int a, int b) const {
  if (all_escape_ || std::max(a, b) >= std::ssize(group_)) return false;
  const int one = group_[a];
  const int other = group_[b];
  return one != other && !lost_[one] && !lost_[other] && !(escaped_[one] && escaped_[other]);
}

}  // namespace loopcast::dependence
