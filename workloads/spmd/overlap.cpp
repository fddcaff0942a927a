#include "workloads/spmd/overlap.hpp"

#include <algorithm>

#include "workloads/spmd/executor.hpp"

namespace loopcast::spmd {
namespace {

/// How far the reads reach beyond a rank's blocks of one dimension.
struct Reach {
  Axis axis;
  Index below = 0, above = 0;
  bool wraps = false;  ///< Some go round the array's end.
};

/// Whether ranks run whole loops of it, and read nothing from others that it assigns.
bool can_reorder(const Context& context, const Nest& nest) {
  const auto fetches_changed = [&](const Reference* read) {
    return !read->local && nest.uses.written.contains(context.arrays[read->access.array].variable);
  };
  return is_contained(context, nest, *nest.root) && has_loop(*nest.root) &&
         !nest.tree.any([](const Node& node) { return !node.guards.empty(); }) &&
         std::ranges::none_of(nest.references(), fetches_changed);
}

/// False if the index does not stay near that of one of the reference's owners.
bool widen(const Context& context, const Reference& reference, const Owner& index, Reach& reach) {
  const Axis& axis = context.axis(index);
  if (axis.table || !reach.axis.aligned_with(axis)) return false;
  const auto [plain, modulus] = unwrapped(index.subscript);
  const bool wraps = modulus > 0;
  if (wraps && (axis.kind != Axis::Kind::Block || modulus != reach.axis.extent)) return false;
  const auto owner = std::ranges::find_if(
      reference.owners, [&](const Owner& each) { return context.axis(each).aligned_with(axis); });
  if (owner == reference.owners.end()) return false;
  const Linear distance = plain - owner->subscript;
  const ir::Range range = range_in(distance, reference.loops);
  if (!range.is_finite()) return false;
  const auto least = static_cast<Index>(range.low), greatest = static_cast<Index>(range.high);
  if (!distance.constant() && greatest - least >= axis.block) return false;
  const Index turns =
      wraps ? distribution::floor_divide(least + modulus / 2, modulus) * modulus : 0;
  reach.wraps = reach.wraps || wraps;
  reach.below = std::max(reach.below, turns - least);
  reach.above = std::max(reach.above, greatest - turns);
  return true;
}

/// Empty unless every access is a neighbour of an element that a reduced loop assigns.
std::vector<Reach> reaches_of(const Context& context, const Nest& nest) {
  std::vector<Reach> reaches;
  if (!can_reorder(context, nest)) return {};
  for (const Reference* reference : nest.references()) {
    const Owners indices = context.owners_of(reference->access);
    if (reaches.empty()) {
      for (const Owner& index : indices) reaches.push_back({context.axis(index)});
    }
    if (indices.size() != reference->owners.size() || indices.size() != reaches.size()) return {};
    for (std::size_t at = 0; at < indices.size(); ++at) {
      if (!widen(context, *reference, indices[at], reaches[at])) return {};
    }
  }
  // Where single indices are dealt out, every neighbour is another rank's.
  const auto is_single = [](const Reach& reach) {
    return reach.axis.kind == Axis::Kind::Cyclic && reach.axis.block == 1;
  };
  for (const Reach& reach : reaches) {
    if (is_single(reach) && reach.below + reach.above != 0) return {};
  }
  std::erase_if(reaches, is_single);
  return reaches;
}

}  // namespace

// Part 0 is the interior. Then each dimension has a low and a high edge, which span the interior of
// the dimensions before it and the whole of those after it.
std::optional<Stmt> write_edges_last(Context& context, const Nest& nest, const Stmts& finish) {
  const std::vector<Reach> reaches = reaches_of(context, nest);
  if (reaches.empty()) return {};
  Code& code = context.code;
  const ExprPtr part = code.variable("part");
  const auto is_part = [&](Index number) { return comparison(part, Operator::Equal, number); };
  Stmts body{when(is_part(1), finish)};
  std::vector<Part> parts;
  Index low_edge = 1;
  for (const auto& [axis, below, above, wraps] : reaches) {
    const Long length =
        wraps ? ir::least(axis.block, Long(axis.extent) - context.coordinate(axis) * axis.block)
              : Long(axis.block);
    const Index inner_first = std::min(below, axis.block);
    const Long inner_end = greatest(length - above, inner_first);
    const ExprPtr inside = ir::make_binary(Operator::Or, is_part(0),
                                           comparison(part, Operator::Greater, low_edge + 1));
    const Long from = choose(inside, inner_first, choose(is_part(low_edge + 1), inner_end, 0));
    const Long to = choose(inside, inner_end, choose(is_part(low_edge), inner_first, axis.block));
    parts.push_back({axis, code.keep("from", from, body).expr, code.keep("to", to, body).expr});
    low_edge += 2;
  }
  body.push_back(write_executor(context, nest, parts));
  return code.loop(part, 0, low_edge, std::move(body), *nest.root);
}

int sortable_loop(const Context& context, const Nest& nest) {
  if (!nest.tree.reduced || !can_reorder(context, nest)) return -1;
  for (const Reference* read : nest.references()) {
    if (read->sifted || (!read->local && !read->inspected)) return -1;
  }
  const auto reads = [](const Node& node) { return !node.references.empty(); };
  for (const Node* loop = &nest.tree;; loop = loop->children[1].children.data()) {
    // A loop's header runs before the iterations are told apart.
    const Node& start = loop->children[0];
    if (reads(*loop) || reads(start) || std::ranges::any_of(start.children, reads)) return -1;
    const std::vector<Node>& body = loop->children[1].children;
    if (body.size() != 1 || !body[0].reduced) return loop->stmt->loop.id;
  }
}

}  // namespace loopcast::spmd
