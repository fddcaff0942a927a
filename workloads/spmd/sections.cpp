#include "workloads/spmd/sections.hpp"

#include <algorithm>
#include <cstdlib>

#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/constant_loops.hpp"

namespace loopcast::spmd {
namespace {

using distribution::Subscript;
using distribution::Term;
using distribution::Triplet;

/// A read stands for at most so many sections.
constexpr Index most_offsets = 1024;

class SectionWriter {
 public:
  SectionWriter(Context& context, const Nest& nest, const Reference& read, const Variables& pinned,
                std::vector<Linear>& arguments)
      : context_(context), nest_(nest), read_(read), pinned_(pinned), arguments_(arguments) {}

  distribution::Section write() {
    section_ = {.array = read_.access.array, .statement = read_.statement, .local = read_.local};
    for (const Stmt* loop : read_.loops) add_loop(*loop);
    for (const Owner& owner : read_.owners) {
      section_.ties.push_back({owner.array, owner.dimension, subscript(owner.subscript)});
    }
    std::set<int> taken;
    for (const Linear& value : read_.access.subscripts) {
      const auto [plain, modulus] = unwrapped(value);
      Subscript made = subscript(plain);
      made.modulus = modulus;
      if (modulus > 0) section_.exact = false;
      if (made.variable >= 0 && !taken.insert(made.variable).second) {
        made = {add_range({}), 1};  // A diagonal becomes the box around it.
        context_.arrays[section_.array].shape.windows[section_.subscripts.size()].full |=
            !read_.local;
      }
      section_.subscripts.push_back(made);
    }
    return std::move(section_);
  }

 private:
  bool is_fixed(const Linear& value) const { return context_.is_fixed(value, nest_.uses.written); }

  Term term(const Linear& value) {
    const Index constant = value.constant_term();
    if (value.constant()) return {constant};
    auto known = std::ranges::find(arguments_, value - constant);
    if (known == arguments_.end()) known = arguments_.insert(known, value - constant);
    return {constant, static_cast<int>(known - arguments_.begin())};
  }

  int add_range(const Triplet& range) {
    section_.exact = false;
    section_.ranges.push_back(range);
    return static_cast<int>(section_.ranges.size()) - 1;
  }

  /// From the least value to the greatest, as far as they are known.
  Triplet hull(const Linear& value) {
    Triplet range;
    for (const bool greatest : {false, true}) {
      const auto end = extreme(nest_, read_.loops, value, greatest);
      if (end && is_fixed(*end)) (greatest ? range.last : range.first) = term(*end);
    }
    return range;
  }

  void add_loop(const Stmt& loop) {
    const auto bounds = bounds_of(loop);
    if (!bounds || !is_fixed(bounds->first) || !is_fixed(bounds->last)) {
      section_.exact = false;
      return;
    }
    if (pinned_.contains(bounds->counter)) return section_.ranges.push_back({{0}, {0}});
    variables_[linear_of(context_.code.variable(bounds->counter))] =
        static_cast<int>(section_.ranges.size());
    section_.ranges.push_back({term(bounds->first), term(bounds->last), bounds->step});
  }

  /// Whatever varies in it is one variable, which a tie with the same varying part shares.
  Subscript subscript(const Linear& value) {
    Linear varying =
        terms_where(value, [&](const ExprPtr& atom) { return !is_fixed(linear_of(atom)); });
    const Term offset = term(value - varying);
    const std::vector<ir::Term> parts = terms_of(varying);
    if (parts.empty()) return {.offset = offset};
    const Index scale = parts.size() == 1 ? parts[0].factor : 1;
    if (parts.size() == 1) varying = linear_of(parts[0].atom);
    const auto [entry, added] = variables_.try_emplace(varying);
    if (added) entry->second = add_range(hull(varying));
    return {entry->second, scale, offset};
  }

