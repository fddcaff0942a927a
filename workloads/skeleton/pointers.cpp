// Points-to analysis by inclusion. It ignores the order of steps; inlining tells calls apart.
#include <set>

#include "workloads/skeleton/passes.hpp"

namespace loopcast::skeleton {
namespace {

using Places = std::set<int>;
constexpr int whole = -1;

class PointsTo {
 public:
  explicit PointsTo(Skeleton& skeleton)
      : targets_(skeleton.constants.size()), storage_(skeleton.storage_of_place) {
    do {
      changed_ = false;
      for_each_step(skeleton.nodes, [&](const Step& step) { follow(step); });
    } while (changed_);
  }

  /// An access to a whole storage may touch any of its members.
  Places reached(Register address) const {
    Places found = targets_[address];
    for (const int target : targets_[address]) {
      const int storage = storage_[target];
      auto member = numbers_.lower_bound({storage, whole});
      if (member->second != target || member->first.second != whole) continue;
      for (; member != numbers_.end() && member->first.first == storage; ++member)
        found.insert(member->second);
    }
    return found;
  }

 private:
  int place(int storage, int member) {
    const auto [entry, added] =
        numbers_.try_emplace({storage, member}, static_cast<int>(storage_.size()));
    if (added) {
      storage_.push_back(storage);
      contents_.emplace_back();
    }
    return entry->second;
  }

  void include(Places& to, const Places& from) {
    for (const int target : from) changed_ |= to.insert(target).second;
  }

  void follow(const Step& step) {
    if (step.op == Op::Declare || step.op == Op::Allocate) {
      include(targets_[step.result], {place(step.detail, whole)});
    } else if (step.op == Op::Field) {
      for (const int target : targets_[step.a])
        include(targets_[step.result], {place(storage_[target], step.detail)});
    } else if (step.op == Op::Load && step.result != no_register && step.type.bytes == 8) {
      for (const int target : reached(step.a)) include(targets_[step.result], contents_[target]);
    } else if (step.op == Op::Store && !targets_[step.b].empty()) {
      for (const int target : reached(step.a)) include(contents_[target], targets_[step.b]);
    } else if (step.type == pointer_scalar && (step.op == Op::Add || step.op == Op::Subtract)) {
      include(targets_[step.result], targets_[step.a]);
    } else if (is_pure(step.op) && !is_comparison(step.op) && step.op != Op::Multiply) {
      for_each_operand(
          step, [&](Register operand) { include(targets_[step.result], targets_[operand]); });
    }
  }

  std::vector<Places> targets_;   ///< By register.
  std::vector<Places> contents_;  ///< By place: where the pointers stored in it lead.
  std::vector<int>& storage_;     ///< By place.
  std::map<std::pair<int, int>, int> numbers_;
  bool changed_ = false;
};

}  // namespace

void resolve_pointers(Skeleton& skeleton) {
  const PointsTo analysis(skeleton);
  for_each_step(skeleton.nodes, [&](const Step& step) {
    if (!is_access(step.op)) return;
    Reference& reference = skeleton.references[step.detail];
    const Places places = analysis.reached(step.a);
    reference.places.assign(places.begin(), places.end());
    std::set<std::string> names;
    bool in_memory = places.empty();
    for (const int place : places) {
      const Storage& storage = skeleton.storage_at(place);
      names.insert(storage.name);
      in_memory |= !storage.in_registers;
      reference.anonymous |= storage.anonymous;
      reference.exposed |= storage.exposed;
    }
    for (const std::string& name : names)
      reference.array += (reference.array.empty() ? "" : "/") + name;
    reference.cached &= in_memory;
    reference.counted &= in_memory;
  });
}

}  // namespace loopcast::skeleton
