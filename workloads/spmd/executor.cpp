#include "workloads/spmd/executor.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <tuple>

#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

using distribution::floor_divide;

/// a / b, rounded up also where `a` is negative.
Long ceiling(const Long& a, Index b) {
  return b == 1 ? a : (a + least(greatest(a, 0), 1) * (b - 1)) / b;
}

/// A loop over a rank's own indices of a cyclic or listed dimension. Those of a block are cut into
/// pieces, so that in each piece every neighbour lies in one section at a fixed distance.
struct Walk {
  Owner owner;
  ExprPtr round, offset, piece_start;
  std::map<std::tuple<int, int, Index>, ExprPtr> distances;  ///< By array, dimension and shift.
  Stmts declarations;
  std::set<Index> cuts{0};
};

class ExecutorWriter {
 public:
  ExecutorWriter(Context& context, const Nest& nest, const std::vector<Part>& parts)
      : context_(context), code_(context.code), nest_(nest), parts_(parts) {}

  Stmt write(const Node& node) {
    Stmts out;
    Elements elements;
    for (const Reference& reference : node.references) {
      elements[reference.access.expr.get()] = element(reference, out);
    }
    if (node.reduced) {
      for (const Node& start : node.children[0].children) {
        for (const Reference& reference : start.references) element(reference, out);
      }
      const bool is_block = context_.axis(*node.reduced).kind == Axis::Kind::Block;
      is_block ? reduce_block(node, out) : reduce_walk(node, out);
    } else {
      Stmt stmt = with_elements(*node.stmt, elements, node.children.empty());
      for (const Node& child : node.children) stmt.body.push_back(write(child));
      out.push_back(std::move(stmt));
    }
    ExprPtr any;
    for (const Owners& home : node.any_of) {
      const ExprPtr is_home = context_.is_among(home);
      any = any ? ir::make_binary(Operator::Or, any, is_home) : is_home;
    }
    const ExprPtr test = both(context_.is_among(node.guards), any);
    return !test && out.size() == 1 ? std::move(out[0]) : when(test, std::move(out));
  }

 private:
  const Part* part_of(const Axis& axis) const {
    const auto found = std::ranges::find_if(
        parts_, [&](const Part& part) { return part.axis.aligned_with(axis); });
    return found == parts_.end() ? nullptr : &*found;
  }

  ExprPtr element(const Reference& reference, Stmts& out) {
    const Access& access = reference.access;
    const auto place = [&] {
      return context_.place(access, [&](const Owner& index) { return walked_position(index); });
    };
    if (!reference.inspected) return context_.element(access, place());
    auto& probes = context_.out.communication.probes;
    const ExprPtr touch = host_call(
        Call::Touch, {std::ssize(probes), nest_.closed_form ? place() : context_.number(access)});
    probes.push_back(
        {access.array, std::exchange(statement_, reference.statement) != reference.statement});
    context_.arrays[access.array].inspected = true;
    if (context_.arrays[access.array].shape.in_place) out.push_back(ir::make_statement(touch));
    return context_.element(access, touch);
  }

  ExprPtr walked_position(const Owner& index) {
    const Axis& axis = context_.axis(index);
    const distribution::ArrayShape& shape = context_.arrays[index.array].shape;
    for (Walk* walk : walks_) {
      const auto shift = context_.shift(index, walk->owner);
      if (!shift) continue;
      if (axis.table)
        return shift == 0 && !shape.windows[index.dimension].full ? walk->round : nullptr;
      ExprPtr& distance = walk->distances[{index.array, index.dimension, *shift}];
      if (!distance) {
        // Adding whole rounds keeps what is divided above zero.
        const Index rounds = std::abs(*shift) / (axis.block * axis.owners) + 1;
        const Index cut = -*shift - floor_divide(-*shift, axis.block) * axis.block;
        const Long start = cut == 0 ? Long(0) : Long(walk->piece_start);
        const Long blocks = (start + (*shift + rounds * axis.owners * axis.block)) / axis.block;
        const Long section = (blocks + shape.sections_below(index.dimension)) % axis.owners;
        const Long carry = (context_.coordinate(axis) + blocks) / axis.owners - rounds;
        const Long value = section * shape.section_pitch(index.dimension) +
                           (carry - blocks + rounds * axis.owners) * axis.block + *shift;
        distance = code_.keep("distance", value, walk->declarations).expr;
        walk->cuts.insert(cut);
      }
      return (Long(walk->round) * axis.block + walk->offset + distance).expr;
    }
    return nullptr;
  }

  /// The body of the node's loop, with `value` for its counter.
  Stmt body_of(const Node& node, const Long& value) {
    Stmt body = write(node.children[1]);
    const ExprPtr counter = code_.variable(node.stmt->loop.counted->counter);
    const ExprPtr& plain = ir::without_casts(value.expr);
    const bool same = ir::same_type(*plain->type, *counter->type);
    code_.substitute(body,
                     {{counter->id, same ? plain : ir::make_cast(counter->type, value.expr)}});
    return body;
  }

