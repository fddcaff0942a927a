#include "models/cache/nest_stepper.hpp"

#include <algorithm>
#include <bit>

namespace loopcast::cost {
namespace {

/// Looking for a repeat costs about as much as simulating so many accesses.
constexpr std::int64_t fewest_repeated_accesses = 256;
constexpr std::int64_t trial_marks = 12;

std::int64_t finest_grain(const Machine& machine) {
  const std::uint64_t page = machine.tlb ? machine.tlb->page_bytes : machine.memory.page_bytes;
  return static_cast<std::int64_t>(std::min<std::uint64_t>(
      {page, machine.memory.page_bytes, static_cast<std::uint64_t>(first_line(machine))}));
}

}  // namespace

NestStepper::NestStepper(const Machine& machine, int domains, MemorySystem& memory,
                         RequestBuffer& singles)
    : NestWalker(memory),
      footprints_(Footprints::make(machine)),
      singles_(singles),
      grain_(finest_grain(machine)),
      domains_(domains) {}

void NestStepper::step(Nest nest, const Tally& tally) {
  nest_ = nest;
  tally_ = tally;
  ++nests_;
  if (loops_.size() < nest.size()) loops_.resize(nest.size());
  if (footprints_) footprints_->tidy();
  walk(nest);
}

void NestStepper::find_movers(const NestItem& item, Loop& loop) const {
  loop.movers.clear();
  loop.slots.clear();
  std::int64_t accesses = 0;
  loop.may_repeat = true;
  for_each_access(item.body(), [&](const NestItem& access, const ByLevel& trips) {
    std::int64_t steps = grain_, times = 1;
    for (int level = item.level + 1; level < most_nest_levels; ++level) {
      if (trips[level] > 1) steps |= access.strides[level];
      times *= trips[level];
    }
    accesses += times;
    const std::int64_t stride = access.strides[item.level], grain = steps & -steps;
    if (stride != 0) loop.movers.push_back({&access, grain});
    loop.may_repeat &= 4 * std::abs(stride) <= grain;
    loop.slots.push_back(access.tag & slot_mask);
  });
  loop.accesses = accesses;
  loop.may_repeat &= accesses >= fewest_repeated_accesses;
  if (!loop.may_repeat) return;
  std::ranges::sort(loop.slots);
  loop.slots.erase(std::unique(loop.slots.begin(), loop.slots.end()), loop.slots.end());
}

NestStepper::Loop& NestStepper::prepared(const NestItem& item) {
  Loop& loop = loops_[&item - nest_.data()];
  if (std::exchange(loop.nest, nests_) == nests_) return loop;
  find_movers(item, loop);
  if (footprints_) footprints_->prepare(item, loop);
  return loop;
}

void NestStepper::walk_loop(const NestItem& item) {
  const Loop& loop = prepared(item);
  std::int64_t done = 0;
  while (loop.shape != nullptr && loop.shape->most > 0 && done < item.trips) {
    Footprints::Shape& shape = *loop.shape;
    std::int64_t count = std::min(shape.most, item.trips - done);
    // Trips that differ each time would each need a footprint for what they leave over.
    const bool is_first_rest = count < shape.most && done % shape.most == 0;
    if (count < shape.most && (!is_first_rest || std::exchange(shape.last_rest, count) != count))
      count = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(count));
    play(item, loop, done, count);
    footprints_->earn(count * loop.accesses);
    done += count;
  }
  while (done < item.trips) {
    const std::int64_t count =
        loop.may_repeat ? std::min(stay(item, loop, done), item.trips - done) : item.trips - done;
    loop.may_repeat ? repeat(item, loop, done, count) : iterate(item, done, count);
    done += count;
  }
}

void NestStepper::play(const NestItem& item, const Loop& loop, std::int64_t first,
                       std::int64_t count) {
  constexpr std::int64_t fewest_halved_accesses = 128;
  iterations_[item.level] = first;
  if (footprints_->play(item, loop, iterations_, count, singles_)) return;
  if (count == 1 || count * loop.accesses < fewest_halved_accesses || !footprints_->has_credit())
    return iterate(item, first, count);
  const auto half = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(count) / 2);
  play(item, loop, first, half);
  play(item, loop, first + half, count - half);
}

/// For how many iterations from this one, itself included, all accesses stay in their lines.
std::int64_t NestStepper::stay(const NestItem& item, const Loop& loop, std::int64_t iteration) {
  iterations_[item.level] = iteration;
  std::int64_t more = item.trips;
  for (const auto& [access, grain] : loop.movers) {
    const std::int64_t stride = access->strides[item.level];
    const auto offset = static_cast<std::int64_t>(access->address_at(iterations_) & (grain - 1));
    more = std::min(more, (stride > 0 ? grain - 1 - offset : offset) / std::abs(stride));
  }
  return more + 1;
}

template <class Visit>
void NestStepper::for_each_counter(const Loop& loop, Visit&& visit) const {
  for (const Request slot : loop.slots)
    std::ranges::for_each(std::span(tally_.of(slot), tally_.width), visit);
  if (domains_ > 1) std::ranges::for_each(std::span(tally_.domain_bytes, 2 * domains_), visit);
}

/// All these iterations touch the same lines. The first finds the caches unlike the others do.
void NestStepper::repeat(const NestItem& item, const Loop& loop, std::int64_t first,
                         std::int64_t count) {
  constexpr std::int64_t most_tries = 4;
  Luck& luck = luck_[item.level];
  if (count < 3 || --luck.rest >= 0) return iterate(item, first, count);
  iterate(item, first, 1);
  std::int64_t done = 1;
  std::vector<std::uint64_t>& before = counts_[item.level];
  while (done + 1 < count && done <= most_tries) {
    memory_.mark(marks_[item.level], loop.accesses * std::max<std::int64_t>(count / 8, 4), false);
    ++luck.marks;
    before.clear();
    for_each_counter(loop, [&](std::uint64_t counter) { before.push_back(counter); });
    iterate(item, first + done++, 1);
    if (!memory_.repeats(marks_[item.level])) continue;
    const std::uint64_t* earlier = before.data();
    for_each_counter(
        loop, [&](std::uint64_t& counter) { counter += (counter - *earlier++) * (count - done); });
    luck.skipped += count - done;
    done = count;
  }
  if (done < count) iterate(item, first + done, count - done);
  if (luck.marks < trial_marks) return;
  const std::int64_t rest =
      2 * luck.skipped < luck.marks ? std::min<std::int64_t>(2 * luck.next_rest + 8, 512) : 0;
  luck = {.rest = rest, .next_rest = rest};
}

}  // namespace loopcast::cost
