#include "sim/exec/meter.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <span>

namespace loopcast::exec {

Meter::Meter(const Point& point, State& state, Books& books)
    : point_(point),
      state_(state),
      books_(books),
      compiler_(cost::read_compiler_flags(
          point.settings.cflags.value_or(point.machine.core.compiler_flags), point.machine.core)),
      outer_vectors_(cost::vectorize_outer_loops(state.code.sites, state.skeleton, compiler_)),
      cores_(state.code.sites.size()),
      memory_(point.machine),
      traffic_field_(point.machine.caches.empty()
                         ? int{cost::MemoryReads}
                         : cost::field_of(cost::private_levels(point.machine) - 1, cost::Misses)),
      accesses_(state.code.counters),
      costings_(state.code.sites.size()),
      noise_(point.settings.seed) {
  segment_.counts.resize(state.slot_width);
  for (const cost::Site& site : state.code.sites) {
    for (const cost::Part& part : site.parts) {
      for (const skeleton::Step* step : part.steps) {
        const bool accesses = skeleton::is_access(step->op);
        if (accesses && state.skeleton.references[step->detail].counted)
          accesses_[part.counter] += step->weight;
      }
    }
  }
}

const cost::CoreModel& Meter::core(int site) {
  if (cores_[site]) return *cores_[site];
  const cost::Site& source = state_.code.sites[site];
  const auto& measured = point_.settings.measured_iteration_s;
  const auto found = source.node != nullptr && source.innermost
                         ? measured.find(source.node->loop.id)
                         : measured.end();
  return cores_[site].emplace(
      source, source.parent < 0 ? nullptr : &state_.code.sites[source.parent], state_.skeleton,
      point_.machine, compiler_, outer_vectors_[site],
      found == measured.end() ? std::nullopt : std::optional(found->second));
}

/// Noise is log-normal with mean 1, drawn by Box and Muller's method so that it is the same
/// anywhere.
double Meter::slowdown(const Thread& thread) {
  const Variation& variation = point_.machine.variation;
  const double steady = thread.core < variation.slow_cores ? variation.slowdown : 1;
  if (variation.noise == 0) return steady;
  ++state_.events;
  const auto uniform = [&] { return (static_cast<double>(noise_() >> 11) + 0.5) * 0x1p-53; };
  const double radius = std::sqrt(-2 * std::log(uniform()));
  const double variance = std::log1p(variation.noise * variation.noise);
  return steady *
         std::exp(std::sqrt(variance) * radius * std::cos(2 * std::numbers::pi * uniform()) -
                  variance / 2);
}

std::uint64_t Meter::booked(std::uint64_t count) const {
  const double weight = segment_.weight * state_.weighing.weight;
  return weight == 1 ? count
                     : static_cast<std::uint64_t>(std::round(static_cast<double>(count) * weight));
}

double Meter::take_slots(int site, Thread& thread) {
  const int width = state_.slot_width;
  std::uint64_t traffic = 0;
  misses_.clear();
  for (const int slot : state_.code.sites[site].slots) {
    std::uint64_t* const counts = &thread.slots[static_cast<std::size_t>(slot) * width];
    std::uint64_t any = 0;
    for (int field = 0; field < width; ++field) any |= counts[field];
    if (any == 0) continue;
    misses_.push_back(slot);
    misses_.insert(misses_.end(), counts, counts + width);
    traffic += counts[traffic_field_];
    std::uint64_t* const totals = books_.slots[slot];
    for (int field = 0; field < width; ++field) {
      totals[field] += booked(counts[field]);
      segment_.counts[field] += std::exchange(counts[field], 0);
    }
  }
  return static_cast<double>(traffic) * segment_.weight;
}

const Meter::Costing& Meter::costing(int site, const Thread& thread) {
  Costing& last = costings_[site];
  if (work_ != last.work) {
    last.work = work_;
    last.core = core(site).time(thread.counters.data());
  } else if (misses_ == last.misses) {
    return last;
  }
  last.misses.swap(misses_);
  for (std::size_t at = 0; at < last.misses.size(); at += 1 + state_.slot_width)
    memory_.add(state_.code.slots[last.misses[at]], &last.misses[at + 1]);
  last.by_cause.assign(cost::FirstCache + point_.machine.caches.size(), 0);
  last.seconds = memory_.settle(last.core, last.by_cause.data());
  return last;
}

void Meter::add(Glimpse& glimpse, const Costing& turn) const {
  const auto add_to = [](std::vector<std::uint64_t>& sums, std::span<const std::uint64_t> counts) {
    sums.resize(counts.size());
    std::ranges::transform(counts, sums, sums.begin(), std::plus());
  };
  glimpse.seconds += turn.seconds;
  add_to(glimpse.work, turn.work);
  for (std::size_t at = 0; at < turn.misses.size(); at += 1 + state_.slot_width)
    add_to(glimpse.misses[static_cast<int>(turn.misses[at])],
           std::span(turn.misses).subspan(at + 1, state_.slot_width));
}

double Meter::unevenness(int site, const Thread& thread) {
  const auto entry = glimpses_.extract({thread.number, site});
  if (entry.empty()) return 1;
  const Glimpse& glimpse = entry.mapped();
  const cost::Site& source = state_.code.sites[site];
  std::vector<std::uint64_t> counters(thread.counters.size());
  auto count = glimpse.work.begin();
  counters[source.entries] = *count++;
  for (const cost::Part& part : source.parts) counters[part.counter] = *count++;
  for (const auto& [slot, counts] : glimpse.misses)
    memory_.add(state_.code.slots[slot], counts.data());
  std::vector<double> by_cause(cost::FirstCache + point_.machine.caches.size());
  const double together_s = memory_.settle(core(site).time(counters.data()), by_cause.data());
  return together_s > 0 ? glimpse.seconds / together_s : 1;
}

const Segment& Meter::read(Thread& thread) {
  state_.memory->finish();
  segment_.seconds = 0;
  segment_.shares.clear();
  std::ranges::fill(segment_.counts, 0);
  segment_.weight = thread.weighing.weight;
  const double pace = slowdown(thread) * segment_.weight;
  const bool is_made_up = std::exchange(thread.weighing.is_made_up, false);
  const double times = state_.weighing.weight;
  for (const int index : thread.touched) {
    const cost::Site& site = state_.code.sites[index];
    thread.is_touched[index] = 0;
    const double traffic = take_slots(index, thread);
    work_.assign(1, thread.counters[site.entries]);
    for (const cost::Part& part : site.parts) work_.push_back(thread.counters[part.counter]);
    if (misses_.empty() && std::ranges::max(work_) == 0) continue;
    const Costing& cost = costing(index, thread);
    if (segment_.weight == 0 && !is_made_up && !thread.weighing.places_only)
      add(glimpses_[{thread.number, index}], cost);
    const double factor = pace * (pace > 0 && is_made_up ? unevenness(index, thread) : 1);
    const double seconds = factor * cost.seconds;
    double* const row = books_.sites[index];
    for (std::size_t cause = 0; cause < cost.by_cause.size(); ++cause)
      row[Books::FirstCause + cause] += times * factor * cost.by_cause[cause];
    row[Books::Useful] += times * seconds;
    row[Books::Elapsed] += times * seconds / state_.team;
    *books_.counters[site.entries] += booked(std::exchange(thread.counters[site.entries], 0));
    for (const cost::Part& part : site.parts) {
      const std::uint64_t count = booked(std::exchange(thread.counters[part.counter], 0));
      *books_.counters[part.counter] += count;
      *books_.thread_accesses[thread.number] +=
          static_cast<double>(count) * accesses_[part.counter];
    }
    segment_.seconds += seconds;
    if (segment_.weight > 0) segment_.shares.push_back({index, seconds, traffic});
  }
  thread.touched.clear();
  for (int field = 0; field < state_.slot_width; ++field)
    books_.thread_slots[thread.number][field] += booked(segment_.counts[field]);
  return segment_;
}

}  // namespace loopcast::exec
