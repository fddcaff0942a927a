// Finds the values that simulation cannot know: floating-point data, arrays that nothing fills, and
// whatever is computed from them. A comparison is always known, if only as a chance.
#include <algorithm>

#include "workloads/skeleton/arithmetic.hpp"
#include "workloads/skeleton/passes.hpp"

namespace loopcast::skeleton {
namespace {

/// Calls `visit` with the operands whose values pass into the result of a pure step.
template <class Visit>
void for_each_source(const Step& step, Visit&& visit) {
  if (is_comparison(step.op)) return;
  for_each_operand(step, [&](Register operand) {
    if (step.op != Op::Select || operand != step.a) visit(operand);
  });
}

/// The places that hold something of the program's making, and not only what was made from their
/// own first content.
std::vector<bool> filled_places(const Skeleton& skeleton) {
  std::vector<bool> filled;
  for (const int index : skeleton.storage_of_place) {
    const Storage& storage = skeleton.storage[index];
    const bool zeros_count = storage.in_registers || storage.origin == Storage::Origin::Heap;
    filled.push_back(storage.given || (storage.zeroed && zeros_count));
  }
  std::vector<bool> set(skeleton.constants.size(), true);
  for_each_step(skeleton.nodes, [&](const Step& step) {
    if (step.result != no_register) set[step.result] = false;
  });
  for_each_node(skeleton.nodes, [&](const Node& node) {
    if (node.answers()) for_each_output(node, [&](Register answer) { set[answer] = true; });
  });
  for (bool changed = true; changed;) {
    changed = false;
    const auto raise = [&](std::vector<bool>::reference flag) {
      changed |= !flag;
      flag = true;
    };
    for_each_step(skeleton.nodes, [&](const Step& step) {
      bool ready = true;
      if (step.op == Op::Store) {
        for (const int place : skeleton.places_of(step)) {
          if (set[step.b] || skeleton.storage_at(place).zeroed) raise(filled[place]);
        }
      } else if (step.op == Op::Load) {
        ready =
            std::ranges::any_of(skeleton.places_of(step), [&](int place) { return filled[place]; });
      } else if (is_pure(step.op)) {
        for_each_source(step, [&](Register source) { ready = ready && set[source]; });
      }
      if (ready && step.result != no_register) raise(set[step.result]);
    });
  }
  return filled;
}

}  // namespace

Knowledge find_knowledge(const Skeleton& skeleton) {
  const std::vector<bool> filled = filled_places(skeleton);
  Knowledge knowledge{std::vector<Unknown>(skeleton.constants.size()),
                      std::vector<bool>(skeleton.constants.size())};
  std::vector<Unknown> unknown_places(filled.size());
  bool changed = true;
  const auto spread = [&](Unknown& to, const Unknown& why) {
    if (to || !why) return;
    to = why;
    changed = true;
  };
  const auto load = [&](const Step& step) {
    const Reference& reference = skeleton.references[step.detail];
    Unknown& result = knowledge.unknown[step.result];
    bool any_filled = reference.places.empty();  // Then the run stops at the null pointer.
    for (const int place : reference.places) {
      const Storage& storage = skeleton.storage_at(place);
      if (step.type.is_floating() && !storage.in_registers)
        spread(result, {"the floating-point data in '" + storage.name + "'"});
      spread(result, unknown_places[place]);
      any_filled |= filled[place];
      if (!storage.in_registers) knowledge.from_memory[step.result] = true;
    }
    if (!any_filled)
      spread(result, {"the content of '" + reference.array + "', which nothing fills"});
  };
  while (changed) {
    changed = false;
    for_each_step(skeleton.nodes, [&](const Step& step) {
      if (step.op == Op::Store) {
        for (const int place : skeleton.places_of(step))
          spread(unknown_places[place], knowledge.unknown[step.b]);
      }
      if (step.result == no_register) return;
      Unknown& result = knowledge.unknown[step.result];
      if (step.op == Op::Load) load(step);
      if (step.op == Op::Unknown)
        spread(result, {"the result of a call that is skipped", step.detail});
      if (!is_pure(step.op)) return;
      for_each_source(step, [&](Register source) { spread(result, knowledge.unknown[source]); });
      for_each_operand(step, [&](Register operand) {
        if (knowledge.from_memory[operand] && !knowledge.from_memory[step.result])
          changed = knowledge.from_memory[step.result] = true;
      });
      const bool complex = step.type.kind == Scalar::Kind::Complex && !is_comparison(step.op);
      if (complex || (step.op == Op::Math && math_function(step.detail).compute == nullptr)) {
        spread(result, {"mathematics that simulation does not compute"});
      }
    });
  }
  return knowledge;
}

}  // namespace loopcast::skeleton
