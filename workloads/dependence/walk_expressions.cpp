// The walker's expressions and library calls.
#include <fmt/core.h>

#include "workloads/c/front_end.hpp"
#include "workloads/dependence/integers.hpp"
#include "workloads/dependence/walker.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::dependence {

Value Walker::evaluate(const Expr& expr) {
  const auto& operands = expr.operands;
  switch (expr.kind) {
    case Expr::Kind::Integer:
      return expr.type->is_integer() ? arithmetic(Operator::None, {}, {}, expr) : Value{};
    case Expr::Kind::Variable:
    case Expr::Kind::Index:
    case Expr::Kind::Member:
    case Expr::Kind::Dereference:
      return expr.type->is_array() ? Value{} : load(locate(expr));
    case Expr::Kind::Unary:
      if (expr.op == Operator::Not) return {1 - condition(*operands[0])};
      return arithmetic(Operator::Subtract, {expr.op == Operator::BitNot ? -1 : 0},
                        evaluate(*operands[0]), expr);
    case Expr::Kind::Binary:
      return binary(expr);
    case Expr::Kind::Assign:
      return assign(expr);
    case Expr::Kind::Conditional:
      return choose(expr);
    case Expr::Kind::Cast:
      return cast(expr);
    case Expr::Kind::AddressOf:
      return {.address = locate(*operands[0]).address};
    case Expr::Kind::Call:
      return call(expr);
    case Expr::Kind::Builtin:
      return builtin(expr);
    case Expr::Kind::Float:
    case Expr::Kind::List:
      for (const ir::ExprPtr& operand : operands) evaluate(*operand);
  }
  return unknown(*expr.type, "");
}

// With `None` for `op`, the literal that `expr` is.
Value Walker::arithmetic(Operator op, const Value& a, const Value& b, const Expr& expr) {
  if (!expr.type->is_integer()) return {};
  try {
    if (op == Operator::None) return {convert(symbols_, expr.integer, *expr.type)};
    return {calculate(symbols_, op, a.number, b.number, *expr.type)};
  } catch (const TooComplex&) {
    return unknown(*expr.type, "");
  }
}

Poly Walker::condition(const Expr& expr) {
  const Value value = evaluate(expr);
  if (expr.type->is_integer()) return symbols_.truth(value.number);
  return unknown_condition();
}

Value Walker::choose(const Expr& conditional) {
  const auto yield = [&](int arm) {
    const Value value = evaluate(*conditional.operands[arm]);
    current_.values[result_slot] = value;
  };
  branch(condition(*conditional.operands[0]), [&] { yield(1); }, [&] { yield(2); });
  return std::move(current_.values.extract(result_slot).mapped());
}

Value Walker::cast(const Expr& expr) {
  const Expr& operand = *expr.operands[0];
  const ir::Type& from = *operand.type;
  if (from.is_array()) {
    Address address = locate(operand).address;
    address.steps.push_back({.stride = size_of(*from.element)});
    if (from.extent) address.steps.back().extent = extent_of(from);
    return {.address = std::move(address)};
  }
  if (expr.type->kind == ir::Type::Kind::Bool) return {condition(operand)};
  const Value value = evaluate(operand);
  if (from.is_integer() && expr.type->is_integer()) {
    const bool holds_all =
        expr.type->bytes > from.bytes && (expr.type->is_signed || !from.is_signed);
    return holds_all ? value : Value{convert(symbols_, value.number, *expr.type)};
  }
  const bool null = from.is_integer() && value.number == 0;
  if (expr.type->is_pointer() && (from.is_pointer() || null)) return {.address = value.address};
  if (value.address.region >= 0 && expr.type->is_integer())
    model_.handed.insert(value.address.region);
  return unknown(*expr.type, ir::to_text(program_, expr));
}

Value Walker::binary(const Expr& expr) {
  const Expr& left = *expr.operands[0];
  const Expr& right = *expr.operands[1];
  if (expr.op == Operator::And || expr.op == Operator::Or) {
    const Poly first = condition(left);
    Poly second = 0;
    branch(expr.op == Operator::And ? first : 1 - first, [&] { second = condition(right); }, [] {});
    return {expr.op == Operator::And ? symbols_.both(first, second)
                                     : symbols_.either(first, second)};
  }
  const Value a = evaluate(left);
  Value b = evaluate(right);
  if (expr.op == Operator::Comma) return b;
  if (expr.type->is_pointer()) return {.address = moved(a.address, expr.op, b.number, *expr.type)};
  if (left.type->is_integer() && right.type->is_integer()) return arithmetic(expr.op, a, b, expr);
  if (!ir::is_comparison(expr.op)) return unknown(*expr.type, "");
  return {unknown_condition()};
}

