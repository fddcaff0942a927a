#include "workloads/dependence/restrictable.hpp"

#include <algorithm>

#include "workloads/ir/fold.hpp"

namespace loopcast::dependence {
namespace {

struct Use {
  std::set<std::pair<int, int>> names;  ///< Frames and variables.
  bool is_written = false;
};

bool is_inside(const Model& model, int frame, int outer) {
  while (frame > outer) frame = model.frames[frame].parent;
  return frame == outer;
}

bool are_apart_at(const Instance& place) {
  const Model& model = *place.context->model;
  const int frame = model.loops[place.loop].frame;
  std::map<int, Use> uses;  // By region.
  for (const Access& access : model.accesses) {
    if (!is_inside(model, access.frame, frame) || access.expr == nullptr) continue;
    const int variable = ir::root_variable(std::make_shared<const ir::Expr>(*access.expr));
    if (variable < 0) return false;
    Use& use = uses[access.address.region];
    use.is_written |= access.write;
    use.names.emplace(access.frame, variable);
  }
  for (const auto& [a, use] : uses) {
    if (!use.is_written) continue;
    if (use.names.size() > 1) return false;
    for (const auto& other : uses) {
      if (other.first != a &&
          place.context->aliasing.may_overlap(a, other.first, place.loop, false))
        return false;
    }
  }
  return true;
}

}  // namespace

bool are_pointers_apart(Analysis& analysis, int loop) {
  const std::vector<Instance>& instances = analysis.instances(loop);
  return !instances.empty() && std::ranges::all_of(instances, are_apart_at);
}

}  // namespace loopcast::dependence
