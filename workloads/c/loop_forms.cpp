#include "workloads/c/loop_forms.hpp"

#include <string>
#include <utility>

#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/fold.hpp"

namespace loopcast::c {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;

/// Whether it adds to or subtracts from a variable.
bool is_step(const ExprPtr& expr) {
  return expr && expr->kind == Expr::Kind::Assign &&
         expr->operands[0]->kind == Expr::Kind::Variable &&
         (expr->op == Operator::Add || expr->op == Operator::Subtract);
}

/// The test of `variable` after a step of one that equals `old compare limit` before it; or null.
ExprPtr test_after_step(const ExprPtr& variable, bool rises, Operator compare,
                        const ExprPtr& limit) {
  const ir::TypePtr& type = variable->type;
  if (!type->is_signed && compare == Operator::Greater && ir::integer_value(limit) == 0)
    compare = Operator::NotEqual;
  if (compare == Operator::NotEqual && ir::integer_value(limit) == 0)
    return ir::make_converted(compare, variable, ir::make_integer(rises ? 1 : -1, type));
  if (!type->is_signed || !limit->type->is_signed || type->bytes < 4) return nullptr;
  if (compare != (rises ? Operator::Less : Operator::Greater)) return nullptr;
  return ir::make_converted(rises ? Operator::LessEqual : Operator::GreaterEqual, variable, limit);
}

/// The local pointer that alone steers `loop` and that only its header moves; or null.
ExprPtr walking_pointer(const ir::Program& program, const Stmt& loop) {
  const ExprPtr& condition = loop.loop.condition;
  const ExprPtr& advance = loop.loop.advance;
  if (!condition || !is_step(advance) || !advance->type->is_pointer() ||
      advance->type->element->bytes <= 0 || !ir::is_comparison(condition->op) ||
      condition->op == Operator::Equal) {
    return nullptr;
  }
  const ExprPtr& pointer = advance->operands[0];
  if (!ir::without_casts(condition->operands[0])->is_variable(pointer->id) ||
      !ir::same_type(*pointer->type, *condition->operands[1]->type)) {
    return nullptr;
  }
  const ir::Effects header = effects_of(
      program, ir::make_binary(Operator::Comma, condition->operands[1], advance->operands[1]));
  const bool is_moved = effects_of(program, loop.body[1]).may_change(pointer->id);
  const bool is_global = program.variables[pointer->id].function < 0;
  return is_moved || is_global || header.mentioned.contains(pointer->id) ? nullptr : pointer;
}

ExprPtr add_local(ir::Program& program, const ExprPtr& beside, std::string name,
                  const ir::TypePtr& type) {
  return ir::append_variable(program, {.name = std::move(name),
                                       .type = type,
                                       .function = program.variables[beside->id].function,
                                       .position = beside->position,
                                       .made_up = true});
}

/// Makes `loop` step `offset`, with `first_step` setting the pointer from it.
void count_offset(Stmt& loop, const ExprPtr& start, const ExprPtr& offset, Stmt first_step) {
  ExprPtr& condition = loop.loop.condition;
  const ExprPtr distance = ir::make_binary(Operator::Subtract, condition->operands[1], start);
  condition =
      ir::make_binary(condition->op, offset, copy_with(distance, &Expr::type, offset->type));
  loop.loop.advance = ir::make_assign(
      offset, ir::make_cast(offset->type, loop.loop.advance->operands[1]), loop.loop.advance->op);
  loop.body[1] = ir::make_block({std::move(first_step), std::move(loop.body[1])}, loop.position);
}

}  // namespace

void move_step_out_of_condition(Stmt& loop) {
  ir::Loop& header = loop.loop;
  if (!header.condition || header.advance || header.tests_last) return;
  const bool compares = ir::is_comparison(header.condition->op);
  const ExprPtr side = compares ? header.condition->operands[0] : header.condition;
  const bool widens = side->kind == Expr::Kind::Cast && side->type->is_integer() &&
                      side->type->bytes > side->operands[0]->type->bytes;
  const ExprPtr step = widens ? side->operands[0] : side;
  if (!is_step(step) || !step->type->is_integer() || ir::integer_value(step->operands[1]) != 1)
    return;
  const ExprPtr& variable = step->operands[0];
  const Operator compare = compares ? header.condition->op : Operator::NotEqual;
  const ExprPtr limit = compares ? header.condition->operands[1] : ir::make_integer(0);
  const ExprPtr test = step->yields_old
                           ? test_after_step(variable, step->op == Operator::Add, compare, limit)
                           : ir::make_converted(compare, variable, limit);
  if (!test) return;
  header.condition = test;
  header.advance = step;
  if (loop.body[0].kind != Stmt::Kind::Block)
    loop.body[0] = ir::make_block({loop.body[0]}, loop.position);
  loop.body[0].body.push_back(ir::make_statement(step));
}

void count_serial_pointer(ir::Program& program, Stmt& loop) {
  const ExprPtr pointer = walking_pointer(program, loop);
  if (!pointer) return;
  const ExprPtr start =
      add_local(program, pointer, program.variables[pointer->id].name + "_start", pointer->type);
  const ExprPtr offset = add_local(program, pointer, "offset", ir::long_type());
  const Stmt update =
      ir::make_statement(ir::make_assign(pointer, ir::make_binary(Operator::Add, start, offset)));
  Stmt first = std::exchange(loop.body[0], {});
  std::vector<Stmt> steps = first.kind == Stmt::Kind::Block ? first.body : std::vector{first};
  steps.push_back(ir::make_declare(start->id, pointer, loop.position));
  steps.push_back(ir::make_declare(offset->id, ir::make_integer(0, offset->type), loop.position));
  count_offset(loop, start, offset, update);
  steps.push_back(loop);
  steps.push_back(update);
  loop = ir::make_block(std::move(steps), loop.position);
}

void count_shared_pointer(ir::Program& program, Stmt& directive) {
  Stmt& loop = directive.body[0];
  const ExprPtr pointer = walking_pointer(program, loop);
  if (!pointer || directive.directive.collapse > 1) return;
  const Stmt first = loop.body[0];
  const bool declares = first.variable == pointer->id && first.expr;
  const bool assigns = first.expr && first.expr->kind == Expr::Kind::Assign &&
                       first.expr->op == Operator::None &&
                       ir::root_variable(first.expr->operands[0]) == pointer->id;
  if (!declares && !assigns) return;
  const ExprPtr start = declares ? first.expr : first.expr->operands[1];
  const ExprPtr offset = add_local(program, pointer, "offset", ir::long_type());
  const ExprPtr moved = ir::make_binary(Operator::Add, start, offset);
  loop.body[0] = ir::make_declare(offset->id, ir::make_integer(0, offset->type), loop.position);
  count_offset(loop, start, offset,
               declares ? ir::make_declare(pointer->id, moved, loop.position)
                        : ir::make_statement(ir::make_assign(pointer, moved)));
  if (!declares && !privatizes(directive.directive, pointer->id))
    directive.directive.privates.push_back(pointer->id);
}

}  // namespace loopcast::c
