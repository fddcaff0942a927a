#include "sim/read/program/effects.hpp"

#include <algorithm>
#include <bit>

namespace loopcast::reading {

using skeleton::Op;
using skeleton::RandomKind;

std::optional<std::int64_t> foretell(const skeleton::Step& step, std::int64_t a,
                                     const Process& process, const Thread& thread) {
  if (step.op == Op::ThreadNumber) return thread.number;
  if (step.op == Op::ThreadCount) return process.roster.active;
  if (step.op == Op::MaxThreads) return process.max_threads;
  if (step.op != Op::Declare) return {};
  // A local array comes back to the same place, as on a stack.
  const auto own = thread.declared.find(step.detail);
  if (own == thread.declared.end() ||
      process.objects.bytes_at(own->second) < static_cast<std::uint64_t>(a))
    return {};
  return own->second;
}

Effects::Effects(Process& process) : process_(process) {
  initstate_r(1, reinterpret_cast<char*>(table_.data()), sizeof table_, &rand_);
}

std::int64_t Effects::create(const skeleton::Step& step, std::int64_t bytes) {
  const std::int64_t pointer = process_.objects.create(step, bytes);
  process_.port.memory->extend(process_.objects.end());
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
    for (int other = 0; other < process_.roster.active; ++other)
      process_.threads[other].registers[shared] = thread.registers[shared];
  }
  thread.published.clear();
}

void Effects::perform(const Instruction& instruction, Thread& thread) {
  const skeleton::Step& step = *instruction.step;
  const std::int64_t a = thread.registers[instruction.a];
  if (const auto known = foretell(step, a, process_, thread)) {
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
      FreshMemory::Allocations& made = process_.fresh.allocations[step.detail];
      made.last_fresh_bytes = process_.objects.last_is_fresh() ? a : 0;
      made.fresh_bytes += made.last_fresh_bytes;
      ++made.count;
      break;
    }
    case Op::Free:
      process_.objects.release(step, a);
      break;
    case Op::Random:
      result = random(static_cast<RandomKind>(step.detail));
      ++process_.extrapolation.disturbances;
      break;
    case Op::SeedRandom:
      if (static_cast<RandomKind>(step.detail) == RandomKind::Rand) {
        srandom_r(static_cast<unsigned>(a), &rand_);
      } else {
        srand48_r(a, &rand48_);
      }
      break;
    case Op::SetThreadCount:
      if (a != process_.max_threads) ++process_.extrapolation.disturbances;
      process_.max_threads =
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
