#include "workloads/skeleton/skeleton.hpp"

#include "workloads/skeleton/lowering.hpp"
#include "workloads/skeleton/passes.hpp"

namespace loopcast::skeleton {

Skeleton build(const ir::Program& program, const Options& options) {
  Skeleton skeleton;
  Lowering(program, options, skeleton).run();
  const std::vector<int> storage_of_place = resolve_pointers(skeleton);
  slice(skeleton, storage_of_place, find_knowledge(skeleton, storage_of_place), program, options);
  find_motion(skeleton);
  return skeleton;
}

}  // namespace loopcast::skeleton
