// The recorder's instructions. Each does what the interpreter does, on values that move.
#include "sim/read/nests/recorder.hpp"
#include "sim/read/program/effects.hpp"

namespace loopcast::reading {

Linear& Recorder::at(int number) {
  if (is_used_[number] == 0) {
    is_used_[number] = 1;
    used_.push_back(number);
    values_[number] = {thread_->registers[number]};
  }
  return values_[number];
}

void Recorder::keep_nearness(const Linear& leap) {
  const std::int64_t near = process_.prefetcher.near_bytes;
  guards_.keep_sign(leap.plus({near}));
  guards_.keep_sign(Linear{near}.minus(leap));
}

bool Recorder::access(const Instruction& one) {
  if (purpose_ == Purpose::Pieces) return true;
  const Linear& pointer = at(one.a);
  const Objects::Window window = process_.objects.room(pointer.value, one.target);
  if (!window.holds(pointer.value) || (one.b != 0 && purpose_ == Purpose::Counts)) return false;
  guards_.bound(pointer, static_cast<std::int64_t>(window.start),
                static_cast<std::int64_t>(window.start + window.count - 1));
  if (process_.objects.grows(pointer.value)) reaches_.push_back({pointer, one.step});
  const Linear address{static_cast<std::int64_t>(window.address(pointer.value)), pointer.slopes};
  auto tag = static_cast<cost::Request>(one.immediate);
  if (one.op == Opcode::Follow && !is_walking_ && purpose_ == Purpose::Counts) {
    const Linear leap = address.minus(at(one.c));
    keep_nearness(leap);
    if (!process_.prefetcher.is_near(leap.value)) tag += cost::next_slot;
    at(one.c) = address;
  }
  items_.push_back({.address = static_cast<std::uint64_t>(address.value),
                    .tag = tag,
                    .strides = address.slopes});
  return true;
}

/// Any but those that go elsewhere in the code.
bool Recorder::perform(const Instruction& one) {
  switch (one.op) {
    case Opcode::Move:
      at(one.result) = at(one.a);
      return true;
    case Opcode::Offset:
    case Opcode::Index:
      at(one.result) = at(one.a).plus(at(one.b), one.op == Opcode::Index ? one.immediate : 1);
      return true;
    case Opcode::Access:
    case Opcode::Follow:
      return access(one);
    case Opcode::Count:
      counts_.push_back({one.target});
      work_ += static_cast<double>(one.immediate);
      return true;
    case Opcode::Load: {
      const std::int64_t pointer = at(one.a).value;
      guards_.pin(at(one.a));
      if (process_.objects.values_along(*one.step, pointer, 0, 1).first == nullptr) return false;
      at(one.result) = {process_.objects.load(*one.step, pointer)};
      return true;
    }
    case Opcode::Chance:
      guards_.pin(at(one.c));
      at(one.result) = {take_chance(at(one.b).value, at(one.c).value)};
      return true;
    case Opcode::Effect: {
      guards_.pin(at(one.a));
      const auto known = foretell(*one.step, at(one.a).value, process_, *thread_);
      if (known) at(one.result) = {*known};
      return known.has_value();
    }
    default: {
      const auto result = guards_.evaluate(*one.step, at(one.a), at(one.b), at(one.c));
      if (result) at(one.result) = *result;
      return result.has_value();
    }
  }
}

/// One iteration, without its last instruction.
bool Recorder::run(const LoopCode& loop) {
  const Code& code = process_.code;
  for (int next = loop.body; next < loop.end - 1;) {
    const Instruction& one = code.instructions[next++];
    ++interpreted_;
    if (++effort_ > most_effort_) return false;
    if (one.op == Opcode::Branch) {
      guards_.keep_order(at(one.a), true);
      if (at(one.a).value == 0) next = one.target;
    } else if (one.op == Opcode::Jump) {
      next = one.target;
    } else if (one.op == Opcode::Enter) {
      if (!enter(code.loops[one.target])) return false;
      next = code.loops[one.target].end;
    } else if (one.op != Opcode::Leave && !perform(one)) {
      return false;
    }
  }
  return true;
}

}  // namespace loopcast::reading