Address Walker::moved(const Address& address, Operator op, const Poly& elements,
                      const ir::Type& pointer) {
  return advance(address, unwrapped(symbols_, elements) * (op == Operator::Subtract ? -1 : 1),
                 *pointer.element);
}

Value Walker::assign(const Expr& expr) {
  const Expr& target = *expr.operands[0];
  const Expr& source = *expr.operands[1];
  Value value = evaluate(source);
  const Access place = locate(target);
  Value old;
  if (expr.op != Operator::None) {
    old = load(place);
    if (target.type->is_pointer()) {
      value = {.address = moved(old.address, expr.op, value.number, *target.type)};
    } else if (target.type->is_integer() && source.type->is_integer()) {
      const bool shifts = expr.op == Operator::ShiftLeft || expr.op == Operator::ShiftRight;
      const Expr& typed = shifts ? target : source;
      value = arithmetic(expr.op, {convert(symbols_, old.number, *typed.type)}, value, typed);
      value.number = convert(symbols_, value.number, *target.type);
    } else {
      value = unknown(*target.type, "");
    }
  }
  store(place, value);
  if (target.kind == Expr::Kind::Variable && survey_.tracks(target.id)) {
    set_value(target.id, value);
    value = value_of(target.id);
  }
  return expr.yields_old ? old : value;
}

Value Walker::builtin(const Expr& expr) {
  using ir::Builtin;
  const auto& operands = expr.operands;
  std::vector<Value> arguments;
  arguments.reserve(operands.size());
  for (const ir::ExprPtr& operand : operands) arguments.push_back(evaluate(*operand));
  const auto calls = [&](const char* consequence) {
    return fmt::format("it calls {} on line {}, {}", expr.name, expr.position.line, consequence);
  };
  switch (expr.builtin) {
    case Builtin::Math:
      if (survey_.reads_errno && expr.type->is_floating() && !expr.name.starts_with("fabs"))
        hinder(calls("which may set errno, of which each thread has its own"));
      if (!expr.name.ends_with("abs") || !expr.type->is_integer()) break;
      return {symbols_.maximum(arguments[0].number, -arguments[0].number)};
    case Builtin::Allocate:
    case Builtin::AllocateZeroed:
      if (expr.name == "alloca") hinder(calls("whose memory a thread would give back too soon"));
      return {.address = new_region({.kind = Region::Kind::Allocation})};
    case Builtin::Free:
      touch_range(*operands[0], arguments[0].address, std::nullopt, true);
      break;
    case Builtin::Copy:
      touch_range(*operands[1], arguments[1].address, arguments[2].number, false);
      [[fallthrough]];
    case Builtin::Fill:
      touch_range(*operands[0], arguments[0].address, arguments[2].number, true);
      if (expr.builtin == Builtin::Copy && recording_)
        model_.accesses.back().stored = unknown(*operands[0]->type, "").address.region;
      return arguments[0];
    case Builtin::Random:
    case Builtin::SeedRandom:
      hinder(calls("whose numbers come in one sequence"));
      break;
    case Builtin::ThreadNumber:
    case Builtin::ThreadCount:
    case Builtin::InParallel:
    case Builtin::SetThreadCount:
      if (team_ < 0) hinder(calls("which acts differently in a parallel loop"));
      if (expr.builtin != Builtin::ThreadNumber) break;
      return {symbols_.function(thread_number, {}, team_, {.low = 0})};
    case Builtin::Host:
      hinder("a policy steers it");
      break;
    case Builtin::MaxThreads:
      break;
    case Builtin::Exit:
      hinder(calls("which ends the program"));
      current_.alive = 0;
      break;
    case Builtin::Skipped:
      // A failed assertion ends the program in any order of the iterations.
      if (expr.name != "assert" || loop_ < 0) {
        for (const int variable : expr.mentions) touch_printed(expr, variable);
      }
      if (expr.name.starts_with("omp_") && expr.name.ends_with("_lock") && is_unseen_code(expr))
        obscure(fmt::format("the lock on line {} is not set and unset in one block",
                            expr.position.line));
      if (is_unseen_code(expr)) {
        hand_over(expr, arguments);
        unseen_code(
            fmt::format("what {} on line {} does cannot be seen", expr.name, expr.position.line));
      } else if (expr.name != "assert" && !expr.name.starts_with("__builtin_")) {
        hinder(calls("which has to happen in order"));
      }
  }
  Value result = is_unseen_code(expr) ? from_unseen_code(*expr.type, expr.name + "()")
                                      : unknown(*expr.type, expr.name + "()");
  if (result.number.symbol() >= 0)
    symbols_[result.number.symbol()].is_input = c::is_input(expr.name);
  return result;
}

}  // namespace loopcast::dependence
