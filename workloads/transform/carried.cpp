#include "workloads/transform/carried.hpp"

#include <span>

#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/fold.hpp"

namespace loopcast::transform {

using ir::ExprPtr;
using ir::Stmt;

Carried::Carried(ir::Program& program, const TileableNest& nest, const ir::Level& outermost)
    : position_(outermost.loop->position),
      in_team_(nest.shared && !outermost.head->directive.combined) {
  ir::Builder code(program, nest.function);
  for (const ir::Bounds& loop : std::span(nest.bounds).first(nest.bounds.size() - 1)) {
    const ir::Long trips = greatest(loop.trips(), 1);
    index_ = index_ * trips + loop.steps_to(linear_of(code.variable(loop.counter)));
    count_ = count_ * trips;
  }
  for (const int id : nest.form.carried) {
    const ExprPtr scalar = code.variable(id);
    const ExprPtr array =
        code.variable(program.variables[id].name + "_carried", ir::pointer_to(scalar->type));
    scalars_.push_back({with_position(scalar, position_), with_position(array, position_)});
  }
}

Stmt Carried::once(std::vector<Stmt> steps, bool shares_arrays) const {
  Stmt block = ir::make_block(std::move(steps), position_);
  if (!in_team_) return block;
  ir::Directive single{ir::Directive::Kind::Single};
  for (const Scalar& scalar : scalars_) {
    if (shares_arrays) single.copy_privates.push_back(scalar.array->id);
  }
  return make_directive(std::move(single), std::move(block));
}

void Carried::allocate(std::vector<Stmt>& out) const {
  std::vector<Stmt> steps;
  for (const auto& [variable, array] : scalars_) {
    out.push_back(ir::make_declare(array->id, nullptr, position_));
    steps.push_back(ir::allocate(array, count_));
  }
  if (!steps.empty()) out.push_back(once(std::move(steps), true));
}

void Carried::release(std::vector<Stmt>& out) const {
  std::vector<Stmt> steps;
  steps.reserve(scalars_.size());
  for (const Scalar& scalar : scalars_) steps.push_back(ir::release(scalar.array));
  if (!steps.empty()) out.push_back(once(std::move(steps), false));
}

void Carried::save(std::vector<Stmt>& out) const {
  for (const auto& [variable, array] : scalars_)
    out.push_back(assign(ir::make_index(array, index_.expr), variable));
}

void Carried::restore(std::vector<Stmt>& out) const {
  for (const auto& [variable, array] : scalars_)
    out.push_back(assign(variable, ir::make_index(array, index_.expr)));
}

}  // namespace loopcast::transform
