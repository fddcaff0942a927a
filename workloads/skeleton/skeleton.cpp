#include "workloads/skeleton/skeleton.hpp"

#include "workloads/skeleton/lowering.hpp"
#include "workloads/skeleton/passes.hpp"

namespace loopcast::skeleton {
namespace {

/// Whether nothing but another thread can make one of its iterations differ from the last.
bool waits_for_others(const Node& loop) {
  const auto acts = [](const Step& step) {
    return step.needed && (step.op == Op::Store || step.op == Op::Random || step.op == Op::Chance);
  };
  return loop.loop.in_team && loop.loop.carried.empty() && !any_step(loop.body, acts) &&
         !any_node(loop.body, [](const Node& node) { return node.is_event(); });
}

}  // namespace

Skeleton build(const ir::Program& program, const Options& options) {
  Skeleton skeleton;
  Lowering(program, options, skeleton).run();
  resolve_pointers(skeleton);
  slice(skeleton, find_knowledge(skeleton), program, options);
  find_motion(skeleton);
  for_each_node(skeleton.nodes, [&](const Node& node) {
    if (!waits_for_others(node)) return;
    throw Error(program.locate(node.position),
                "this loop waits for another thread, which cannot be modelled",
                "use a barrier, or give the file a main, so that it can be executed");
  });
  return skeleton;
}

}  // namespace loopcast::skeleton