  Context& context_;
  const Nest& nest_;
  const Reference& read_;
  const Variables& pinned_;  ///< The counters of which the read stands for one value only.
  std::vector<Linear>& arguments_;
  distribution::Section section_;
  std::map<Linear, int> variables_;
};

void make_room(Context& context, const Reference& read) {
  for (const Owner& index : context.owners_of(read.access)) {
    distribution::Window& window = context.arrays[index.array].shape.windows[index.dimension];
    std::optional<Index> shift;
    for (const Owner& owner : read.owners) shift = shift ? shift : context.shift(index, owner);
    const Axis& axis = context.axis(index);
    if (!shift || (axis.table && shift != 0) || std::abs(*shift) >= axis.extent) {
      window.full = true;
      continue;
    }
    window.below = std::max(window.below, -*shift);
    window.above = std::max(window.above, *shift);
  }
}

/// Whether the counter only moves a dealt subscript away from that of the rank's own element.
bool is_offset(const Context& context, const Reference& read, int counter) {
  const auto counts = [&](const Linear& value) { return mentions(value, {counter}); };
  if (std::ranges::any_of(read.owners, counts, &Owner::subscript)) return false;
  return std::ranges::any_of(context.owners_of(read.access), [&](const Owner& index) {
    const Linear plain = unwrapped(index.subscript).first;
    const Linear rest = without(plain, counter);
    const auto is_in_rest = [&](const ir::Term& term) {
      return rest.coefficient({term.atom}) != 0;
    };
    const auto is_origin = [&](const Owner& own) {
      return !own.subscript.constant() && std::ranges::all_of(terms_of(own.subscript), is_in_rest);
    };
    return factor_of(plain, counter) != 0 && std::ranges::any_of(read.owners, is_origin);
  });
}

/// The read once for each value of its offsets, as in a[i + di][j + dj]. Their counters go to
/// `pinned`.
std::vector<Reference> at_each_offset(Context& context, const Reference& read, Variables& pinned) {
  std::vector<Reference> reads{read};
  for (const Stmt* loop : read.loops) {
    const auto steps = constant_steps(context.code.program, *loop);
    if (!steps || steps->count == 0 || steps->count > most_offsets / std::ssize(reads)) continue;
    const ExprPtr counter = context.code.variable(loop->loop.counted->counter);
    if (!is_offset(context, read, counter->id)) continue;
    pinned.insert(counter->id);
    for (const Reference& general : std::exchange(reads, {})) {
      for (Index at = 0; at < steps->count; ++at) {
        const ExprPtr value = ir::make_integer(steps->first + at * steps->step, counter->type);
        for (Linear& subscript : reads.emplace_back(general).access.subscripts) {
          subscript = linear_of(substituted(value_of(subscript).expr, {{counter->id, value}}));
        }
      }
    }
  }
  return reads;
}

/// Whether a subscript differs from rank to rank only by a shift. `own` are the counters whose
/// values differ, and `counters` those of all loops around it.
bool only_shifts(const ExprPtr& subscript, const Variables& own, const Variables& counters) {
  if (!mentions(subscript, own) || subscript->kind == Expr::Kind::Variable) return true;
  const auto shifts = [&](int side) {
    return only_shifts(subscript->operands[side], own, counters);
  };
  if (subscript->kind == Expr::Kind::Cast) return subscript->type->bytes >= 4 && shifts(0);
  if (subscript->kind == Expr::Kind::Unary) return shifts(0);
  if (subscript->kind != Expr::Kind::Binary) return false;
  const auto is_fixed = [&](int side) {
    return !mentions(subscript->operands[side], counters) &&
           !ir::any_expr(subscript->operands[side],
                         [](const Expr& part) { return part.kind >= Expr::Kind::Index; });
  };
  switch (subscript->op) {
    case Operator::Add:
    case Operator::Subtract:
      return shifts(0) && shifts(1);
    case Operator::Multiply:
      return (is_fixed(0) && shifts(1)) || (is_fixed(1) && shifts(0));
    case Operator::Remainder:  // The neighbour on a ring.
      return is_fixed(1) && shifts(0) &&
             !ir::any_expr(subscript->operands[0],
                           [](const Expr& part) { return part.op == Operator::Multiply; });
    default:
      return false;
  }
}

/// Whether what the statement itself touches, and the way that it goes, hangs on no index data.
bool accesses_alike(const Stmt& stmt, const LoopChain& loops, const Variables& own) {
  Variables counters;
  for (const Stmt* loop : loops) {
    if (loop->loop.counted) counters.insert(loop->loop.counted->counter);
  }
  const auto differs = [&](const ExprPtr& part) {
    return (part->type->is_integer() || part->type->is_pointer()) && mentions(part, own);
  };
  const auto varies = [&](const Expr& part) {
    if (part.kind == Expr::Kind::Index ||
        (part.kind == Expr::Kind::Binary && part.type->is_pointer()))
      return !only_shifts(part.operands[1], own, counters) ||
             (part.operands[0]->kind == Expr::Kind::Index && differs(part.operands[0]));
    if (part.kind == Expr::Kind::Call) return std::ranges::any_of(part.operands, differs);
    if (part.kind == Expr::Kind::Assign)
      return part.type->is_pointer() && differs(part.operands[1]);
    const bool steers = stmt.kind == Stmt::Kind::If || stmt.expr->type->is_floating();
    return steers && ir::is_comparison(part.op) && std::ranges::any_of(part.operands, differs);
  };
  return !ir::any_expr(stmt.expr, varies) &&
         (stmt.kind != Stmt::Kind::Declare || !stmt.expr || !differs(stmt.expr)) &&
         (stmt.kind != Stmt::Kind::If || stmt.expr->kind == Expr::Kind::Binary ||
          !differs(stmt.expr));
}

/// Whether every loop, branch and access is alike on all ranks, given the bounds of the reduced
/// loops.
bool note_shares(Context& context, const Nest& nest, const Node& node, LoopChain loops,
                 Variables own) {
  const Stmt& stmt = *node.stmt;
  if (stmt.kind == Stmt::Kind::Loop) loops.push_back(&stmt);
  if (!node.any_of.empty()) return false;
  Owners owners = node.guards;
  if (node.reduced) owners.push_back(*node.reduced);
  for (const Owner& owner : owners) {
    const auto first = extreme(nest, loops, owner.subscript, false);
    const auto last = extreme(nest, loops, owner.subscript, true);
    if (!first || !last || !first->constant() || !last->constant()) return false;
    if (context.axis(owner).table) return false;
    context.out.shares.push_back(
        {owner.array, owner.dimension, {*first->constant(), *last->constant() + 1}});
  }
  const bool steers = stmt.kind == Stmt::Kind::If ||
                      context.has_integer(context.uses(stmt.expr).written) ||
                      (stmt.kind == Stmt::Kind::Declare && context.has_integer({stmt.variable}));
  const bool on_data = stmt.kind == Stmt::Kind::If && mentions(stmt.expr, context.opaque);
  if ((steers && !on_data && mentions(stmt.expr, own)) || mentions(stmt.loop.condition, own) ||
      mentions(stmt.loop.advance, own) || !accesses_alike(stmt, loops, own)) {
    return false;
  }
  if (node.reduced) own.insert(stmt.loop.counted->counter);
  return std::ranges::all_of(node.children, [&](const Node& child) {
    return note_shares(context, nest, child, loops, own);
  });
}

}  // namespace

void describe(Context& context, const Nest& nest, const Reference& read, Description& description) {
  Variables pinned;
  int statement = read.statement * static_cast<int>(most_offsets);
  for (Reference& each : at_each_offset(context, read, pinned)) {
    each.statement = statement++;
    description.exchange.sections.push_back(
        SectionWriter(context, nest, each, pinned, description.arguments).write());
    make_room(context, each);
  }
}

void note_shares(Context& context, const Nest& nest) {
  if (!note_shares(context, nest, nest.tree, {}, {})) context.out.uniform = false;
}

}  // namespace loopcast::spmd
