#include "workloads/transform/carried.hpp"

#include <span>

#include "workloads/ir/builder.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/fold.hpp"

namespace loopcast::transform {

Carried carry_scalars(ir::Program& program, const TileableNest& nest, const ir::Level& outermost) {
  if (nest.form.carried.empty()) return {};
  const ir::Position& position = outermost.loop->position;
  ir::Builder code(program, nest.function);
  ir::Long index = 0, count = 1;
  for (const ir::Bounds& loop : std::span(nest.bounds).first(nest.bounds.size() - 1)) {
    const ir::Long trips = greatest(loop.trips(), 1);
    index = index * trips + loop.steps_to(linear_of(code.variable(loop.counter)));
    count = count * trips;
  }
  Carried made;
  ir::Stmt allocations{.position = position}, releases{.position = position};
  ir::Directive single{ir::Directive::Kind::Single};
  for (const int id : nest.form.carried) {
    const ir::ExprPtr scalar = with_position(code.variable(id), position);
    const std::string name = program.variables[id].name + "_carried";
    const ir::ExprPtr array =
        with_position(code.variable(name, pointer_to(scalar->type)), position);
    made.allocate.push_back(ir::make_declare(array->id, nullptr, position));
    allocations.body.push_back(ir::allocate(array, count));
    single.copy_privates.push_back(array->id);
    releases.body.push_back(ir::release(array));
    made.save.push_back(assign(ir::make_index(array, index.expr), scalar));
    made.restore.push_back(assign(scalar, ir::make_index(array, index.expr)));
  }
  // Where a whole team meets the nest, one thread looks after the arrays.
  const bool in_team = nest.shared && !outermost.head->directive.combined;
  made.allocate.push_back(in_team ? make_directive(single, allocations) : allocations);
  made.release.push_back(in_team ? ir::make_directive({single.kind}, releases) : releases);
  return made;
}

}  // namespace loopcast::transform
