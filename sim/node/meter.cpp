#include "sim/node/meter.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <set>
#include <span>

namespace loopcast::node {

Meter::Meter(const Point& point, Source& source, const Roster& roster, const MemoryPort& port,
             Extrapolation& extrapolation, Statistics& stats, Waivers& waivers)
    : point_(point),
      source_(source),
      roster_(roster),
      port_(port),
      extrapolation_(extrapolation),
      stats_(stats),
      waivers_(waivers),
      memory_(point.machine),
      traffic_field_(point.machine.caches.empty()
                         ? int{cost::MemoryReads}
                         : cost::field_of(cost::private_levels(point.machine) - 1, cost::Misses)),
      untimed_(slot_width(point.machine)),
      noise_(point.settings.seed) {
  segment_.counts.resize(untimed_.size());
}

/// Noise is log-normal with mean 1, drawn by Box and Muller's method so that it is the same
/// anywhere.
double Meter::slowdown(const Thread& thread) {
  const Variation& variation = point_.machine.variation;
  const double steady = thread.core < variation.slow_cores ? variation.slowdown : 1;
  if (variation.noise == 0) return steady;
  ++extrapolation_.disturbances;
  const auto uniform = [&] { return (static_cast<double>(noise_() >> 11) + 0.5) * 0x1p-53; };
  const double radius = std::sqrt(-2 * std::log(uniform()));
  const double variance = std::log1p(variation.noise * variation.noise);
  return steady *
         std::exp(std::sqrt(variance) * radius * std::cos(2 * std::numbers::pi * uniform()) -
                  variance / 2);
}

std::uint64_t Meter::weighted(std::uint64_t count) const {
  const double weight = segment_.weight * extrapolation_.sample.weight;
  return weight == 1 ? count
                     : static_cast<std::uint64_t>(std::round(static_cast<double>(count) * weight));
}

double Meter::take_slots(const Site& site, Activity& activity) {
  const int width = port_.slot_width;
  std::uint64_t traffic = 0;
  misses_.clear();
  for (const int slot : site.slots) {
    std::uint64_t* const counts = &activity.slots[static_cast<std::size_t>(slot) * width];
    std::uint64_t any = 0;
    for (int field = 0; field < width; ++field) any |= counts[field];
    if (any == 0) continue;
    waivers_.cut_misses(slot, activity.counters[site.entries], counts);
    misses_.push_back(slot);
    misses_.insert(misses_.end(), counts, counts + width);
    traffic += counts[traffic_field_];
    std::uint64_t* const totals = stats_.slots[slot];
    for (int field = 0; field < width; ++field) {
      totals[field] += weighted(counts[field]);
      if (!site.timed) untimed_[field] += counts[field];
      segment_.counts[field] += std::exchange(counts[field], 0);
    }
  }
  return static_cast<double>(traffic) * segment_.weight;
}

cost::CoreTime Meter::core_time(int site, std::span<const std::uint64_t> work) {
  const cost::LoopCost& loop = source_.cost(site, waivers_.machine_for(site));
  cost::CoreTime time = cost::core_time(loop, point_.machine.core, work);
  waivers_.cut_work(site, loop, time);
  return time;
}

const Meter::Costing& Meter::costing(int site) {
  if (site >= std::ssize(costings_)) costings_.resize(source_.sites.size());
  Costing& last = costings_[site];
  if (work_ != last.work) {
    last.work = work_;
    last.core = core_time(site, work_);
  } else if (misses_ == last.misses) {
    return last;
  }
  last.misses.swap(misses_);
  for (std::size_t at = 0; at < last.misses.size(); at += 1 + port_.slot_width)
    memory_.add(waivers_.slot_as_timed(static_cast<int>(last.misses[at])), &last.misses[at + 1]);
  last.by_cause.assign(cost::FirstCache + point_.machine.caches.size(), 0);
  last.seconds = memory_.settle(last.core, last.by_cause.data());
  last.occupied_s = memory_.occupied_s();
  return last;
}

void Meter::add(SampledTurns& sampled, const Costing& turn) const {
  const auto add_to = [](std::vector<std::uint64_t>& sums, std::span<const std::uint64_t> counts) {
    sums.resize(counts.size());
    std::ranges::transform(counts, sums, sums.begin(), std::plus());
  };
  sampled.seconds += turn.seconds;
  add_to(sampled.work, turn.work);
  for (std::size_t at = 0; at < turn.misses.size(); at += 1 + port_.slot_width)
    add_to(sampled.misses[static_cast<int>(turn.misses[at])],
           std::span(turn.misses).subspan(at + 1, port_.slot_width));
}

double Meter::unevenness(int site, const Thread& thread) {
  const auto entry = sampled_turns_.extract({thread.number, site});
  if (entry.empty()) return 1;
  const SampledTurns& sampled = entry.mapped();
  for (const auto& [slot, counts] : sampled.misses)
    memory_.add(waivers_.slot_as_timed(slot), counts.data());
  std::vector<double> by_cause(cost::FirstCache + point_.machine.caches.size());
  const double together_s = memory_.settle(core_time(site, sampled.work), by_cause.data());
  return together_s > 0 ? sampled.seconds / together_s : 1;
}

void Meter::note_team() {
  const Machine& machine = point_.machine;
  if (machine.coherence.far_transfer_s == 0 || machine.caches.empty() || roster_.active == 1 ||
      std::exchange(team_, roster_.active) == roster_.active)
    return;
  std::set<int> copies;
  for (int number = 0; number < team_; ++number)
    copies.insert(roster_.threads[number]->core / machine.caches.back().shared_by);
  memory_.set_team(team_, static_cast<int>(copies.size()));
  costings_.clear();
}

const Segment& Meter::read(Thread& thread, Activity& activity) {
  port_.memory->finish();
  note_team();
  segment_.seconds = segment_.occupied_s = segment_.draws = segment_.floats = 0;
  segment_.shares.clear();
  segment_.share_misses.clear();
  std::ranges::fill(segment_.counts, 0);
  segment_.weight = thread.sample.weight;
  const double pace = slowdown(thread) * segment_.weight;
  const bool is_made_up = std::exchange(thread.sample.is_made_up, false);
  const double times = extrapolation_.sample.weight;
  for (const int index : activity.touched) {
    const Site& site = source_.sites[index];
    activity.is_touched[index] = 0;
    const double traffic = take_slots(site, activity);
    work_.assign(1, activity.counters[site.entries]);
    for (const Part& part : site.parts) work_.push_back(activity.counters[part.counter]);
    if (misses_.empty() && std::ranges::max(work_) == 0) continue;
    const Costing& cost = costing(index);
    if (segment_.weight == 0 && !is_made_up && !thread.sample.places_only)
      add(sampled_turns_[{thread.number, index}], cost);
    const double factor = pace * waivers_.pace(index, roster_.active) *
                          (pace > 0 && is_made_up ? unevenness(index, thread) : 1);
    const double seconds = factor * cost.seconds;
    double* const row = stats_.sites[index];
    for (std::size_t cause = 0; cause < cost.by_cause.size(); ++cause)
      row[Statistics::FirstCause + cause] += times * factor * cost.by_cause[cause];
    row[Statistics::Useful] += times * seconds;
    row[Statistics::Elapsed] += times * seconds / thread.peers;
    *stats_.counters[site.entries] += weighted(std::exchange(activity.counters[site.entries], 0));
    for (const Part& part : site.parts) {
      const std::uint64_t count = weighted(std::exchange(activity.counters[part.counter], 0));
      *stats_.counters[part.counter] += count;
      if (site.timed)
        *stats_.thread_accesses[thread.number] += static_cast<double>(count) * part.accesses;
    }
    segment_.seconds += seconds;
    segment_.occupied_s += factor * cost.occupied_s;
    segment_.draws += segment_.weight * cost.core.draws;
    segment_.floats += segment_.weight * cost.core.floats;
    if (segment_.weight == 0) continue;
    segment_.shares.push_back({index, seconds, traffic});
    for (int level = 0; level < std::ssize(point_.machine.caches); ++level)
      segment_.share_misses.push_back(segment_.counts[cost::field_of(level, cost::Misses)]);
  }
  activity.touched.clear();
  for (int field = 0; field < port_.slot_width; ++field)
    stats_.thread_slots[thread.number][field] +=
        weighted(segment_.counts[field] - std::exchange(untimed_[field], 0));
  return segment_;
}

}  // namespace loopcast::node
