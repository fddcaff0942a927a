// The interpreter's loops. One whose addresses all move in even steps is walked: the caches get its
// streams, and only its first and last iterations are computed.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "common/limits.hpp"
#include "sim/read/interpreter.hpp"
#include "sim/read/program/trips.hpp"
#include "sim/read/program/work_limit.hpp"
#include "workloads/skeleton/arithmetic.hpp"

namespace loopcast::reading {
namespace {

/// A shorter walk is not worth sampling.
constexpr std::int64_t first_walked_work = 1 << 16;
constexpr std::int64_t walk_effort = 40, stream_effort = 15, batch_effort = 1;
/// With fewer, the size of the nest is checked only the first time that the loop is entered.
constexpr std::int64_t many_trips = 4096;
constexpr std::int64_t unlimited_trips = std::numeric_limits<std::int64_t>::max();

}  // namespace

int Interpreter::enter(const LoopCode& loop, Thread& thread, int next) {
  std::int64_t* const r = thread.registers.data();
  if (loop.has_site) {
    thread.touch(loop.site);
    ++thread.counters[loop.entries];
  }
  // Otherwise, equal iterations of the loop around this one could count unequally.
  process_.port.memory->restart_updates();
  r[loop.trips] = 0;
  r[loop.entered] = static_cast<std::int64_t>(thread.work);
  if (loop.node->loop.irregular && process_.budget.is_sampling() && thread.in_windows < 0) {
    const bool is_known = process_.windowed[&loop - process_.code.loops.data()] != 0;
    thread.work_limit = std::min(thread.work_limit, thread.work + (is_known ? 0 : irregular_work));
  }
  if (!loop.fixed) return next;
  const skeleton::Loop& source = loop.node->loop;
  const std::int64_t first = r[loop.counter];
  std::int64_t trips =
      source.compare == ir::Operator::Less && r[loop.step] == 1 && (first | r[loop.limit]) >= 0
          ? std::max(r[loop.limit], first) - first
          : trips_of(source, first, r[loop.limit], r[loop.step]);
  // An unsigned counter that runs down to 0 may stop at its largest value.
  const bool ends_wrapped = trips < 0 && source.compare == ir::Operator::NotEqual &&
                            r[loop.step] == -1 &&
                            r[loop.limit] == skeleton::wrap(-1, source.counter_type) && first >= 0;
  if (ends_wrapped) trips = first + 1;
  if (trips == 0) return loop.end;
  if (!source.exits) {
    if (trips < 0)
      fail(loop.node->position, "this loop never ends: its counter does not reach its limit",
           "check its step and its condition");
    const std::int64_t last = first + trips * r[loop.step];
    if (!ends_wrapped && skeleton::wrap(last, source.counter_type) != last) {
      fail(loop.node->position,
           fmt::format("this loop's {}-bit counter overflows before it reaches {}",
                       8 * source.counter_type.bytes, last),
           "declare the counter with a wider type, such as long");
    }
  } else if (trips < 0) {
    trips = unlimited_trips / std::max<std::int64_t>(std::abs(r[loop.step]), 1) / 2;
  }
  r[loop.trips] = r[loop.left] = trips;
  if (loop.has_site && (trips >= many_trips || thread.counters[loop.entries] == 1))
    check_nest(process_, loop, thread);
  r[loop.check] = trips - 1;
  const std::int64_t first_look = source.walk ? first_walked_work / loop.work : 1;
  r[loop.window] = process_.budget.may_sample() && trips > 4 * first_look && loop.sampled
                       ? trips - first_look
                       : 0;
  r[loop.floor] = 0;
  return next;
}

/// Brent's method: the state is kept at each power of two, and compared at the iterations between.
void Interpreter::check_progress(const LoopCode& loop, const Thread& thread) {
  const std::int64_t iteration = thread.registers[loop.trips];
  limits::open_loop.check(static_cast<double>(iteration),
                          process_.program.locate(loop.node->position),
                          "this loop, which may never end,", "check its condition");
  std::vector<std::int64_t> now{static_cast<std::int64_t>(process_.version()),
                                loop.counter < 0 ? 0 : thread.registers[loop.counter]};
  for (const int carried : loop.state) now.push_back(thread.registers[carried]);
  std::vector<std::int64_t>& seen = seen_[&loop];
  if (std::has_single_bit(static_cast<std::uint64_t>(iteration))) {
    seen = std::move(now);
  } else if (now == seen && process_.roster.alone) {
    fail(loop.node->position,
         "this loop never ends: nothing that its condition depends on changes any more",
         "check its condition, and that its body moves towards it");
  }
}

int Interpreter::test(const LoopCode& loop, Thread& thread, int next) {
  constexpr std::int64_t checked_every = 4096;
  std::int64_t* const r = thread.registers.data();
  const skeleton::Loop& source = loop.node->loop;
  if (loop.condition >= 0 ? r[loop.condition] == 0
                          : !goes_on(source, r[loop.counter], r[loop.limit]))
    return loop.end;
  if (loop.counter >= 0 && skeleton::wrap(r[loop.counter], source.counter_type) != r[loop.counter])
    fail(loop.node->position, "this loop's counter overflows",
         "check its condition, or declare the counter with a wider type");
  if (source.endless && r[loop.trips] > 0 && process_.roster.alone)
    fail(loop.node->position,
         "this loop never ends: its body changes nothing that could make its condition false",
         "check which variable it advances, and that no unsigned one is compared with 0");
  if (++r[loop.trips] % checked_every == 0 && loop.has_site) check_progress(loop, thread);
  return next;
}

int Interpreter::batch(const LoopCode& loop, Thread& thread, int next) {
  if (loop.batch.size() == 0 || !process_.batches) return next;
  const std::int64_t trips = batches_.run(loop, thread);
  if (trips == 0) return next;
  until_heartbeat_ -= trips - 1;
  effort_ += batch_effort * trips * loop.batch.size();
  return loop.batch.end;
}

int Interpreter::nest(int index, Thread& thread, int next) {
  constexpr std::uint64_t work_per_iteration = 8;
  const std::uint64_t before = thread.work;
  if (!process_.batches || !nests_.run(index, thread)) return next;
  until_heartbeat_ -= static_cast<std::int64_t>((thread.work - before) / work_per_iteration);
  return process_.code.loops[index].end - 1;
}

int Interpreter::walk_first(const LoopCode& loop, Thread& thread, int next) {
  const std::int64_t* const r = thread.registers.data();
  if (r[loop.left] < fewest_walked_trips) return loop.head;
  walk_trips_ = r[loop.left] - r[loop.window];
  if (!loop.references.empty()) walk_trips_ = std::min(walk_trips_, most_walked_trips);
  if (static_cast<std::uint64_t>(walk_trips_ * loop.work) > thread.room())
    walk_trips_ = std::max<std::int64_t>(static_cast<std::int64_t>(thread.room()) / loop.work, 1);
  wrapped_ = false;
  for (std::size_t index = 0; index < loop.inductions.size(); ++index)
    starts_[index] = r[loop.inductions[index]];
  starts_[loop.inductions.size()] = r[loop.counter];
  return next;
}

void Interpreter::walk_last(const LoopCode& loop, Thread& thread) {
  std::int64_t* const r = thread.registers.data();
  for (std::size_t index = 0; index < loop.inductions.size(); ++index) {
    std::int64_t& induction = r[loop.inductions[index]];
    induction = starts_[index] + (induction - starts_[index]) * (walk_trips_ - 1);
  }
  r[loop.counter] += r[loop.step] * (walk_trips_ - 1);
}

inline void Interpreter::find_stream(const LoopCode& loop, std::size_t index,
                                     std::int64_t* registers) {
  const WalkReference& reference = loop.references[index];
  const std::int64_t first = probes_[index];
  std::int64_t stride = reference.stride;
  std::int64_t last = first + stride * (walk_trips_ - 1);
  if (!loop.known_strides) {
    last = probes_[loop.references.size() + index];
    stride = last == first ? 0 : (last - first) / (walk_trips_ - 1);
  }
  const int bytes = reference.step->type.bytes;
  cost::Stream& stream = streams_[index];
  stream = {process_.objects.address(first, bytes, reference.step), stride, reference.tag};
  const std::uint64_t end = process_.objects.last_address(first, stride, last, *reference.step);
  stream.tag = reference.tag_for(stride, process_.way_bytes);
  if (stream.tag != reference.tag || reference.trail < 0) return;
  const std::int64_t earlier = std::exchange(registers[reference.trail], end);
  if (!process_.prefetcher.follows(stride, walk_trips_,
                                   static_cast<std::int64_t>(stream.address) - earlier))
    stream.tag += cost::next_slot;
}

int Interpreter::walk_end(const LoopCode& loop, Thread& thread) {
  std::int64_t* const r = thread.registers.data();
  const std::size_t inductions = loop.inductions.size();
  r[loop.counter] = starts_[inductions];
  if (wrapped_) {  // The steps are not even after all.
    for (std::size_t index = 0; index < inductions; ++index)
      r[loop.inductions[index]] = starts_[index];
    return loop.head;
  }
  for (std::size_t index = 0; index < loop.references.size(); ++index) find_stream(loop, index, r);
  process_.port.memory->walk({streams_.data(), loop.references.size()}, walk_trips_);
  thread.counters[loop.iterations] += walk_trips_;
  thread.work += walk_trips_ * loop.work;
  until_heartbeat_ -= std::min(walk_trips_, most_walked_trips);
  effort_ += walk_effort + stream_effort * std::ssize(loop.references);
  r[loop.counter] += r[loop.step] * walk_trips_;
  r[loop.left] -= walk_trips_;
  return r[loop.left] == 0 ? loop.end : loop.walk_start;
}

}  // namespace loopcast::reading
