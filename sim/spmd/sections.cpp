#include "sim/spmd/sections.hpp"

#include <algorithm>
#include <cstdlib>

#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

using distribution::Range;
using distribution::Subscript;
using distribution::Term;

class SectionWriter {
 public:
  SectionWriter(Context& context, const Nest& nest, const Reference& read,
                std::vector<ExprPtr>& arguments)
      : context_(context), nest_(nest), read_(read), arguments_(arguments) {}

  distribution::Section write() {
    section_ = {.array = read_.access.array, .statement = read_.statement, .local = read_.local};
    for (const Stmt* loop : read_.loops) add_loop(*loop);
    for (const Owner& owner : read_.owners) {
      section_.ties.push_back({owner.array, owner.dimension, subscript(owner.subscript)});
    }
    std::set<int> taken;
    for (const Linear& value : read_.access.subscripts) {
      const auto parts = wrapped(value);
      Subscript made = subscript(parts ? parts->first : value);
      if (parts) made.modulus = parts->second;
      if (parts) section_.exact = false;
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
  Term term(Linear value) {
    const Index constant = std::exchange(value.constant, 0);
    if (value.terms.empty()) return {constant};
    const ExprPtr expr = value.value().expr;
    auto known = std::ranges::find(arguments_, fingerprint(expr), fingerprint);
    if (known == arguments_.end()) known = arguments_.insert(known, expr);
    return {constant, static_cast<int>(known - arguments_.begin())};
  }

  int add_range(const Range& range) {
    section_.exact = false;
    section_.ranges.push_back(range);
    return static_cast<int>(section_.ranges.size()) - 1;
  }

  /// From the least value to the greatest, as far as they are known.
  Range hull(const Linear& value) {
    Range range;
    for (const bool greatest : {false, true}) {
      const auto end = extreme(nest_, read_.loops, value, greatest);
      if (end && is_invariant(context_, nest_, *end))
        (greatest ? range.last : range.first) = term(*end);
    }
    return range;
  }

  void add_loop(const Stmt& loop) {
    const auto bounds = bounds_of(loop);
    if (!bounds || !is_invariant(context_, nest_, bounds->first) ||
        !is_invariant(context_, nest_, bounds->last)) {
      section_.exact = false;
      return;
    }
    variables_[fingerprint(linear_of(context_.code.variable(bounds->counter)).value().expr)] =
        static_cast<int>(section_.ranges.size());
    section_.ranges.push_back({term(bounds->first), term(bounds->last), bounds->step});
  }

  /// Whatever varies in it is one variable, which a tie with the same varying part shares.
  Subscript subscript(const Linear& value) {
    Linear varying;
    for (const auto& [key, part] : value.terms) {
      if (!is_invariant(context_, nest_, {{{key, part}}})) varying.terms[key] = part;
    }
    const Term offset = term(value - varying);
    if (varying.terms.empty()) return {.offset = offset};
    const Index scale =
        varying.terms.size() == 1 ? std::exchange(varying.terms.begin()->second.factor, 1) : 1;
    const auto [entry, added] = variables_.try_emplace(fingerprint(varying.value().expr));
    if (added) entry->second = add_range(hull(varying));
    return {entry->second, scale, offset};
  }

  Context& context_;
  const Nest& nest_;
  const Reference& read_;
  std::vector<ExprPtr>& arguments_;
  distribution::Section section_;
  std::map<std::string, int> variables_;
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

/// Whether every loop and branch is the same on all ranks, given the bounds of the reduced loops.
bool note_shares(Context& context, const Nest& nest, const Node& node,
                 std::vector<const Stmt*> loops, Variables own) {
  const Stmt& stmt = *node.stmt;
  if (stmt.kind == Stmt::Kind::Loop) loops.push_back(&stmt);
  Owners owners = node.guards;
  if (node.reduced) owners.push_back(*node.reduced);
  for (const Owner& owner : owners) {
    const auto first = extreme(nest, loops, owner.subscript, false);
    const auto last = extreme(nest, loops, owner.subscript, true);
    if (!first || !last || !first->terms.empty() || !last->terms.empty()) return false;
    if (context.axis(owner).table) return false;
    context.out.shares.push_back(
        {owner.array, owner.dimension, {first->constant, last->constant + 1}});
  }
  const auto counter = stmt.loop.counted ? stmt.loop.counted->counter : -1;
  const bool steers =
      stmt.kind == Stmt::Kind::If ||
      std::ranges::any_of(uses_of(context.code.program, stmt.expr).written,
                          [&](int id) {
                            return id >= 0 && context.code.program.variables[id].type->is_integer();
                          }) ||
      (stmt.kind == Stmt::Kind::Declare &&
       context.code.program.variables[stmt.variable].type->is_integer());
  const bool on_data = stmt.kind == Stmt::Kind::If && mentions(stmt.expr, context.opaque);
  if ((steers && !on_data && mentions(stmt.expr, own)) || mentions(stmt.loop.condition, own)) {
    return false;
  }
  if (node.reduced) own.insert(counter);
  return std::ranges::all_of(node.children, [&](const Node& child) {
    return note_shares(context, nest, child, loops, own);
  });
}

}  // namespace

void describe(Context& context, const Nest& nest, const Reference& read, Description& description) {
  description.exchange.sections.push_back(
      SectionWriter(context, nest, read, description.arguments).write());
  make_room(context, read);
}

void note_shares(Context& context, const Nest& nest) {
  if (!note_shares(context, nest, nest.tree, {}, {})) context.out.uniform = false;
}

}  // namespace loopcast::spmd
