#include "workloads/spmd/context.hpp"

#include <algorithm>

#include "workloads/ir/fold.hpp"

namespace loopcast::spmd {

using distribution::OwnerTable;

Context::Context(Spmd& out, std::vector<Array>& arrays)
    : out(out), arrays(arrays), code(out.program) {
  rank = code.keep("rank", host_call(Call::Rank), prologue).expr;
  for (const Array& array : arrays) {
    const distribution::ArrayShape& shape = array.shape;
    const ExprPtr whole = code.variable(array.variable);
    if (shape.in_place) {
      storage.push_back(whole);
      continue;
    }
    const Index outside =
        array.inspected && out.communication.ranks > 1 ? shape.layout.elements() : 0;
    storage.push_back(code.array(array.name, ir::innermost_element(whole->type),
                                 shape.box_elements() + shape.scratch + outside));
    opaque.insert({array.variable, storage.back()->id});
  }
}

bool Context::has_integer(const Variables& variables) const {
  return std::ranges::any_of(
      variables, [&](int id) { return id >= 0 && code.program.variables[id].type->is_integer(); });
}

Owners Context::owners_of(const Access& access) const {
  Owners owners;
  for (int at = 0; at < std::ssize(access.subscripts); ++at) {
    if (axis(access.array, at).owners > 1)
      owners.push_back({access.array, at, access.subscripts[at]});
  }
  return owners;
}

std::optional<Index> Context::shift(const Owner& owner, const Owner& other) const {
  if (!axis(owner).aligned_with(axis(other))) return {};
  return (owner.subscript - other.subscript).constant();
}

bool Context::includes(const Owners& owners, const Owner& owner) const {
  return std::ranges::any_of(owners, [&](const Owner& other) { return shift(owner, other) == 0; });
}

bool Context::includes_all(const Owners& owners, const Owners& some) const {
  return std::ranges::all_of(some, [&](const Owner& owner) { return includes(owners, owner); });
}

Long Context::coordinate(const Axis& axis) {
  ExprPtr& known = coordinates_[{axis.rank_stride, axis.owners}];
  if (!known)
    known = code.keep("owner", Long(rank) / axis.rank_stride % axis.owners, prologue).expr;
  return known;
}

Long Context::lookup(const Axis& axis, std::vector<Index> OwnerTable::* column, const Long& index) {
  const std::vector<Index>& values = *axis.table.*column;
  ExprPtr& table = tables_[&values];
  if (!table) {
    table = code.array("owner tables", ir::integer_type(), std::ssize(values));
    code.program.variables[table->id].initializer = nullptr;
    code.program.variables[table->id].values = {axis.table, &values};
  }
  return ir::make_index(table, index.expr);
}

Long Context::owner(const Owner& owner) {
  const Axis& dealt = axis(owner);
  const Long index = value_of(owner.subscript);
  if (dealt.table) return lookup(dealt, &OwnerTable::owner, index);
  return dealt.kind == Axis::Kind::Cyclic ? index / dealt.block % dealt.owners
                                          : index / dealt.block;
}

ExprPtr Context::is_among(const Owners& owners) {
  ExprPtr test;
  for (const Owner& each : owners) {
    test = both(test, comparison(owner(each), Operator::Equal, coordinate(axis(each))));
  }
  return test;
}

Long Context::rank_of(const Owners& owners) {
  Long sum = 0;
  for (const Owner& each : owners) sum = sum + owner(each) * axis(each).rank_stride;
  return sum;
}

Long Context::count_below(const Owner& owner, const Long& index) {
  const Axis& dealt = axis(owner);
  if (dealt.table) return host_call(Call::CountBelow, {owner.array, owner.dimension, index});
  const Long inside = greatest(index, 0);
  const Index round = dealt.block * dealt.owners;
  return inside / round * dealt.block +
         least(greatest(inside % round - coordinate(dealt) * dealt.block, 0), dealt.block);
}

Long Context::member(const Axis& axis, const Long& local) {
  return lookup(axis, &OwnerTable::members,
                lookup(axis, &OwnerTable::starts, coordinate(axis)) + local);
}

Long Context::position(const Owner& index) {
  const Axis& dealt = axis(index);
  const distribution::ArrayShape& shape = arrays[index.array].shape;
  const distribution::Window& window = shape.windows[index.dimension];
  Long value = value_of(index.subscript);
  if (dealt.kind == Axis::Kind::Whole) return value;
  const Long own = coordinate(dealt);
  if (dealt.kind == Axis::Kind::Block) {
    return window.full ? value : value - own * dealt.block + window.below;
  }
  if (dealt.table) {
    const Long place = lookup(dealt, &OwnerTable::place, value);
    return window.full ? place : place - lookup(dealt, &OwnerTable::starts, own);
  }
  const Long section =
      value / dealt.block - own + (shape.sections_below(index.dimension) + dealt.owners);
  return section % dealt.owners * shape.section_pitch(index.dimension) +
         value / (dealt.block * dealt.owners) * dealt.block + value % dealt.block;
}

Long Context::place(const Access& access, const std::function<ExprPtr(const Owner&)>& known) {
  const distribution::ArrayShape& shape = arrays[access.array].shape;
  if (shape.in_place) return number(access);
  Long sum = 0;
  for (int at = 0; at < std::ssize(access.subscripts); ++at) {
    const Owner index{access.array, at, access.subscripts[at]};
    const ExprPtr cheaper = known ? known(index) : nullptr;
    sum = sum * shape.side(at) + (cheaper ? cheaper : position(index));
  }
  return sum;
}

Long Context::number(const Access& access) const {
  Linear sum;
  for (int at = 0; at < std::ssize(access.subscripts); ++at) {
    sum = sum * axis(access.array, at).extent + access.subscripts[at];
  }
  return value_of(sum);
}

ExprPtr Context::element(const Access& access, const Long& place) const {
  if (arrays[access.array].shape.in_place) return access.expr;
  return ir::make_index(ir::with_position(storage[access.array], access.expr->position),
                        place.expr);
}

}  // namespace loopcast::spmd
