#include "workloads/c/linear.hpp"

#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::c {
namespace {

using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;

ExprPtr value_in_iteration(const ir::Program& program, const Linear& linear,
                           const ir::CountedLoop& loop) {
  const auto wide = [](const ExprPtr& value) { return ir::make_cast(ir::long_type(), value); };
  const ExprPtr counter = ir::make_variable(program, loop.counter);
  ExprPtr earlier = ir::make_binary(Operator::Subtract, wide(counter), wide(loop.first));
  if (ir::integer_value(loop.step) != 1)
    earlier = ir::make_binary(Operator::Divide, earlier, wide(loop.step));
  const ExprPtr offset = ir::make_binary(Operator::Multiply, earlier, wide(linear.step));
  if (linear.start->type->is_pointer()) return ir::make_binary(Operator::Add, linear.start, offset);
  return ir::make_cast(linear.start->type,
                       ir::make_binary(Operator::Add, wide(linear.start), offset));
}

void finish(const ir::Program& program, Stmt& loop, const Linear& linear) {
  ir::change_each_stmt(loop.body[1], [&](Stmt& stmt) {
    if (!stmt.expr || stmt.expr->kind != ir::Expr::Kind::Assign) return;
    if (!stmt.expr->operands[1]->is_variable(linear.start->id)) return;
    if (linear.variable->id == loop.loop.counted->counter) {
      stmt = Stmt{};
    } else {
      stmt.expr =
          ir::make_assign(linear.variable, value_in_iteration(program, linear, *loop.loop.counted));
    }
  });
}

}  // namespace

Stmt begin_linear(Stmt& shared_loop, const Linear& linear) {
  shared_loop.directive.last_privates.push_back(linear.variable->id);
  Stmt& body = shared_loop.body[0].body[1];
  body = ir::make_block({ir::make_statement(ir::make_assign(linear.variable, linear.start)), body},
                        body.position);
  return ir::make_declare(linear.start->id, linear.variable, shared_loop.position);
}

void finish_linears(ir::Program& program, const std::vector<Linear>& linears) {
  for (const Linear& linear : linears) {
    ir::Function& function = program.functions[program.variables[linear.start->id].function];
    ir::change_each_stmt(function.body, [&](Stmt& stmt) {
      if (is_directive(stmt, ir::Directive::Kind::For)) finish(program, stmt.body[0], linear);
    });
  }
}

}  // namespace loopcast::c