  void reduce_block(const Node& node, Stmts& out) {
    const ir::Bounds bounds = *bounds_of(*node.stmt);
    const Axis& axis = context_.axis(*node.reduced);
    const Linear& subscript = node.reduced->subscript;
    Long own_first = context_.coordinate(axis) * axis.block;
    Long own_end = own_first + axis.block;
    if (const Part* part = part_of(axis)) {
      own_end = own_first + part->end;
      own_first = own_first + part->first;
    }
    const Long offset = value_of(without(subscript, bounds.counter));
    const Long low = ceiling(own_first - offset, factor_of(subscript, bounds.counter));
    const Long high = ceiling(own_end - offset, factor_of(subscript, bounds.counter)) - 1;
    const Long start = value_of(bounds.first);
    const bool rises = bounds.step > 0;
    const Index stride = std::abs(bounds.step);
    const Long skipped = (greatest(rises ? low - start : start - high, 0) + (stride - 1)) / stride;
    const Long last = value_of(bounds.last);
    const Long first = code_.keep("first", start + skipped * bounds.step, out);
    const Long end =
        code_.keep("end", rises ? least(last, high) + 1 : greatest(last, low) - 1, out);
    const ir::Variable old = code_.program.variables[bounds.counter];
    const bool is_int = old.type->is_signed && old.type->bytes == 4 && axis.extent < Index{1} << 30;
    const ExprPtr counter = code_.variable(old.name, is_int ? old.type : ir::long_type());
    out.push_back(
        code_.loop(counter, first, end, {body_of(node, counter)}, *node.stmt, bounds.step));
    out.back().loop.id = node.stmt->loop.id;
  }

  void reduce_walk(const Node& node, Stmts& out) {
    const ir::Bounds bounds = *bounds_of(*node.stmt);
    const Owner& owner = *node.reduced;
    const Axis& axis = context_.axis(owner);
    const Stmt& loop = *node.stmt;
    const Index block = axis.table ? 1 : axis.block;
    const Linear offset = without(owner.subscript, bounds.counter);
    const Long first =
        code_.keep("first", context_.count_below(owner, value_of(bounds.first + offset)), out);
    const Long end =
        code_.keep("end", context_.count_below(owner, value_of(bounds.last + offset) + 1), out);
    const auto inner = [&](const char* name) {
      return block == 1 ? Long(0).expr : code_.variable(name);
    };
    Walk walk{owner, code_.variable("round"), inner("offset"), inner("start")};
    const Long index =
        axis.table
            ? context_.member(axis, walk.round)
            : (Long(walk.round) * axis.owners + context_.coordinate(axis)) * block + walk.offset;
    walks_.push_back(&walk);
    Stmt body = body_of(node, index - value_of(offset));
    walks_.pop_back();
    if (block == 1) {
      out.insert(out.end(), walk.declarations.begin(), walk.declarations.end());
      out.push_back(code_.loop(walk.round, first, end, {std::move(body)}, loop));
      out.back().loop.id = loop.loop.id;
      return;
    }
    const ExprPtr piece = code_.variable("piece");
    const auto cut_at = [&](const Long& number) {
      Long value = block;
      Index at = std::ssize(walk.cuts);
      for (const auto& cut : std::views::reverse(walk.cuts)) {
        value = choose(comparison(number, Operator::Equal, --at), cut, value);
      }
      return value;
    };
    Stmts each{ir::make_declare(walk.piece_start->id, cut_at(piece).expr)};
    each.insert(each.end(), walk.declarations.begin(), walk.declarations.end());
    const Long done = Long(walk.round) * block;
    Long from = greatest(walk.piece_start, first - done);
    Long to = least(cut_at(Long(piece) + 1), end - done);
    const Part* part = part_of(axis);
    from = code_.keep("from", part != nullptr ? greatest(from, part->first) : from, each);
    to = code_.keep("to", part != nullptr ? least(to, part->end) : to, each);
    each.push_back(code_.loop(walk.offset, from, to, {std::move(body)}, loop));
    each.back().loop.id = loop.loop.id;
    Stmt pieces = code_.loop(piece, 0, std::ssize(walk.cuts), std::move(each), loop);
    out.push_back(code_.loop(walk.round, first / block, (end + (block - 1)) / block,
                             {std::move(pieces)}, loop));
    auto& parallel = context_.parallel;
    if (parallel.contains(loop.loop.id)) parallel[out.back().loop.id] = parallel.at(loop.loop.id);
  }

  Context& context_;
  Code& code_;
  const Nest& nest_;
  const std::vector<Part>& parts_;
  std::vector<Walk*> walks_;
  int statement_ = -1;
};

}  // namespace

Stmt with_elements(const Stmt& stmt, const Elements& elements, bool whole) {
  Stmt copy = stmt;
  if (!whole) copy.body.clear();
  const auto change = [&](const ExprPtr& expr) -> ExprPtr {
    const auto found = elements.find(expr.get());
    return found == elements.end() ? nullptr : found->second;
  };
  ir::change_each_stmt(copy, [&](Stmt& each) {
    change_own_exprs(each, [&](const ExprPtr& own) { return ir::replace(own, change); });
  });
  return copy;
}

Stmt write_executor(Context& context, const Nest& nest, const std::vector<Part>& parts) {
  return ExecutorWriter(context, nest, parts).write(nest.tree);
}

}  // namespace loopcast::spmd
