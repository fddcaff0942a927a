// Lowering: calls, which are inlined, and the library functions.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "workloads/c/front_end.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/skeleton/arithmetic.hpp"
#include "workloads/skeleton/lowering.hpp"

namespace loopcast::skeleton {
namespace {

using ir::Builtin;
using ir::Expr;
constexpr std::size_t most_steps = 2'000'000;

/// What a pointer pointed to before it was cast to void *, with arrays taken apart.
ir::TypePtr element_behind(ir::ExprPtr pointer) {
  while (pointer->kind == Expr::Kind::Cast && pointer->type->element &&
         pointer->type->element->kind == ir::Type::Kind::Void) {
    pointer = pointer->operands[0];
  }
  const ir::TypePtr element =
      pointer->type->element ? ir::innermost_element(pointer->type->element) : ir::void_type();
  return element->bytes > 0 && element->bytes <= 4096 ? element : ir::integer_type(1, false);
}

/// Whether its text shows that.
bool is_multiple(const ir::ExprPtr& value, std::int64_t factor) {
  const Expr& plain = *ir::without_casts(value);
  if (factor == 1 || plain.kind == Expr::Kind::Integer) return plain.integer % factor == 0;
  return plain.kind == Expr::Kind::Binary && plain.op == ir::Operator::Multiply &&
         (is_multiple(plain.operands[0], factor) || is_multiple(plain.operands[1], factor));
}

const ir::Stmt* last_statement(const ir::Stmt& stmt) {
  return stmt.kind == ir::Stmt::Kind::Block && !stmt.body.empty() ? last_statement(stmt.body.back())
                                                                  : &stmt;
}

}  // namespace

Lowering::Value Lowering::call(int function, const std::vector<ir::ExprPtr>& arguments) {
  const ir::Function& callee = program_.functions[function];
  if (callee.unsupported) throw Error(*callee.unsupported);
  if (out_.size() > most_steps) {
    fail(fmt::format("with its calls inlined, the program has more than {} operations", most_steps),
         "predict one part at a time with --entry");
  }
  const ir::Position caller = out_.position;
  const std::string name = assigned_name_;
  std::vector<Value> values;
  for (const auto& argument : arguments) {
    values.push_back(value(*argument));
    for (Register& part : values.back()) part = out_.freeze(part);
  }
  for (std::size_t index = 0; index < std::min(values.size(), callee.parameters.size()); ++index) {
    bind(callee.parameters[index], values[index]);
  }
  if (callee.never_inlined || callee.stands_for_library) out_.act(Op::Call, long_scalar, false);
  Bindings copies;
  for (const auto& [id, original] : static_places_) {
    if (places_[id].address != original.address || places_[id].registers != original.registers)
      copies.emplace(id, std::exchange(places_[id], original));
  }
  const std::size_t storage_before = skeleton_.storage.size();
  Value result;
  scoped(options_.scope_of_function, function, [&] {
    frames_.push_back(
        {.exit = {out_.new_label(), open_scopes_.size()}, .last = last_statement(callee.body)});
    statement(callee.body);
    out_.place_label(frames_.back().exit.label);
    result = std::move(frames_.back().result);
    frames_.pop_back();
  });
  restore(copies);
  // An allocating wrapper's one block takes the caller's name for it.
  if (callee.result->is_pointer() && skeleton_.storage.size() == storage_before + 1 &&
      skeleton_.storage.back().origin == Storage::Origin::Heap) {
    skeleton_.storage.back().name = name;
  }
  out_.position = caller;
  while (result.size() < leaves(callee.result).size()) result.push_back(out_.constant(0));
  return result;
}

Register Lowering::mathematical(const Expr& expr) {
  const Scalar result = scalar_of(*expr.type);
  const Scalar type = expr.operands.empty() ? result : scalar_of(*expr.operands[0]->type);
  Value operands;
  for (const auto& operand : expr.operands) {
    operands.push_back(out_.convert(scalar(operand), scalar_of(*operand->type), type));
  }
  operands.resize(3, no_register);
  out_.position = expr.position;
  const Register x = operands[0];
  if (!type.is_floating() && expr.name.ends_with("abs")) {
    return out_.compute(Op::Max, type, x, out_.compute(Op::Negate, type, x));
  }
  if (operands[2] != no_register && expr.name.find("fma") != std::string::npos) {
    return out_.compute(Op::Add, type, out_.compute(Op::Multiply, type, x, operands[1]),
                        operands[2]);
  }
  const int row = find_math_function(expr.name);
  if (math_function(row).name == "pow" && operands[1] == out_.constant(2.0, type)) {
    return out_.compute(Op::Multiply, type, x, x);
  }
  return out_.convert(out_.compute(Op::Math, type, x, operands[1], no_register, row), type, result);
}

Register Lowering::allocate(const Expr& expr) {
  Storage storage{.name = assigned_name_, .origin = Storage::Origin::Heap};
  storage.zeroed = expr.builtin == Builtin::AllocateZeroed;
  storage.anonymous = storage.exposed = !timed_;
  const Register bytes = scalar(expr.operands[0]);
  out_.position = expr.position;
  skeleton_.storage.push_back(std::move(storage));
  return out_.act(Op::Allocate, pointer_scalar, true, bytes,
                  static_cast<int>(skeleton_.storage.size()) - 1);
}

void Lowering::for_each_element(Register count, bool library,
                                const std::function<void(Register)>& body) {
  Loop loop{.counter = out_.variable(),
            .limit = out_.freeze(count),
            .step = out_.constant(1),
            .library = library};
  out_.assign(loop.counter, out_.constant(0));
  out_.loop(loop, [&] { body(loop.counter); });
}

Register Lowering::fill_or_copy(const Expr& expr) {
  const Register to = out_.freeze(scalar(expr.operands[0]));
  const Register from = out_.freeze(scalar(expr.operands[1]));
  const Register bytes = scalar(expr.operands[2]);
  out_.position = expr.position;
  const ir::TypePtr byte_type = ir::integer_type(1, false);
  ir::TypePtr element = element_behind(expr.operands[0]);
  if (expr.builtin == Builtin::Copy) {
    // Values pass through whole only between elements of one size.
    const ir::TypePtr source = element_behind(expr.operands[1]);
    if (element->bytes == 1 ||
        (element->is_record() && source->bytes > 1 && !ir::same_type(*element, *source)))
      element = source->is_record() && element->is_record() ? byte_type : source;
  }
  const bool before = std::exchange(out_.costless, true);
  const Register count = out_.compute_long(Op::Divide, bytes, size_of(element));
  Value filling;
  if (expr.builtin == Builtin::Fill) {
    constexpr Scalar word_scalar{Scalar::Kind::Unsigned, 8};
    const Register byte = out_.compute(Op::BitAnd, word_scalar, from, out_.constant(0xff));
    const Register word =
        out_.compute(Op::Multiply, word_scalar, byte, out_.constant(0x0101010101010101));
    for (const Leaf& leaf : leaves(element)) {
      filling.push_back(
          leaf.type->is_integer() ? out_.convert(word, word_scalar, scalar_of(*leaf.type)) : word);
    }
  }
  out_.costless = before;
  const auto move = [&](const ir::TypePtr& type, Register first, Register number, bool backwards) {
    const Register last = out_.compute_long(Op::Subtract, number, out_.constant(1));
    for_each_element(number, true, [&](Register index) {
      if (backwards) index = out_.compute_long(Op::Subtract, last, index);
      if (first != no_register) index = out_.compute_long(Op::Add, index, first);
      const auto at = [&](Register base) { return element_at(base, type, index); };
      write(at(to),
            expr.builtin == Builtin::Copy ? read(at(from), type)
            : type == element             ? filling
                                          : Value{from},
            type);
    });
  };
  const auto move_rest = [&](bool backwards) {
    if (is_multiple(expr.operands[2], element->bytes)) return;
    const Register rest = out_.compute_long(Op::Remainder, bytes, size_of(element));
    out_.branch(rest, [&] {
      move(byte_type, out_.compute_long(Op::Subtract, bytes, rest), rest, backwards);
    });
  };
  const auto move_all = [&](bool backwards) {
    if (backwards) move_rest(true);
    move(element, no_register, count, backwards);
    if (!backwards) move_rest(false);
  };
  if (expr.name.ends_with("memmove")) {
    out_.branch(
        out_.compute(Op::Less, pointer_scalar, from, to), [&] { move_all(true); },
        [&] { move_all(false); });
  } else {
    move_all(false);
  }
  return to;
}

Lowering::Value Lowering::builtin(const Expr& expr) {
  const auto in_team = [&](Op op, std::int64_t alone) {
    return in_team_ ? out_.act(op, int_scalar, true) : out_.constant(alone);
  };
  const auto with_operand = [&](Op op, int detail = -1) {
    out_.act(op, long_scalar, false, scalar(expr.operands[0]), detail);
    return Value{};
  };
  const bool uses_48_bits = expr.name.ends_with("48");
  switch (expr.builtin) {
    case Builtin::Math:
      return {mathematical(expr)};
    case Builtin::Allocate:
    case Builtin::AllocateZeroed:
      return {allocate(expr)};
    case Builtin::Free:
      return with_operand(Op::Free);
    case Builtin::Fill:
    case Builtin::Copy:
      return {fill_or_copy(expr)};
    case Builtin::Random: {
      RandomKind kind = uses_48_bits ? RandomKind::Long48 : RandomKind::Rand;
      if (expr.type->is_floating()) kind = RandomKind::Double48;
      return {
          out_.act(Op::Random, scalar_of(*expr.type), true, no_register, static_cast<int>(kind))};
    }
    case Builtin::SeedRandom:
      return with_operand(Op::SeedRandom,
                          static_cast<int>(uses_48_bits ? RandomKind::Long48 : RandomKind::Rand));
    case Builtin::ThreadNumber:
      return {in_team(Op::ThreadNumber, 0)};
    case Builtin::ThreadCount:
      return {in_team(Op::ThreadCount, 1)};
    case Builtin::InParallel:
      if (!in_region_) return {out_.constant(0)};
      return {out_.compute(Op::Less, int_scalar, out_.constant(1),
                           out_.act(Op::ThreadCount, int_scalar, true))};
    case Builtin::MaxThreads:
      if (expr.name == "omp_get_num_procs") return {out_.constant(options_.cores)};
      return {out_.act(Op::MaxThreads, int_scalar, true)};
    case Builtin::SetThreadCount:
      if (regions_ > 0) {
        fail("omp_set_num_threads inside a parallel region cannot be modelled",
             "call it before the region, or use a num_threads clause");
      }
      skeleton_.sets_thread_count = true;
      return with_operand(Op::SetThreadCount);
    case Builtin::Host: {
      Value arguments;
      for (const auto& operand : expr.operands) arguments.push_back(out_.freeze(scalar(operand)));
      const Register answer = out_.variable();
      out_.position = expr.position;
      out_.signal(Signal::Host, expr.id, answer).arguments = std::move(arguments);
      return {answer};
    }
    case Builtin::Exit:
      out_.signal(Signal::Stop);
      return {};
    default:
      for (const auto& operand : expr.operands) value(*operand);
      out_.position = expr.position;
      if (!c::is_input(expr.name)) return {out_.act(Op::Unknown, scalar_of(*expr.type), true)};
      skeleton_.inputs.push_back({expr.position, assigned_number_});
      return {out_.act(Op::Unknown, scalar_of(*expr.type), true, no_register,
                       static_cast<int>(skeleton_.inputs.size()) - 1)};
  }
}

}  // namespace loopcast::skeleton
