#include "sim/read/program/effects.hpp"

#include <algorithm>
#include <bit>

namespace loopcast::reading {

using skeleton::Op;
using skeleton::RandomKind;

std::optional<std::int64_t> foretell(const skeleton::Step& step, std::int64_t a, const State& state,
                                     const Thread& thread) {
  if (step.op == Op::ThreadNumber) return thread.number;
  if (step.op == Op::ThreadCount) return state.team;
  if (step.op == Op::MaxThreads) return state.max_threads;
  if (step.op != Op::Declare) return {};
  // A local array comes back to the same place, as on a stack.
  const auto own = thread.declared.find(step.detail);
  if (own == thread.declared.end() ||
      state.objects.bytes_at(own->second) < static_cast<std::uint64_t>(a))
    return {};
  return own->second;
}

Effects::Effects(State& state) : state_(state) {
  initstate_r(1, reinterpret_cast<char*>(table_.data()), sizeof table_, &rand_);
}

std::int64_t Effects::create(const skeleton::Step& step, std::int64_t bytes) {
  const std::int64_t pointer = state_.objects.create(step, bytes);
  state_.memory->extend(state_.objects.end());
  return pointer;
}

std::int64_t Effects::random(RandomKind kind) {
  std::int32_t narrow = 0;
  long wide = 0;
  double real = 0;
  if (kind == RandomKind::Rand) random_r(&rand_, &narrow);
  if (kind == RandomKind::Long48) lrand48_r(&rand48_, &wide);
  if (kind == RandomKind::Double48) drand48_r(&rand48_, &real);
  return narrow + wide + std::bit_cast<std::int64_t>(real);
}

void Effects::flush(Thread& thread) {
  for (const int shared : thread.published) {
    for (int other = 0; other < state_.team; ++other)
      state_.threads[other].registers[shared] = thread.registers[shared];
  }
  thread.published.clear();
}

void Effects::perform(const Instruction& instruction, Thread& thread) {
  const skeleton::Step& step = *instruction.step;
  const std::int64_t a = thread.registers[instruction.a];
  if (const auto known = foretell(step, a, state_, thread)) {
    thread.registers[instruction.result] = *known;
    return;
  }
  std::int64_t result = 0;
  switch (step.op) {
    case Op::Declare:
      result = thread.declared[step.detail] = create(step, a);
      break;
    case Op::Allocate: {
      result = create(step, a);
      State::Allocations& made = state_.allocations[step.detail];
      made.last_fresh_bytes = state_.objects.last_is_fresh() ? a : 0;
      made.fresh_bytes += made.last_fresh_bytes;
      ++made.count;
      break;
    }
    case Op::Free:
      state_.objects.release(step, a);
      break;
    case Op::Random:
      result = random(static_cast<RandomKind>(step.detail));
      ++state_.events;
      break;
    case Op::SeedRandom:
      if (static_cast<RandomKind>(step.detail) == RandomKind::Rand) {
        srandom_r(static_cast<unsigned>(a), &rand_);
      } else {
        srand48_r(a, &rand48_);
      }
      break;
    case Op::SetThreadCount:
      if (a != state_.max_threads) ++state_.events;
      state_.max_threads =
          static_cast<int>(std::clamp<std::int64_t>(a, 1, std::numeric_limits<int>::max()));
      break;
    case Op::Publish:
      if (std::ranges::find(thread.published, instruction.a) == thread.published.end())
        thread.published.push_back(instruction.a);
      break;
    case Op::Flush:
      flush(thread);
      break;
    default:
      break;
  }
  thread.registers[instruction.result] = result;
}

}  // namespace loopcast::reading
