#include "sim/read/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/skeleton/arithmetic.hpp"

namespace loopcast::reading {
namespace {

/// Changing threads takes about as long as so many iterations.
constexpr std::int64_t iterations_per_turn = 64;
constexpr std::int64_t resume_effort = 1000, instruction_effort = 2, access_effort = 10,
                       evaluation_effort = 5;

bool fits_int(std::int64_t value) { return value == static_cast<std::int32_t>(value); }

}  // namespace

Interpreter::Interpreter(Process& process, Effects& effects, Repeats& repeats, Sampler& sampler,
                         std::function<void(const Thread&)> heartbeat)
    : process_(process),
      effects_(effects),
      repeats_(repeats),
      sampler_(sampler),
      heartbeat_(std::move(heartbeat)) {
  for (const LoopCode& loop : process.code.loops) {
    streams_.resize(std::max(streams_.size(), loop.references.size()));
    starts_.resize(std::max(starts_.size(), loop.inductions.size() + 1));
  }
  probes_.resize(2 * streams_.size());
}

void Interpreter::fail(const ir::Position& position, const std::string& cause,
                       const std::string& remedy) const {
  throw Error(process_.program.locate(position), cause, remedy);
}

std::int64_t Interpreter::evaluate(const Instruction& instruction, const std::int64_t* registers) {
  using skeleton::Trouble;
  effort_ += evaluation_effort;
  const skeleton::Step& step = *instruction.step;
  Trouble trouble = Trouble::None;
  const std::int64_t value = skeleton::evaluate(
      step, registers[instruction.a], registers[instruction.b], registers[instruction.c], trouble);
  if (trouble == Trouble::None) return value;
  if (trouble == Trouble::Overflow && !step.may_wrap) {
    fail(step.position,
         fmt::format("a {}-bit integer that steers the program overflows", 8 * step.type.bytes),
         "compute it in a wider type, such as long, or make the sizes smaller");
  }
  if (trouble == Trouble::DivisionByZero)
    fail(step.position, "an integer is divided by zero", "check the divisor and the parameters");
  if (trouble == Trouble::Endless)
    fail(step.position, "this loop never ends: its counter does not reach its limit",
         "check its step and its condition");
  if (step.motion == skeleton::Motion::Affine) wrapped_ = true;
  if (step.op == skeleton::Op::Remainder)
    ++process_.extrapolation.disturbances;  // Below zero, t % 2 has another period.
  return value;
}

inline void Interpreter::access(const Instruction& instruction, std::int64_t* registers) {
  const std::uint64_t address =
      process_.objects.address(registers[instruction.a], instruction.target, instruction.step);
  auto tag = static_cast<cost::Request>(instruction.immediate);
  if (instruction.op == Opcode::Follow) {
    const std::int64_t last = std::exchange(registers[instruction.c], address);
    if (!process_.prefetcher.is_near(static_cast<std::int64_t>(address) - last))
      tag += cost::next_slot;
  }
  process_.port.memory->access(address << cost::address_shift | tag);
  if (instruction.b != 0) process_.port.memory->update(address << cost::address_shift | tag);
}

/// No iteration is skipped while the predictor may still be learning.
void Interpreter::predict(const Instruction& branch, int address, Thread& thread) {
  constexpr std::uint64_t learning_misses = 1 << 14;
  if (!thread.predictor) thread.predictor.emplace(process_.machine.core);
  if (!thread.predictor->branch(address, thread.registers[branch.a] != 0)) return;
  ++thread.counters[branch.b];
  if (++mispredictions_ < learning_misses) ++process_.extrapolation.disturbances;
}

inline bool Interpreter::turn_ends(const Thread& thread) {
  for (--until_heartbeat_; until_heartbeat_ < 0; until_heartbeat_ += heartbeat_iterations) {
    effort_ += resume_effort;
    heartbeat_(thread);
  }
  return thread.work >= thread.work_limit;
}

std::int64_t Interpreter::effort() const {
  return effort_ + instruction_effort * nests_.effort() + access_effort * interpreted_;
}

Pause Interpreter::run(Thread& thread) {
  const Instruction* const code = process_.code.instructions.data();
  const LoopCode* const loops = process_.code.loops.data();
  std::int64_t* const r = thread.registers.data();
  std::uint64_t* const counters = thread.counters.data();
  for (int site = process_.code.site_of[thread.next]; site >= 0;
       site = process_.code.sites[site].parent)
    thread.touch(site);
  ++process_.turn;
  until_heartbeat_ -= iterations_per_turn;
  effort_ += resume_effort;

  const Instruction* next = code + thread.next;
  const auto here = [&] { return static_cast<int>(next - code); };
  const auto pause = [&](Pause::Kind kind, int index) {
    thread.next = here();
    return Pause{kind, index};
  };
  while (true) {
    const Instruction& one = *next++;
    std::int64_t value = 0;
    bool fine = true;
    switch (one.op) {
      case Opcode::Move:
        r[one.result] = r[one.a];
        continue;
      case Opcode::Offset:
        __builtin_add_overflow(r[one.a], r[one.b], &r[one.result]);
        continue;
      case Opcode::Index:
        __builtin_mul_overflow(r[one.b], one.immediate, &value);
        __builtin_add_overflow(r[one.a], value, &r[one.result]);
        continue;
      case Opcode::AddInt:
        fine = fits_int(value = r[one.a] + r[one.b]);
        break;
      case Opcode::AddLong:
        fine = !__builtin_add_overflow(r[one.a], r[one.b], &value);
        break;
      case Opcode::SubtractInt:
        fine = fits_int(value = r[one.a] - r[one.b]);
        break;
      case Opcode::SubtractLong:
        fine = !__builtin_sub_overflow(r[one.a], r[one.b], &value);
        break;
      case Opcode::MultiplyInt:
        fine = fits_int(value = r[one.a] * r[one.b]);
        break;
      case Opcode::MultiplyLong:
        fine = !__builtin_mul_overflow(r[one.a], r[one.b], &value);
        break;
      case Opcode::Less:
        r[one.result] = r[one.a] < r[one.b] ? 1 : 0;
        continue;
      case Opcode::LessEqual:
        r[one.result] = r[one.a] <= r[one.b] ? 1 : 0;
        continue;
      case Opcode::Equal:
        r[one.result] = r[one.a] == r[one.b] ? 1 : 0;
        continue;
      case Opcode::NotEqual:
        r[one.result] = r[one.a] != r[one.b] ? 1 : 0;
        continue;
      case Opcode::Min:
        r[one.result] = std::min(r[one.a], r[one.b]);
        continue;
      case Opcode::Max:
        r[one.result] = std::max(r[one.a], r[one.b]);
        continue;
      case Opcode::BitAnd:
        r[one.result] = r[one.a] & r[one.b];
        continue;
      case Opcode::Select:
        r[one.result] = r[one.a] != 0 ? r[one.b] : r[one.c];
        continue;
      case Opcode::Evaluate:
        fine = false;
        break;
      case Opcode::Chance:
        r[one.result] = take_chance(r[one.b], r[one.c]);
        continue;
      case Opcode::Effect:
        effects_.perform(one, thread);
        continue;
      case Opcode::Access:
      case Opcode::Follow:
        access(one, r);
        continue;
      case Opcode::Load:
        r[one.result] = process_.objects.load(*one.step, r[one.a]);
        continue;
      case Opcode::Store:
        process_.objects.store(*one.step, r[one.a], r[one.b]);
        continue;
      case Opcode::Count:
        ++counters[one.target];
        thread.work += one.immediate;
        interpreted_ += one.immediate;
        continue;
      case Opcode::Branch:
        if (one.b != 0) predict(one, here(), thread);
        if (r[one.a] == 0) next = code + one.target;
        continue;
      case Opcode::Jump:
        next = code + one.target;
        continue;
      case Opcode::Enter:
        next = code + enter(loops[one.target], thread, here());
        continue;
      case Opcode::Test:
        next = code + test(loops[one.target], thread, here());
        continue;
      case Opcode::Next:
        r[one.result] += r[one.b];
        if (--r[one.a] == 0) continue;
        next = code + one.c;
        if (turn_ends(thread)) return pause(Pause::Kind::Limit, 0);
        continue;
      case Opcode::Again:
        if (one.result >= 0) r[one.result] += r[one.b];
        next = code + one.c;
        if (turn_ends(thread)) return pause(Pause::Kind::Limit, 0);
        continue;
      case Opcode::Repeat:
        if (loops[one.target].signals && process_.roster.active == 1)
          return pause(Pause::Kind::Iteration, one.target);
        if (r[one.a] <= r[one.b] && !loops[one.target].signals)
          repeats_.skip_equal(one.target, thread);
        if (r[one.a] == 0) next = code + loops[one.target].end;
        continue;
      case Opcode::Sample:
        if (r[one.a] <= r[one.b] && sampler_.due(one.target, thread))
          return pause(Pause::Kind::Turn, 0);
        continue;
      case Opcode::Leave:
        if (thread.in_windows == one.target) return pause(Pause::Kind::Limit, 0);
        continue;
      case Opcode::Nest:
        next = code + nest(one.target, thread, here());
        continue;
      case Opcode::Batch:
        next = code + batch(loops[one.target], thread, here());
        continue;
      case Opcode::WalkFirst:
        next = code + walk_first(loops[one.target], thread, here());
        continue;
      case Opcode::WalkLast:
        walk_last(loops[one.target], thread);
        continue;
      case Opcode::Probe:
        probes_[one.target] = r[one.a];
        continue;
      case Opcode::WalkEnd:
        next = code + walk_end(loops[one.target], thread);
        if (here() == loops[one.target].walk_start && turn_ends(thread))
          return pause(Pause::Kind::Limit, 0);
        continue;
      case Opcode::Signal:
        return pause(Pause::Kind::Signal, one.target);
      default:
        __builtin_unreachable();
    }
    r[one.result] = fine ? value : evaluate(one, r);
  }
}

}  // namespace loopcast::reading
