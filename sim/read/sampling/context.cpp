#include "sim/read/sampling/context.hpp"

#include <algorithm>

namespace loopcast::reading::sampling {

Context::Member& Context::member(const Thread& thread) {
  while (std::ssize(members) <= thread.number) members.push_back({Totals(gauge.doubts())});
  return members[thread.number];
}

std::vector<double> Context::fillings(Thread& thread) const {
  process.port.memory->finish();
  caches->select(thread.core,
                 {thread.slots.data(), process.port.slot_width, thread.domain_bytes.data()});
  return caches->turnover();
}

void Context::count_placing(bool placing) {
  const std::uint64_t now =
      node.homes.effort() + process.turn * static_cast<std::uint64_t>(turn_effort);
  const std::uint64_t before = std::exchange(effort_seen, now);
  if (placing) placing_effort += now - before;
}

Totals Context::totals() const {
  Totals doubts(gauge.doubts());
  for (const Member& one : members) add_to(doubts, one.doubts);
  return gauge.read<std::uint64_t>(node.stats.counters.cells(), node.stats.slots.cells(), doubts);
}

void jump(const LoopCode& loop, Thread& thread, std::int64_t iterations) {
  std::int64_t* const r = thread.registers.data();
  // To `Repeats`, this makes it another execution, whose iterations are as costly.
  const std::int64_t each = thread.work_in(loop) / thread.iterations_in(loop);
  r[loop.entered] -= std::max<std::int64_t>(each, 1) * iterations;
  r[loop.counter] += r[loop.step] * iterations;
  r[loop.left] -= iterations;
}

void stop_at(const LoopCode& loop, Thread& thread, std::int64_t left) {
  thread.registers[loop.window] = thread.registers[loop.floor] = left;
}

}  // namespace loopcast::reading::sampling
