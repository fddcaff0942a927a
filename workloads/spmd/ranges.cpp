// The values that subscripts take in a nest, and from them whether a read can follow a write.
#include <algorithm>
#include <numeric>
#include <ranges>

#include "workloads/spmd/nest.hpp"

namespace loopcast::spmd {
namespace {

/// Whether all values of one subscript lie below all of the other.
bool lies_below(const Nest& nest, const Reference& a, const Reference& b, std::size_t axis) {
  const auto top = extreme(nest, a.loops, a.access.subscripts[axis], true);
  const auto bottom = extreme(nest, b.loops, b.access.subscripts[axis], false);
  return top && bottom && (*bottom - *top).constant().value_or(0) > 0;
}

/// The subscript in the first iteration. `stride` is made to divide all its changes.
std::optional<Linear> start_of(const Nest& nest, const Reference& reference, std::size_t axis,
                               Index& stride) {
  Linear value = reference.access.subscripts[axis];
  for (const auto& loop : std::views::reverse(reference.loops)) {
    const auto bounds = bounds_of(*loop);
    const Index factor = bounds ? factor_of(value, bounds->counter) : 0;
    if (factor == 0) continue;
    stride = std::gcd(stride, factor * bounds->step);
    value = without(value, bounds->counter) + bounds->first * factor;
  }
  return is_unchanged(value, nest.uses.written) ? std::optional(value) : std::nullopt;
}

/// As the even and the odd indices do.
bool interleave(const Nest& nest, const Reference& a, const Reference& b, std::size_t axis) {
  Index stride = 0;
  const auto first = start_of(nest, a, axis, stride);
  const auto second = start_of(nest, b, axis, stride);
  const auto gap = first && second ? (*first - *second).constant() : std::nullopt;
  return gap && stride != 0 && *gap % stride != 0;
}

bool are_apart(const Nest& nest, const Reference& a, const Reference& b) {
  for (std::size_t axis = 0; axis < a.access.subscripts.size(); ++axis) {
    if (lies_below(nest, a, b, axis) || lies_below(nest, b, a, axis) ||
        interleave(nest, a, b, axis))
      return true;
  }
  return false;
}

/// Whether any element that both touch is the reader's own. Row k may be row i, but then it is
/// local.
bool meet_locally(const Context& context, const Nest& nest, const Reference& read,
                  const Reference& write) {
  return std::ranges::all_of(context.owners_of(read.access), [&](const Owner& index) {
    const Owner written{index.array, index.dimension, write.access.subscripts[index.dimension]};
    return context.includes(read.owners, index) ||
           (is_unchanged(written.subscript, nest.uses.written) &&
            context.includes(read.owners, written));
  });
}

/// Whether the element that is read is assigned only in a later iteration, as in a[i] = a[i + 1].
bool reads_ahead(const Nest& nest, const Reference& read, const Reference& write) {
  if (read.loops != write.loops) return false;
  for (const Stmt* loop : read.loops) {
    const auto bounds = bounds_of(*loop);
    std::optional<Index> ahead;
    for (std::size_t axis = 0; bounds && axis < read.access.subscripts.size(); ++axis) {
      const Linear& written = write.access.subscripts[axis];
      const auto gap = (read.access.subscripts[axis] - written).constant();
      const Index factor = factor_of(written, bounds->counter);
      if (gap && factor != 0 &&
          is_unchanged(without(written, bounds->counter), nest.uses.written)) {
        ahead = *gap * (factor * bounds->step > 0 ? 1 : -1);
      }
    }
    if (ahead != 0) return ahead.value_or(0) > 0;
  }
  return false;
}

}  // namespace

std::optional<Linear> extreme(const Nest& nest, const LoopChain& loops, Linear value,
                              bool greatest) {
  value = ir::extreme(value, loops, greatest);
  return is_unchanged(value, nest.uses.written) ? std::optional(value) : std::nullopt;
}

std::pair<Linear, Index> unwrapped(const Linear& subscript) {
  const std::vector<ir::Term> terms = terms_of(subscript);
  if (terms.size() != 1 || subscript.constant_term() != 0) return {subscript, 0};
  const auto& [atom, factor] = terms[0];
  const bool wraps =
      factor == 1 && atom->kind == Expr::Kind::Binary && atom->op == Operator::Remainder;
  const Index modulus = wraps ? ir::integer_value(atom->operands[1]).value_or(0) : 0;
  if (modulus <= 0) return {subscript, 0};
  return {linear_of(atom->operands[0]), modulus};
}

bool may_change_reads(const Context& context, const Stmt& outer, const Nest& nest, int array) {
  const Nest around{&outer, context.uses(outer)};
  bool may = false;
  ir::descend(outer, [&](const Stmt& stmt, const LoopChain& loops) {
    for (const Access& access : context.accesses(stmt.expr)) {
      if (!access.writes || access.array != array) continue;
      const Reference write{access, {}, loops};
      for (const Reference* read : nest.references()) {
        const bool asked = read->access.reads && (!read->local || context.inspects_all());
        may = may || (asked && read->access.array == array && !are_apart(around, *read, write));
      }
    }
    return true;
  });
  return may;
}

bool can_exchange_first(const Context& context, const Nest& nest) {
  if (nest.uses.jumps) return false;
  if (nest.root->body.empty()) return true;
  const std::vector<const Reference*> all = nest.references();
  for (const Reference* read : all) {
    for (const Reference* write : all) {
      if (read->local || !write->access.writes || write->access.array != read->access.array)
        continue;
      if (!reads_ahead(nest, *read, *write) && !are_apart(nest, *read, *write) &&
          !meet_locally(context, nest, *read, *write))
        return false;
    }
  }
  return true;
}

}  // namespace loopcast::spmd
