#include "sim/read/sampling/irregular.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace loopcast::reading {
namespace {

/// With no more iterations than this, it is better to sample the loops inside each.
constexpr std::int64_t few_iterations = 32;
/// Beyond so much work, the share that goes through the caches shrinks.
constexpr double long_run = 1e9;
/// Each iteration is interpreted, so that even a short turn outweighs the cost of ending it.
constexpr int fineness = 8;

bool holds(const LoopCode& loop, int instruction) {
  return loop.head <= instruction && instruction <= loop.end;
}

}  // namespace

IrregularLoops::IrregularLoops(node::Source& source, Process& process, node::Node& node)
    : source_(source),
      process_(process),
      node_(node),
      sampler_(process.point, source, process.roster, node.homes, fineness) {
  for (int index = 0; index < std::ssize(process.code.loops); ++index) {
    if (process.code.loops[index].node->loop.irregular) loops_.push_back(index);
  }
  earlier_.counters.resize(source.counters);
  earlier_.slots.resize(source.slots.size() * process.port.slot_width);
}

template <class Visit>
void IrregularLoops::for_each_count(int site, Thread& thread, Visit&& visit) {
  const node::Site& own = source_.sites[site];
  visit(thread.counters[own.entries], earlier_.counters[own.entries]);
  for (const node::Part& part : own.parts)
    visit(thread.counters[part.counter], earlier_.counters[part.counter]);
  for (const int slot : own.slots) {
    for (int at = slot * process_.port.slot_width; at < (slot + 1) * process_.port.slot_width; ++at)
      visit(thread.slots[at], earlier_.slots[at]);
  }
}

bool IrregularLoops::is_worth_windows(int index, const Thread& thread) const {
  const LoopCode& loop = process_.code.loops[index];
  // Each trial of a schedule that selects among the others has its own misses.
  if (node_.worksharing.selections() > 0) return false;
  const auto forks = [](const skeleton::Node& inner) { return inner.is(skeleton::Signal::Fork); };
  const auto is_irregular = [](const skeleton::Node& inner) { return inner.loop.irregular; };
  // A worker has no registers of the loops around its region.
  const Thread& owner = any_node(loop.node->body, forks) ? process_.threads.front() : thread;
  const std::uint64_t work = owner.work - owner.registers[loop.entered];
  // A few chunks can each be sampled by themselves, if all is regular inside them.
  const bool is_countable = loop.node->loop.deals() && !any_node(loop.node->body, is_irregular);
  return work * process_.threads.size() >= irregular_work &&
         (!(loop.fixed || is_countable) || owner.registers[loop.trips] > few_iterations);
}

/// Such a loop is about to replace the thread's counts by its own estimate.
bool IrregularLoops::skips_inside(int index, const Thread& thread) const {
  const std::vector<LoopCode>& loops = process_.code.loops;
  for (int inner = index + 1; inner < std::ssize(loops) && holds(loops[index], loops[inner].head);
       ++inner) {
    if (loops[inner].sampled && thread.registers[loops[inner].floor] > 0) return true;
  }
  return false;
}

void IrregularLoops::begin_stretch(Thread& thread, std::uint64_t turn_limit) {
  thread.work_limit = turn_limit;
  if (!process_.budget.is_sampling() || process_.only_places(thread)) return;
  const std::vector<LoopCode>& loops = process_.code.loops;
  for (const int index : loops_) {
    if (!holds(loops[index], thread.next)) continue;
    thread.work_limit = std::min(turn_limit, thread.work + irregular_work);
    if (process_.windowed[index] == 0 && !is_worth_windows(index, thread)) continue;
    for (int inner = index; inner < std::ssize(loops) && holds(loops[index], loops[inner].head);
         ++inner)
      process_.windowed[inner] = 1;
    if (!skips_inside(index, thread)) thread.in_windows = index;
    break;
  }
  if (thread.in_windows < 0) return;

  process_.port.memory->finish();
  first_effort_ = node_.effort();
  node_.begin_turn(thread, thread, process_.objects.end(), sampler_.traces());
  for (const int site : thread.touched)
    for_each_count(site, thread, [](std::uint64_t& count, std::uint64_t& kept) {
      kept = std::exchange(count, 0);
    });
  earlier_.domain_bytes = thread.domain_bytes;
  std::ranges::fill(thread.domain_bytes, 0);
  first_work_ = thread.work;
  thread.work_limit = std::min(turn_limit, thread.work + sampler_.longest_turn());
}

void IrregularLoops::end_stretch(Thread& thread) {
  if (std::exchange(thread.in_windows, -1) < 0) return;
  process_.port.memory->finish();
  ++process_.extrapolation.disturbances;
  const std::uint64_t work = thread.work - first_work_;
  const bool cut_short = thread.work >= thread.work_limit && work < sampler_.longest_turn() / 8;
  all_work_ += static_cast<double>(work);
  const auto credited =
      static_cast<std::uint64_t>(static_cast<double>(work) / std::sqrt(1 + all_work_ / long_run));
  sampler_.review(
      thread, thread,
      {credited, static_cast<double>(node_.effort() - first_effort_ + work), true, cut_short});
  for (const int site : thread.touched)
    for_each_count(site, thread, [](std::uint64_t& count, std::uint64_t& kept) {
      count += std::exchange(kept, 0);
    });
  std::ranges::transform(thread.domain_bytes, earlier_.domain_bytes, thread.domain_bytes.begin(),
                         std::plus());
  node_.begin_turn(thread, thread, process_.objects.end());
}

}  // namespace loopcast::reading
