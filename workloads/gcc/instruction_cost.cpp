#include "workloads/gcc/instruction_cost.hpp"

#include <algorithm>
#include <bit>

#include "models/core/core_model.hpp"
#include "workloads/skeleton/arithmetic.hpp"

namespace loopcast::gcc {
namespace {

using enum cost::Unit;
using cost::InstructionCost;
using cost::Unit;
using skeleton::Op;
using skeleton::Scalar;
using skeleton::Step;

class Pricer {
 public:
  Pricer(const skeleton::Skeleton& skeleton, const Machine& machine, const Compiler& compiler,
         int lanes)
      : skeleton_(skeleton), machine_(machine), compiler_(compiler), lanes_(lanes) {}

  InstructionCost price(const Instruction& one, bool outer) {
    const Step& step = *one.step;
    const int bytes =
        step.op == Op::Convert ? std::max(step.type.bytes, step.from.bytes) : step.type.bytes;
    if (lanes_ > 1)
      copies_ = std::max(1.0, static_cast<double>(lanes_ * bytes) / compiler_.vector_bytes);
    if (one.reference != nullptr) {
      access(one, outer);
    } else if (!skeleton::is_pure(step.op)) {
      effect(step);
    } else if (step.op == Op::Move || step.op == Op::Field) {
      if (compiler_.level == 0) spill();
    } else if (step.type.kind == Scalar::Kind::Complex) {
      complex(step);
    } else if (step.type.is_floating() || (step.op == Op::Convert && step.from.is_floating())) {
      floating(one);
    } else {
      integer(step);
    }
    return cost_;
  }

 private:
  /// `count` instructions, of which `depth` wait for each other.
  void run(Unit unit, const Operation& operation, double count = 1, double depth = 1) {
    cost_.run(core_, unit, operation, count * copies_, depth);
  }

  void call(double count, double share = 1) { cost_.call(core_, count, share); }

  /// Without optimization, every variable lives on the stack.
  void spill() {
    run(Stores, core_.store);
    run(Loads, core_.load, 1, 0);
  }

  void access(const Instruction& one, bool outer) {
    const Step& step = *one.step;
    const bool contiguous = outer || one.reference->motion == skeleton::Motion::Invariant ||
                            std::abs(one.reference->stride.value_or(0)) == step.type.bytes;
    if (lanes_ > 1 && !contiguous) {  // Element by element, each put into or taken from a vector.
      copies_ = lanes_;
      run(Adders, core_.add, 0.5, 0);
    }
    if (compiler_.level == 0) run(Loads, core_.load, 2, 0);
    if (compiler_.level == 0) run(Integers, core_.integer, 3, 0);
    if (step.op == Op::Store) return run(Stores, core_.store, 1, 0);
    run(Loads, core_.load, 1, 0);
    if (!machine_.caches.empty())
      cost_.latency_cycles = machine_.caches.front().latency_s * core_.clock_hz;
  }

  void effect(const Step& step) {
    if (step.op == Op::Random && !is_draw(step)) call(1);
    if (step.op == Op::Atomic)
      cost_.usage.cycles[Issue] += machine_.runtime.atomic.at(1) * core_.clock_hz;
  }

  void complex(const Step& step) {
    if (step.op == Op::Math) return call(2);
    if (step.op == Op::Multiply || step.op == Op::Divide) run(Multipliers, core_.multiply, 4);
    if (step.op == Op::Divide) run(Divider, core_.divide, 3, 2);
    run(Adders, core_.add, 2);
  }

  void divide(const Operation& operation, const Step& step) {
    cost_.divide(core_, operation, step.type.bytes, copies_, lanes_ / copies_);
  }

  void mathematical(const Step& step) {
    using Cost = skeleton::MathFunction::Cost;
    const skeleton::MathFunction& function = skeleton::math_function(step.detail);
    if (function.cost == Cost::SquareRoot) return divide(core_.square_root, step);
    if (function.cost == Cost::Call)
      return call(lanes_ > 1 ? lanes_ / 2.0 : 1,
                  cost::call_share(core_, function.name, step.type.bytes));
    if (function.cost == Cost::Choice && !compiler_.fast_math) run(Integers, core_.integer, 6, 2);
    run(Adders, {core_.add.per_cycle, 1});
  }

  void floating(const Instruction& one) {
    const Step& step = *one.step;
    if (step.op == Op::Math) return mathematical(step);
    if (step.op == Op::Convert) return cost_.convert(core_, copies_);
    if (one.fused) return run(Multipliers, {core_.multiply.per_cycle, core_.add.latency_cycles});
    if (step.op == Op::Multiply) return run(Multipliers, core_.multiply);
    if (step.op == Op::Divide) {
      const auto& divisor = skeleton_.constants[step.b];
      const bool power_of_two = divisor && static_cast<std::uint64_t>(*divisor) << 12 == 0;
      if (power_of_two || (divisor && compiler_.fast_math)) return run(Multipliers, core_.multiply);
      return divide(core_.divide, step);
    }
    // A choice is mostly part of a minimum.
    if (step.op == Op::Select || step.op == Op::Negate) return run(Adders, core_.add, 0.5, 0);
    run(Adders, core_.add);
  }

  void integer(const Step& step) {
    const auto constant =
        step.b == skeleton::no_register ? std::nullopt : skeleton_.constants[step.b];
    const bool shifts = constant && std::has_single_bit(static_cast<std::uint64_t>(*constant));
    const bool divides = step.op == Op::Divide || step.op == Op::Remainder;
    if (divides && !constant) return run(Divider, core_.integer_divide);
    if ((divides || step.op == Op::Multiply) && !shifts)
      run(IntegerMultiplier, core_.integer_multiply, step.op == Op::Remainder ? 2 : 1);
    if (step.op == Op::Multiply && !shifts) return;
    const double count = divides ? 3 : step.op == Op::Min || step.op == Op::Max ? 2 : 1;
    if (lanes_ > 1)
      return run(Adders, {core_.add.per_cycle * 2, core_.integer.latency_cycles}, count / 2);
    run(Integers, core_.integer, count, count);
  }

  const skeleton::Skeleton& skeleton_;
  const Machine& machine_;
  const Core& core_ = machine_.core;
  const Compiler& compiler_;
  int lanes_;
  double copies_ = 1;  ///< Instructions that it takes to cover all the lanes.
  InstructionCost cost_;
};

}  // namespace

InstructionCost instruction_cost(const Instruction& instruction, const skeleton::Skeleton& skeleton,
                                 const Machine& machine, const Compiler& compiler, int lanes,
                                 bool outer) {
  return Pricer(skeleton, machine, compiler, lanes).price(instruction, outer);
}

}  // namespace loopcast::gcc
