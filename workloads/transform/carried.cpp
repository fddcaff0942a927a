#include "workloads/transform/carried.hpp"

#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"

namespace loopcast::transform {

using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;

Carried::Carried(ir::Program& program, const TileableNest& nest, const std::vector<Level>& levels,
                 const std::vector<Range>& ranges)
    : position_(levels[0].loop->position),
      in_team_(nest.shared && !levels[0].head->directive.combined) {
  const auto variable = [&](int id) {
    return ir::with_position(ir::make_variable(id, program.variables[id].type), position_);
  };
  const ExprPtr one = ir::make_integer(1, ir::long_type());
  for (std::size_t level = 0; level + 1 < nest.loops.size(); ++level) {
    const Range& range = ranges[level];
    const ExprPtr counter =
        ir::make_cast(ir::long_type(), variable(levels[level].loop->loop.counted->counter));
    const ExprPtr place = range.steps_to(counter);
    const ExprPtr trips = ir::make_binary(Operator::Max, range.trips(), one);
    index_ = level == 0
                 ? place
                 : ir::make_binary(Operator::Add,
                                   ir::make_binary(Operator::Multiply, index_, trips), place);
    count_ = level == 0 ? trips : ir::make_binary(Operator::Multiply, count_, trips);
  }
  for (const int id : nest.form.carried) {
    const ir::TypePtr pointer = ir::pointer_to(program.variables[id].type);
    program.variables.push_back({.name = program.variables[id].name + "_carried",
                                 .type = pointer,
                                 .declared_type = pointer,
                                 .function = nest.function,
                                 .position = position_});
    scalars_.push_back({variable(id), variable(static_cast<int>(program.variables.size()) - 1)});
  }
}

Stmt Carried::once(std::vector<Stmt> steps, bool shares_arrays) const {
  Stmt block = ir::make_block(std::move(steps), position_);
  if (!in_team_) return block;
  Stmt single{.kind = Stmt::Kind::Directive,
              .position = position_,
              .directive = {.kind = ir::Directive::Kind::Single}};
  single.body.push_back(std::move(block));
  if (shares_arrays) {
    for (const Scalar& scalar : scalars_)
      single.directive.copy_privates.push_back(scalar.array->id);
  }
  return single;
}

void Carried::allocate(std::vector<Stmt>& out) const {
  std::vector<Stmt> steps;
  for (const auto& [variable, array] : scalars_) {
    out.push_back(ir::make_declare(array->id, nullptr, position_));
    const ExprPtr bytes = ir::make_binary(Operator::Multiply, count_,
                                          ir::make_integer(variable->type->bytes, ir::long_type()));
    const ExprPtr block =
        ir::make_builtin(ir::Builtin::Allocate, "malloc", ir::pointer_to(ir::void_type()),
                         {ir::make_cast(ir::size_type(), bytes)});
    steps.push_back(ir::make_statement(
        ir::make_assign(array, ir::make_cast(array->type, ir::with_position(block, position_)))));
  }
  if (!steps.empty()) out.push_back(once(std::move(steps), true));
}

void Carried::release(std::vector<Stmt>& out) const {
  std::vector<Stmt> steps;
  steps.reserve(scalars_.size());
  for (const Scalar& scalar : scalars_) {
    steps.push_back(ir::make_statement(
        ir::make_builtin(ir::Builtin::Free, "free", ir::void_type(), {scalar.array})));
  }
  if (!steps.empty()) out.push_back(once(std::move(steps), false));
}

void Carried::save(std::vector<Stmt>& out) const {
  for (const auto& [variable, array] : scalars_)
    out.push_back(ir::make_statement(ir::make_assign(ir::make_index(array, index_), variable)));
}

void Carried::restore(std::vector<Stmt>& out) const {
  for (const auto& [variable, array] : scalars_)
    out.push_back(ir::make_statement(ir::make_assign(variable, ir::make_index(array, index_))));
}

}  // namespace loopcast::transform
