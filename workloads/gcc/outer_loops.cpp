#include "workloads/gcc/outer_loops.hpp"

#include <algorithm>
#include <map>

#include "workloads/gcc/loop_body.hpp"

namespace loopcast::gcc {
namespace {

using skeleton::Op;
using skeleton::Step;

struct Nest {
  std::vector<int> loops;  ///< The outer loop first.
  std::vector<const Step*> steps, outer_steps;
  bool flattens = true;
};

/// Empty unless the loop holds one chain of counted loops without branches.
Nest nest_at(const std::vector<Loop>& loops, int outer, const Compiler& compiler) {
  Nest nest;
  std::int64_t copies = 1;
  for (int index = outer;; ++index) {
    const Loop& loop = loops[index];
    const skeleton::Loop& header = loop.node->loop;
    if (!loop.is_straight()) return {};
    if (index > outer && (loop.parent != index - 1 || !header.repetition)) return {};
    if (index > outer)
      copies *= std::min(header.constant_trips.value_or(most_flattened_trips + 1),
                         most_flattened_trips + 1);
    nest.loops.push_back(index);
    if (index == outer) nest.outer_steps = loop.parts[0].steps;
    nest.steps.insert(nest.steps.end(), loop.parts[0].steps.begin(), loop.parts[0].steps.end());
    if (!loop.innermost) continue;
    if (index + 1 < std::ssize(loops) && loops[index + 1].parent >= outer) return {};
    nest.flattens = compiler.level >= 3 && copies <= most_flattened_trips;
    return nest.flattens || nest.loops.size() == 2 ? nest : Nest();
  }
}

/// The size of the narrowest element, or 0 unless every reference stands still or moves by one
/// element. Without flattening, there is no test for overlap at run time.
int narrowest_element(const Nest& nest, const skeleton::Loop& header,
                      const skeleton::Skeleton& skeleton, const Compiler& compiler) {
  std::map<int, std::int64_t> slopes;
  for (const auto& [reference, bytes] : header.repetition->movers)
    slopes[reference] = bytes.constant().value_or(0);
  int narrowest = 8;
  for (const Step* step : nest.steps) {
    if (!step->costless && step->motion == skeleton::Motion::Irregular &&
        !has_vector_form(*step, skeleton, compiler))
      return 0;
    if (!skeleton.is_cached(*step)) continue;
    const auto slope = slopes.find(step->detail);
    if (slope == slopes.end() ? step->op == Op::Store : slope->second != step->type.bytes) return 0;
    narrowest = std::min<int>(narrowest, step->type.bytes);
    if (step->op != Op::Store) continue;
    const auto conflicts = [&](const Step* other) {
      if (!skeleton.is_cached(*other) || other->a == step->a) return false;
      // An element that the outer loop sets, and that the inner one accumulates in.
      const skeleton::Reference &own = skeleton.references[step->detail],
                                &its = skeleton.references[other->detail];
      const bool is_set_outside = std::ranges::count(nest.outer_steps, step) +
                                      std::ranges::count(nest.outer_steps, other) ==
                                  1;
      if (is_set_outside && own.array == its.array && slopes.contains(other->detail) &&
          (own.motion == skeleton::Motion::Invariant || its.motion == skeleton::Motion::Invariant))
        return false;
      // Two rows of one column belong to the same lane.
      if (own.family >= 0 && own.family == its.family &&
          own.stride.value_or(0) > compiler.vector_bytes &&
          (own.offset - its.offset) % *own.stride == 0)
        return false;
      return nest.flattens ? std::ranges::find_first_of(own.places, its.places) != own.places.end()
                           : may_overlap(*step, *other, skeleton);
    };
    if (std::ranges::any_of(nest.steps, conflicts)) return 0;
  }
  return narrowest;
}

}  // namespace

std::vector<OuterVector> vectorize_outer_loops(const std::vector<Loop>& loops,
                                               const skeleton::Skeleton& skeleton,
                                               const Compiler& compiler) {
  using Vectorizes = Compiler::Vectorizes;
  std::vector<OuterVector> vectors(loops.size());
  for (int outer = 1; outer < std::ssize(loops); ++outer) {
    const skeleton::Loop& header = loops[outer].node->loop;
    if (loops[outer].innermost || !header.repetition || header.carries_values ||
        vectors[outer].lanes > 1 || skeleton.constants[header.step] != 1)
      continue;
    const Nest nest = nest_at(loops, outer, compiler);
    const int narrowest =
        nest.loops.empty() ? 0 : narrowest_element(nest, header, skeleton, compiler);
    const int lanes = narrowest > 0 ? compiler.vector_bytes / narrowest : 0;
    if (lanes < 2) continue;
    const bool is_free = compiler.vectorizes == Vectorizes::WhenFree && header.constant_trips &&
                         *header.constant_trips % lanes == 0;
    if (!header.simd && !is_free && compiler.vectorizes != Vectorizes::WhenFaster) continue;
    for (const int index : nest.loops) vectors[index] = {lanes, index != outer && nest.flattens};
  }
  return vectors;
}

}  // namespace loopcast::gcc
