#include "workloads/ir/builder.hpp"

#include <memory>
#include <utility>

#include "workloads/ir/fold.hpp"

namespace loopcast::ir {
namespace {

bool is(const Long& value, std::int64_t number) { return integer_value(value.expr) == number; }

}  // namespace

Long operator+(const Long& a, const Long& b) {
  if (is(a, 0) || is(b, 0)) return is(a, 0) ? b : a;
  return make_binary(Operator::Add, a.expr, b.expr);
}
Long operator-(const Long& a, const Long& b) {
  return is(b, 0) ? a : make_binary(Operator::Subtract, a.expr, b.expr);
}
Long operator*(const Long& a, const Long& b) {
  if (is(a, 0) || is(b, 0)) return 0;
  if (is(a, 1) || is(b, 1)) return is(a, 1) ? b : a;
  return make_binary(Operator::Multiply, a.expr, b.expr);
}
Long operator/(const Long& a, const Long& b) {
  return is(b, 1) ? a : make_binary(Operator::Divide, a.expr, b.expr);
}
Long operator%(const Long& a, const Long& b) {
  return is(b, 1) ? Long(0) : make_binary(Operator::Remainder, a.expr, b.expr);
}
Long least(const Long& a, const Long& b) { return make_binary(Operator::Min, a.expr, b.expr); }
Long greatest(const Long& a, const Long& b) { return make_binary(Operator::Max, a.expr, b.expr); }

ExprPtr comparison(const Long& a, Operator op, const Long& b) {
  return make_binary(op, a.expr, b.expr);
}

ExprPtr both(const ExprPtr& a, const ExprPtr& b) {
  return a && b ? make_binary(Operator::And, a, b) : a ? a : b;
}

Long choose(const ExprPtr& condition, const Long& then, const Long& otherwise) {
  return make_conditional(condition, then.expr, otherwise.expr);
}

ExprPtr make_host_call(int id, std::string name, const std::vector<Long>& arguments) {
  auto call = std::make_shared<Expr>(*make_builtin(Builtin::Host, std::move(name), long_type()));
  call->id = id;
  for (const Long& argument : arguments) call->operands.push_back(argument.expr);
  return call;
}

Stmt assign(const ExprPtr& target, const ExprPtr& value, Operator op) {
  return make_statement(make_assign(target, make_cast(target->type, value), op));
}

Stmt when(const ExprPtr& condition, std::vector<Stmt> then) {
  Stmt block = make_block(std::move(then));
  return condition ? make_if(condition, std::move(block)) : block;
}

Stmt allocate(const ExprPtr& pointer, const Long& elements) {
  const ExprPtr bytes = make_cast(size_type(), (elements * pointer->type->element->bytes).expr);
  const ExprPtr block = make_builtin(Builtin::Allocate, "malloc", pointer_to(void_type()), {bytes});
  return assign(pointer, with_position(block, pointer->position));
}

Stmt release(const ExprPtr& pointer) {
  return make_statement(make_builtin(Builtin::Free, "free", void_type(),
                                     {make_cast(pointer_to(void_type()), pointer)}));
}

ExprPtr Builder::variable(const std::string& name, const TypePtr& type) {
  const Position& position = program.functions[function_].position;
  const Variable local{.name = name, .type = type, .function = function_, .position = position};
  return variable(append_variable(program, local)->id);
}

Long Builder::keep(const std::string& name, const Long& value, std::vector<Stmt>& out) {
  if (is_literal(value.expr)) return value;
  const ExprPtr made = variable(name);
  out.push_back(make_declare(made->id, value.expr));
  return made;
}

Stmt Builder::loop(const ExprPtr& counter, const Long& first, const Long& end,
                   std::vector<Stmt> body, const Stmt& like, std::int64_t step) {
  Stmt made{.kind = Stmt::Kind::Loop,
            .position = like.position,
            .body = {make_declare(counter->id, nullptr)},
            .loop = {.id = program.loop_count++, .label = like.loop.label}};
  made.body.push_back(make_block(std::move(body)));
  set_header(made, {counter->id, make_cast(counter->type, first.expr),
                    step > 0 ? Operator::Less : Operator::Greater,
                    make_cast(counter->type, end.expr), make_integer(step, counter->type)});
  return made;
}

void Builder::set_header(Stmt& loop, const CountedLoop& header) const {
  const ExprPtr counter = make_variable(program, header.counter, loop.position);
  loop.body[0] = loop.body[0].kind == Stmt::Kind::Declare
                     ? make_declare(header.counter, header.first, loop.position)
                     : assign(counter, header.first);
  loop.loop.condition =
      make_binary(header.compare, make_cast(header.limit->type, counter), header.limit);
  if (!loop.loop.advance) loop.loop.advance = make_assign(counter, header.step, Operator::Add);
  loop.loop.counted = header;
}

}  // namespace loopcast::ir
