#include "sim/read/program/step_compiler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/cache/memory_system.hpp"
#include "models/core/core_model.hpp"

namespace loopcast::reading {
namespace {

using cost::Pattern;
using skeleton::Op;
using skeleton::Step;

/// The instruction for a step, by its type. `Evaluate` serves for any that has no quicker one.
Opcode opcode_of(const Step& step) {
  using Table = std::map<Op, Opcode>;
  using enum Opcode;
  static const Table for_any{{Op::Move, Move},     {Op::Field, Offset}, {Op::Select, Select},
                             {Op::Chance, Chance}, {Op::Load, Load},    {Op::Store, Store}};
  static const Table for_int{
      {Op::Add, AddInt}, {Op::Subtract, SubtractInt}, {Op::Multiply, MultiplyInt}};
  static const Table for_long{
      {Op::Add, AddLong}, {Op::Subtract, SubtractLong}, {Op::Multiply, MultiplyLong}};
  static const Table for_plain{{Op::Less, Less},    {Op::LessEqual, LessEqual},
                               {Op::Equal, Equal},  {Op::NotEqual, NotEqual},
                               {Op::Min, Min},      {Op::Max, Max},
                               {Op::BitAnd, BitAnd}};
  // Only the widest unsigned values differ from their signed reading.
  const bool plain = !step.type.is_floating() &&
                     (step.type.kind != skeleton::Scalar::Kind::Unsigned || step.type.bytes < 8);
  if (for_any.contains(step.op)) return for_any.at(step.op);
  if (step.type == skeleton::pointer_scalar && step.op == Op::Add) return Offset;
  if (step.type == skeleton::int_scalar && for_int.contains(step.op)) return for_int.at(step.op);
  if (step.type == skeleton::long_scalar && for_long.contains(step.op)) return for_long.at(step.op);
  if (plain && for_plain.contains(step.op)) return for_plain.at(step.op);
  return skeleton::is_pure(step.op) ? Evaluate : Effect;
}

}  // namespace

StepCompiler::StepCompiler(const skeleton::Skeleton& skeleton, const ir::Program& program,
                           const Machine& machine, Code& code)
    : skeleton_(skeleton),
      program_(program),
      machine_(machine),
      code_(code),
      numbers_(skeleton.constants.size(), -1),
      uses_(skeleton.constants.size()) {
  new_register();  // Stands for an absent operand, and stays 0.
  skeleton::for_each_node(skeleton.nodes, [&](const skeleton::Node& node) {
    skeleton::for_each_input(node, [&](skeleton::Register input) { ++uses_[input]; });
    for (const Step& step : node.steps)
      skeleton::for_each_operand(step, [&](skeleton::Register operand) { ++uses_[operand]; });
    if (!node.loop.repetition) return;
    for (const auto& mover : node.loop.repetition->movers) {
      for (const auto& term : mover.bytes_per_count.terms()) {
        for (const skeleton::Register factor : term.first) ++uses_[factor];
      }
    }
  });
}

int StepCompiler::new_register() {
  code_.registers.push_back(0);
  return static_cast<int>(code_.registers.size()) - 1;
}

int StepCompiler::number(skeleton::Register source) {
  if (source == skeleton::no_register) return -1;
  named.insert(source);
  if (numbers_[source] < 0) {
    numbers_[source] = new_register();
    code_.registers.back() = skeleton_.constants[source].value_or(0);
  }
  return numbers_[source];
}

int StepCompiler::emit(const Instruction& instruction) {
  code_.site_of.push_back(site);
  code_.instructions.push_back(instruction);
  return here() - 1;
}

/// A sequential slot is followed by its twins, for the accesses that leap.
int StepCompiler::slot(const Step& step, Pattern pattern) {
  const std::string& name = skeleton_.references[step.detail].array;
  const auto [array, new_array] = arrays_.try_emplace(name, static_cast<int>(code_.arrays.size()));
  if (new_array) code_.arrays.push_back(name);
  const auto [entry, added] =
      slots_.try_emplace({site, array->second, pattern}, static_cast<int>(code_.slots.size()));
  if (!added) return entry->second;
  for (const Pattern kind : {Pattern::Sequential, pattern, Pattern::Piled}) {
    if (kind == Pattern::Piled && pattern != Pattern::Strided) break;
    code_.sites[site].slots.push_back(static_cast<int>(code_.slots.size()));
    code_.slots.push_back({site, array->second, kind});
  }
  if (std::ssize(code_.slots) > cost::most_slots) {
    throw Error(
        program_.locate(step.position),
        fmt::format(
            "with its calls inlined, the program has more than {} pairs of a loop and an array",
            cost::most_slots / 3),
        "predict one part at a time with --entry");
  }
  return entry->second;
}

WalkReference StepCompiler::reference(const Step& step) {
  const auto [entry, added] = references_.try_emplace(step.detail);
  if (!added) return entry->second;
  const skeleton::Reference& source = skeleton_.references[step.detail];
  WalkReference& made = entry->second;
  made.step = &step;
  const int first = slot(step, source.chained     ? Pattern::Chained
                               : source.irregular ? Pattern::Scattered
                                                  : Pattern::Strided);
  if (code_.slots[first + 1].pattern == Pattern::Strided) made.piled_slot = first + 2;
  made.tag = static_cast<cost::Request>(first) << cost::kind_bits |
             (source.write ? cost::write_kind : cost::read_kind);
  if (source.moving_stride &&
      std::abs(*source.moving_stride) > machine_.core.prefetch_reach * cost::first_line(machine_)) {
    made.tag += cost::next_slot;
  } else if (source.moving_stride != 0 && !(source.in_tiny_loop && source.moving_stride)) {
    made.trail = trails.emplace_back(new_register());
  }
  return made;
}

/// Folds the scaling of a subscript into the addition that is its only use.
bool StepCompiler::fuse_index(const Step& step) {
  if (code_.instructions.empty()) return false;
  Instruction& last = code_.instructions.back();
  if (last.op != Opcode::MultiplyLong || last.step->result != step.b || uses_[step.b] != 1 ||
      !skeleton_.constants[last.step->b] || last.step + 1 != &step)
    return false;
  last = {.op = Opcode::Index,
          .result = number(step.result),
          .a = number(step.a),
          .b = last.a,
          .immediate = *skeleton_.constants[last.step->b],
          .step = &step};
  return true;
}

void StepCompiler::compute(const Step& step) {
  if (!step.needed) return;
  const Opcode op = opcode_of(step);
  if (op == Opcode::Offset && fuse_index(step)) return;
  const auto operand = [&](skeleton::Register source) { return std::max(number(source), 0); };
  emit({.op = op,
        .result = operand(step.result),
        .a = operand(step.a),
        .b = operand(step.b),
        .c = operand(step.c),
        .step = &step});
}

void StepCompiler::compile(const Step& step) {
  if (skeleton_.is_cached(step)) {
    const WalkReference made = reference(step);
    const skeleton::Reference& source = skeleton_.references[step.detail];
    const bool is_picked = source.motion == skeleton::Motion::Irregular;
    const bool updates = is_picked && source.write && gathered_.contains(step.a);
    if (is_picked && !source.write) gathered_.insert(step.a);
    for (int twin = 0; updates && twin < 2; ++twin)
      code_.slots[std::min((made.tag >> cost::kind_bits) + twin, code_.slots.size() - 1)]
          .update_cycles = cost::update_cycles(machine_.core, step.type.is_floating());
    emit({.op = made.trail < 0 ? Opcode::Access : Opcode::Follow,
          .a = number(step.a),
          .b = updates ? 1 : 0,
          .c = std::max(made.trail, 0),
          .target = step.type.bytes,
          .immediate = static_cast<std::int64_t>(made.tag),
          .step = &step});
  }
  compute(step);
}

}  // namespace loopcast::reading
