#include "sim/read/sampling/sampler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "common/causes.hpp"
#include "sim/node/turn_error.hpp"
#include "sim/read/sampling/placing.hpp"
#include "sim/read/sampling/traits.hpp"

namespace loopcast::reading {
namespace {

using namespace sampling;

/// A count that is less certain gets a note.
constexpr double noted_error = 0.05;
/// Of the time in memory bandwidth, if a cache was not full enough to write lines back.
constexpr double unwritten_error = 0.5;
/// In accesses and iterations, of all threads.
constexpr double hopeless_effort = 1e10;

constexpr std::int64_t shortest_piece = 6;

double effort(const LoopCode& loop, const Thread& thread) {
  return static_cast<double>(thread.work_in(loop));
}

/// Most executions never come near the effort of a window, and should hardly notice the sampler.
bool look_later(const LoopCode& loop, Thread& thread) {
  constexpr std::int64_t longest_wait = 1 << 22;
  std::int64_t wait = thread.iterations_in(loop) / 8 + 1;
  if (const double share = effort(loop, thread) / minimum_effort; share < 0.25 && !loop.signals) {
    const bool may_grow = shape_of(loop) == Traits::Shape::Uneven;
    wait =
        thread.iterations_in(loop) * (may_grow ? 3 : static_cast<std::int64_t>(1 / (share + 1e-6)));
  }
  std::int64_t* const r = thread.registers.data();
  r[loop.window] = std::max<std::int64_t>(r[loop.left] - std::min(wait, longest_wait), 0);
  return false;
}

/// A loop that is even but for its edges gets these as pieces of their own.
Recorder::Piece next_piece(Recorder& recorder, const LoopCode& loop, Thread& thread) {
  const std::int64_t left = thread.registers[loop.left];
  const Recorder::Piece whole = recorder.piece(loop, thread, 0, left);
  if (2 * whole.even >= whole.iterations) return {whole.even, whole.even};
  for (std::int64_t edge = 1; edge <= 4 && 4 * edge < whole.iterations; edge *= 2) {
    if (2 * recorder.piece(loop, thread, edge, left - edge).even >= whole.iterations)
      return {edge, 0};
  }
  return whole;
}

}  // namespace

Sampler::Sampler(Process& process, node::Node& node) : process_(process), context_{process, node} {
  for (const LoopCode& loop : process_.code.loops) collective_.push_back(is_collective(loop));
  selections_.resize(collective_.size());
}

bool Sampler::due(int index, Thread& thread) {
  const LoopCode& loop = process_.code.loops[index];
  const bool placed = process_.only_places(thread);
  if (thread.registers[loop.floor] == 0) {
    if (placed) {
      thin_out(context_, loop, thread);
      return false;
    }
    if (process_.windowed[index] != 0) {
      thread.registers[loop.window] = 0;
      return false;
    }
    if (!process_.budget.is_sampling() && is_hopeless(loop, thread))
      process_.budget.begin_sampling();
    if (!process_.budget.is_sampling() ||
        !(loop.signals ? gathers(index, thread) : effort(loop, thread) >= minimum_effort))
      return look_later(loop, thread);
    if (!loop.signals && !sample_alone(index, thread)) return false;
  }
  if (loop.signals) return park(index, thread);
  context_.count_placing(placed);
  Execution<ThreadLoop>& execution = *alone_[{index, thread.number}];
  if (!advance(execution.selector)) execution.sampled.release();
  if (!thread.sample.places_only) return process_.only_places(thread) != placed;
  // The caches must see nothing.
  context_.node.begin_turn(thread, thread, process_.objects.end());
  place_at_once(context_, loop, thread);
  return true;  // The threads place their pages side by side.
}

void Sampler::collect(Thread& thread) {
  if (process_.budget.is_sampling()) ThreadLoop::collect(context_, thread);
}

/// The innermost loop goes first, while the threads of those around it wait.
void Sampler::wake() {
  std::map<Parking, std::vector<Thread*>, std::greater<>> groups;
  for (Thread& thread : process_.threads) {
    if (thread.parked) groups[*thread.parked].push_back(&thread);
  }
  for (auto& [place, threads] : groups) {
    if (!place.at_head && std::ssize(threads) < process_.roster.active) continue;
    if (const auto known = together_.find(place); known != together_.end()) {
      const auto is_there = [&](const Thread* one) { return one->parked == known->first; };
      if (!std::ranges::all_of(known->second->sampled.threads(), is_there)) continue;
      threads = known->second->sampled.threads();
    }
    steer(place, threads);
    for (Thread* thread : threads) {
      thread->parked.reset();
      context_.node.team.ready(*thread);
    }
    return;
  }
}

void Sampler::describe(Result& result) const {
  if (!used_) return;
  const Gauge& gauge = context_.gauge;
  Totals totals = context_.totals();
  const std::span doubts = std::span(totals).subspan(gauge.measures());
  totals[Seconds] = result.time_s;
  // Estimates may have been multiplied since, where the loop around them repeated itself.
  const double times = std::max(totals[Steps] / std::max(doubts.back(), 1.0), 1.0);
  const auto error = [&](std::size_t measure) {
    return totals[measure] > 0 ? 2 * times * doubts[measure] / totals[measure] : 0;
  };
  result.fidelity = "sampled";
  result.noise = error(Cost) + error(Seconds) + node::unseen_error;
  *result.noise += node::error_of_turns(result, sampled_rounds_);
  if (context_.has_left_unfilled && result.time_s > 0)
    *result.noise += unwritten_error *
                     time_in(result.causes, {cost::cause_names[cost::MemoryBandwidth]}) /
                     result.time_s;
  for (std::size_t cache = 0; FirstMisses + cache < gauge.measures(); ++cache) {
    if (error(FirstMisses + cache) <= noted_error) continue;
    result.notes.push_back(fmt::format(
        "sampling may have put {}_misses out by more than {:.0f}%; --set fidelity=exact counts "
        "them all",
        cache < result.levels.size() ? result.levels[cache] : "tlb", 100 * noted_error));
  }
}

/// Whether the rest of the loop is sure to take far more than `fidelity=auto` simulates exactly.
bool Sampler::is_hopeless(const LoopCode& loop, const Thread& thread) const {
  const double rest = effort(loop, thread) / static_cast<double>(thread.iterations_in(loop)) *
                      static_cast<double>(thread.registers[loop.left]) * process_.roster.active;
  if (rest < hopeless_effort || shape_of(loop) != Traits::Shape::Even) return false;
  const auto may_be_skipped = [&](const LoopCode& inner) {
    return inner.head >= loop.head && inner.end <= loop.end &&
           (shape_of(inner) == Traits::Shape::Still ||
            (inner.node->loop.walk && inner.references.empty()));
  };
  return std::ranges::none_of(process_.code.loops, may_be_skipped);
}

/// A piecewise loop is sampled one piece at a time, and in haste so is any uneven one that is
/// plain. Returns whether what comes next is worth sampling.
bool Sampler::sample_alone(int index, Thread& thread) {
  const LoopCode& loop = process_.code.loops[index];
  const skeleton::Loop& source = loop.node->loop;
  std::int64_t* const r = thread.registers.data();
  Traits traits = traits_of(process_, loop, thread, false);
  std::int64_t trips = r[loop.trips], beyond = 0;
  if (source.piecewise || (traits.hasty && source.plain && traits.shape == Traits::Shape::Uneven)) {
    const Recorder::Piece piece = next_piece(context_.recorder, loop, thread);
    trips = piece.iterations;
    beyond = r[loop.window] = r[loop.left] - trips;
    if (trips < shortest_piece) return false;
    if (piece.even == trips) traits.shape = Traits::Shape::Even;
  }
  context_.caches = process_.port.memory;
  alone_[{index, thread.number}] = std::make_unique<Execution<ThreadLoop>>(
      context_, ThreadLoop(context_, loop, thread, beyond), std::move(traits), trips);
  return true;
}

bool Sampler::advance(WindowSelector& selector) {
  const bool goes_on = selector.advance();
  used_ |= selector.has_skipped();
  return goes_on;
}

/// Whether the threads in a loop that holds signals should now be steered together.
bool Sampler::gathers(int index, const Thread& thread) {
  const LoopCode& loop = process_.code.loops[index];
  if (context_.node.clocks.timeline != nullptr) return false;  // It must see every iteration.
  const auto is_parked_here = [&](const Thread& one) { return one.parked == Parking{index}; };
  if (std::ranges::any_of(process_.threads, is_parked_here)) return true;
  // A schedule that selects among the others may start new trials in any iteration.
  if (std::exchange(selections_[index], context_.node.worksharing.selections()) !=
      context_.node.worksharing.selections())
    return false;
  return collective_[index] ||
         (effort(loop, thread) + static_cast<double>(thread.iterations_in(loop)) * turn_effort) *
                 process_.roster.active >=
             minimum_effort;
}

bool Sampler::park(int index, Thread& thread) {
  const LoopCode& loop = process_.code.loops[index];
  thread.parked = Parking{index};
  if (thread.registers[loop.floor] > 0 || collective_[index]) return true;
  for (int number = 0; number < process_.roster.active; ++number) {
    std::int64_t* const r = process_.threads[number].registers.data();
    if (r[loop.floor] == 0) r[loop.window] = r[loop.left];
  }
  return true;
}

void Sampler::steer(Parking place, const std::vector<Thread*>& threads) {
  const LoopCode& loop = process_.code.loops[place.loop];
  Thread& first = *threads.front();
  const bool collective = collective_[place.loop] && place.at_head;
  auto& execution = together_[place];
  if (!execution) {
    const auto in_step = [&](const Thread* one) {
      return one->registers[loop.left] == first.registers[loop.left];
    };
    if (collective &&
        (std::ssize(threads) < process_.roster.active || !std::ranges::all_of(threads, in_step))) {
      for (Thread* thread : threads) look_later(loop, *thread);
      together_.erase(place);
      return;
    }
    context_.caches = process_.port.memory;
    Rounds* const rounds = place.at_head ? nullptr : context_.node.worksharing.rounds(first);
    Traits traits = traits_of(process_, loop, first, true);
    // A collapsed loop's outer counters may steer anything.
    if (rounds != nullptr) {
      traits.shape = Traits::Shape::Uneven;
      traits.tiles = false;
      sampled_rounds_ = true;
      traits.burst = traits.large_burst = line_elements;
    }
    execution = std::make_unique<Execution<TeamLoop>>(
        context_, TeamLoop(context_, loop, threads, rounds, collective), std::move(traits),
        rounds != nullptr ? rounds->count() : first.registers[loop.trips]);
    // Waiting has changed the order of their turns.
    used_ |= !collective && process_.roster.active > 1;
  }
  context_.count_placing(process_.extrapolation.sample.places_only);
  if (advance(execution->selector)) return;
  execution->sampled.release();
  together_.erase(place);
}

}  // namespace loopcast::reading
