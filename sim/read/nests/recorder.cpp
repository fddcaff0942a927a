// The recorder's loops. Its instructions are in instructions.cpp.
#include "sim/read/nests/recorder.hpp"

#include <algorithm>
#include <cassert>
#include <limits>
#include <utility>

#include "sim/read/program/trips.hpp"
#include "workloads/skeleton/arithmetic.hpp"

namespace loopcast::reading {
namespace {

/// Instructions for one span.
constexpr std::int64_t most_effort = 1 << 16;
/// What the interpreter spends on a walk, in instructions, beside one iteration.
constexpr double walk_instructions = 30;
constexpr double endless_trips = std::numeric_limits<double>::infinity();
/// No count of an iteration with less work can overflow.
constexpr double most_work = 1e17;

}  // namespace

Recorder::Recorder(Process& process)
    : process_(process), values_(process.code.registers.size()), is_used_(values_.size()) {}

void Recorder::begin(const LoopCode& loop, int level) {
  assert(level < cost::most_nest_levels && "a plain loop is no deeper");
  Execution& execution = executions_[level];
  execution.loop = &loop;
  execution.step = at(loop.step).value;
  execution.guesses.assign(loop.carried.size(), 0);
}

void Recorder::forget() {
  items_.clear();
  counts_.clear();
  reaches_.clear();
  guards_.clear();
  work_ = interpreted_ = 0;
  depth_ = 0;
  is_walking_ = false;
  most_effort_ = effort_ + most_effort;
}

void Recorder::start(const LoopCode& loop, Thread& thread) {
  for (const int number : used_) is_used_[number] = 0;
  used_.clear();
  thread_ = &thread;
  effort_ = 0;
  purpose_ = Purpose::Counts;
  begin(loop, 0);
}

Recorder::Opening Recorder::open(int level, std::int64_t further, std::int64_t period) {
  Execution& execution = executions_[level];
  const LoopCode& loop = *execution.loop;
  execution.heads.clear();
  for (std::size_t index = 0; index < loop.carried.size(); ++index) {
    Linear& carried = at(loop.carried[index]);
    carried.slopes[level] = execution.guesses[index];
    execution.heads.push_back(carried);
  }
  at(loop.counter).slopes[level] = execution.step * period;
  guards_.open(level, further);
  depth_ = level + 1;
  const Opening opening{items_.size(), counts_.size(), reaches_.size(), work_, interpreted_};
  items_.emplace_back();
  return opening;
}

/// Whether the iteration has added to each carried register what was guessed. It guesses anew.
bool Recorder::carries_evenly(int level) {
  constexpr std::int64_t largest_guess = std::int64_t{1} << 40;
  Execution& execution = executions_[level];
  const LoopCode& loop = *execution.loop;
  bool is_even = true;
  for (std::size_t index = 0; index < loop.carried.size(); ++index) {
    const Linear& end = at(loop.carried[index]);
    const Linear change = end.minus(execution.heads[index]);
    std::int64_t& guess = execution.guesses[index];
    is_even &= change.value == guess && !change.moves();
    guess = change.value != 0 && index >= loop.first_trail ? end.slopes[level] : change.value;
    if (guess > largest_guess || guess < -largest_guess) guess = 0;
  }
  return is_even;
}

void Recorder::close(int level, const Opening& opening, std::int64_t further) {
  assert(level == depth_ - 1 && "the innermost open iteration closes first");
  guards_.close(level, further);
  depth_ = level;
  for (const int number : used_) values_[number].advance(level, further);
  effort_ += std::ssize(used_) / 8;
  for (Reach& reach : std::span(reaches_).subspan(opening.reaches))
    reach.pointer.advance(level, reach.pointer.slopes[level] > 0 ? further : 0);
  const auto size = static_cast<int>(items_.size() - opening.items - 1);
  if (further > 0 && size > 0) {
    items_[opening.items] = {.trips = further + 1, .size = size, .level = level};
  } else {
    const auto body = items_.erase(items_.begin() + static_cast<std::ptrdiff_t>(opening.items));
    for (cost::NestItem& item : std::span(body, items_.end())) item.strides[level] = 0;
  }
  if (further == 0) return;
  for (Count& count : std::span(counts_).subspan(opening.counts)) count.times *= further + 1;
  work_ += (work_ - opening.work) * static_cast<double>(further);
  interpreted_ += (interpreted_ - opening.interpreted) * static_cast<double>(further);
}

bool Recorder::run_period(int level, std::int64_t period) {
  const Execution& execution = executions_[level];
  for (std::int64_t done = 0; done < period; ++done) {
    if (!run(*execution.loop)) return false;
    at(execution.loop->counter).value += execution.step;
  }
  return true;
}

/// Gives its iterations, or 0 if it fails. Those of one period are taken for one.
std::int64_t Recorder::span(int level, std::int64_t most, double room) {
  const LoopCode& loop = *executions_[level].loop;
  const std::int64_t period = most >= 2 * loop.period ? loop.period : 1;
  std::int64_t further = most / period - 1;
  const Opening opening = open(level, further, period);
  if (!run_period(level, period)) return 0;
  const double work = work_ - opening.work;
  if (level == 0) iteration_work_ = work / static_cast<double>(period);
  if (purpose_ == Purpose::Pieces) {
    further = std::clamp<std::int64_t>(guards_.alike_in_own_conditions(level), 0, further);
  } else {
    if (work >= room) return 0;
    further = carries_evenly(level) ? std::min(further, guards_.alike(level)) : 0;
    if (work * static_cast<double>(further + 1) >= room)
      further = static_cast<std::int64_t>((room - 1) / work) - 1;
  }
  close(level, opening, further);
  return period * (further + 1);
}

/// As `Interpreter::find_stream` does.
void Recorder::classify_streams(const LoopCode& loop, const Opening& opening, std::int64_t trips) {
  const int level = depth_ - 1;
  for (std::size_t index = 0; index < loop.references.size(); ++index) {
    const WalkReference& reference = loop.references[index];
    cost::NestItem& item = items_[opening.items + 1 + index];
    Linear address{static_cast<std::int64_t>(item.address), item.strides};
    const std::int64_t stride = std::exchange(address.slopes[level], 0);
    item.tag = reference.tag_for(stride, process_.way_bytes);
    if (item.tag != reference.tag || reference.trail < 0) continue;
    const Linear leap = address.minus(at(reference.trail));
    const cost::Prefetcher& prefetcher = process_.prefetcher;
    if (prefetcher.is_near(stride) && !prefetcher.is_trained(stride * (trips - 1)))
      keep_nearness(leap);
    if (!prefetcher.follows(stride, trips, leap.value)) item.tag += cost::next_slot;
    at(reference.trail) = address.plus({stride}, trips - 1);
  }
}

/// The interpreter takes all its trips in one piece, and so must this.
bool Recorder::walk(const LoopCode& loop, std::int64_t trips) {
  const int level = depth_;
  Execution& execution = executions_[level];
  const auto inductions = std::span(loop.carried).first(loop.first_trail);
  is_walking_ = true;
  if (!inductions.empty()) {  // A trial shows their steps.
    const Opening opening = open(level, 0, 1);
    if (!run(loop)) return false;
    carries_evenly(level);
    for (std::size_t index = 0; index < inductions.size(); ++index)
      at(inductions[index]) = execution.heads[index];
    close(level, opening, 0);
    items_.resize(opening.items);
    counts_.resize(opening.counts);
    work_ = opening.work;
  }
  const Opening opening = open(level, trips - 1, 1);
  if (!run(loop) || !carries_evenly(level) || guards_.alike(level) < trips - 1) return false;
  is_walking_ = false;
  at(loop.counter).value += execution.step;
  classify_streams(loop, opening, trips);
  const double interpreted = interpreted_ + walk_instructions;
  close(level, opening, trips - 1);
  interpreted_ = interpreted;
  return true;
}

bool Recorder::enter(const LoopCode& loop) {
  if (loop.has_site) counts_.push_back({loop.entries, loop.site});
  while (!loop.fixed) {
    guards_.keep_order(at(loop.condition));
    if (at(loop.condition).value == 0) return true;
    if (!run(loop)) return false;
  }
  const skeleton::Loop& source = loop.node->loop;
  const Linear first = at(loop.counter), limit = at(loop.limit);
  const std::int64_t step = at(loop.step).value;
  guards_.pin(at(loop.step));
  guards_.pin(limit.minus(first));
  if (source.compared_as.kind == skeleton::Scalar::Kind::Unsigned) {
    guards_.keep_sign(first);
    guards_.keep_sign(limit);
  }
  const std::int64_t trips = trips_of(source, first.value, limit.value, step);
  if (trips == 0) return true;
  if (trips < 0 || static_cast<double>(trips) * std::abs(static_cast<double>(step)) > most_work ||
      !guards_.evaluate({.op = skeleton::Op::Convert, .type = source.counter_type},
                        first.plus({step}, trips), {}, {}))
    return false;
  const int level = depth_;
  begin(loop, level);
  if (source.walk && trips >= fewest_walked_trips && purpose_ == Purpose::Counts)
    return trips <= most_walked_trips && walk(loop, trips);
  for (std::int64_t left = trips; left > 0;) {
    const std::int64_t iterations = span(level, left, endless_trips);
    if (iterations == 0 || (purpose_ == Purpose::Counts && work_ > most_work)) return false;
    left -= iterations;
  }
  return true;
}

Recorder::Span Recorder::record(std::int64_t most, double room) {
  assert(thread_ != nullptr && "a series begins with `start`");
  forget();
  iteration_work_ = 0;
  const std::int64_t iterations = span(0, most, room);
  return {iterations, std::max(iteration_work_, iterations > 0 ? 0 : work_), interpreted_};
}

void Recorder::commit() {
  assert(purpose_ == Purpose::Counts && depth_ == 0 && "it follows a `record` that succeeded");
  Thread& thread = *thread_;
  for (const int number : used_) thread.registers[number] = values_[number].value;
  for (const auto& [counter, site, times] : counts_) {
    if (site >= 0) thread.touch(site);
    thread.counters[counter] += times;
  }
  for (const auto& [pointer, step] : reaches_)
    process_.objects.address(pointer.value, step->type.bytes, step);
  thread.work += static_cast<std::uint64_t>(work_);
  process_.port.memory->restart_updates();
  process_.port.memory->walk_nest(items_);
}

std::int64_t Recorder::place_pages(const LoopCode& loop, Thread& thread, std::int64_t most) {
  start(loop, thread);
  purpose_ = Purpose::Pages;
  std::int64_t done = 0;
  while (done < most && effort_ < most_effort) {
    const std::int64_t iterations = record(most - done, endless_trips).iterations;
    if (iterations == 0) break;
    process_.port.memory->walk_nest(items_);
    done += iterations;
  }
  return done;
}

Recorder::Piece Recorder::piece(const LoopCode& loop, Thread& thread, std::int64_t ahead,
                                std::int64_t left) {
  start(loop, thread);
  forget();
  purpose_ = Purpose::Pieces;
  const std::int64_t period = left >= 2 * loop.period ? loop.period : 1;
  at(loop.counter).value += ahead * executions_[0].step;
  open(0, left / period - 1, period);
  // If it stops early, it has still met the first conditions.
  const bool has_run = run_period(0, period);
  const auto length = [&](std::int64_t further) {
    return further >= left / period - 1 ? left : (std::max<std::int64_t>(further, 0) + 1) * period;
  };
  return {length(guards_.alike_in_own_conditions(0)), has_run ? length(guards_.alike(0)) : 0};
}

}  // namespace loopcast::reading
