#include "sim/node/strata.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace loopcast::node {
namespace {

/// Loops with more bits in their trips count as equally long. In a team they do so sooner, as its
/// chunks differ.
constexpr int longest = 17, longest_in_team = 5;
/// A smaller turn, such as a lock or a fight over a line makes, shows too little of any loop. It is
/// taken to be of the kind that the last larger one was.
constexpr double least_telling_size = 32;
constexpr double busy_share = 0.05;
/// The loops around a site count if a turn shows so many of their executions.
constexpr double fewest_entries = 4;
constexpr double longest_outer = 16, steps_in_octave = 4;
/// Within a regime, a turn's misses may differ by so much of the expected ones, and of its
/// accesses.
constexpr double regime_tolerance = 0.5, regime_slack = 0.05;

}  // namespace

void Strata::begin_turn(const Thread& thread, const Activity& activity, bool cut_short,
                        bool traced) {
  activity_ = &activity;
  cut_short_ = cut_short;
  const bool places_pages =
      std::exchange(placed_pages_, homes_.placed_pages()) != homes_.placed_pages() &&
      homes_.domains() > 1;
  note_lengths(thread);
  double size = 0;
  for (const int site : activity.touched) size += amount_of(source_.sites[site], activity).size();
  turns_.resize(source_.sites.size());
  for (const int site : activity.touched) {
    Turn& turn = turns_[site];
    if (size >= least_telling_size || !turn.has_told) turn.kind = kind_of(site, thread);
    turn.has_told |= size >= least_telling_size;
    turn.kind.domain = homes_.domain_of(thread.core);
    turn.kind.places_pages = places_pages;
    turn.first = &first_of(site, turn.kind);
  }
  if (traced) note_regimes(thread);
}

/// A turn shows the length only of executions that are much shorter than itself.
void Strata::note_lengths(const Thread& thread) {
  recent_.resize(roster_.threads.size());
  recent_[thread.number].resize(source_.sites.size());
  of_site_.resize(source_.sites.size());
  lengths_.resize(source_.sites.size(), -1);
  for (const int index : activity_->touched) {
    const Site& site = source_.sites[index];
    const std::uint64_t entries = activity_->counters[site.entries];
    const std::uint64_t trips = activity_->counters[site.parts.front().counter];
    Recent& recent = recent_[thread.number][index];
    recent.entries += static_cast<double>(entries);
    recent.trips += static_cast<double>(trips);
    if (recent.entries >= fewest_entries ||
        recent.trips >= longest_outer * std::max(recent.entries, 1.0))
      recent = {0, 0, recent.trips / std::max(recent.entries, 1.0), recent.open_trips,
                recent.last_trips};
    recent.open_trips += trips;
    if (entries > 0) recent.last_trips = std::exchange(recent.open_trips, 0) / entries;
    const std::uint64_t length = std::max(recent.last_trips, recent.open_trips);
    if (cut_short_ && lengths_[index] >= 0) continue;
    lengths_[index] =
        site.is_loop ? std::min(static_cast<int>(std::bit_width(length)), longest) : 0;
  }
}

Strata::Kind Strata::kind_of(int site, const Thread& thread) const {
  const Site& own = source_.sites[site];
  const int length = lengths_[site];
  Kind kind{.length = roster_.active > 1 && length > longest_in_team ? longest : length};
  // Each further trip of a short loop may find the lines that the first one missed.
  for (int outer = own.parent; outer >= 0 && length < longest;
       outer = source_.sites[outer].parent) {
    const Site& around = source_.sites[outer];
    if (!around.is_loop) continue;
    const auto entries = static_cast<double>(activity_->counters[around.entries]);
    if (entries < fewest_entries && kind.outer_lengths != 0) break;
    const double trips = recent_[thread.number][outer].length;
    if (trips == 0) break;
    kind.outer_lengths =
        kind.outer_lengths * 64 + 1 +
        std::llround(steps_in_octave * std::log2(std::clamp(trips, 0.5, longest_outer)) +
                     steps_in_octave);
  }
  const double busy = busy_share * amount_of(own, *activity_).accesses;
  for (std::size_t at = 0; at < own.parts.size(); ++at) {
    if (static_cast<double>(activity_->counters[own.parts[at].counter]) *
            own.parts[at].cache_accesses >
        busy)
      kind.busy_parts |= std::uint64_t{1} << at % 64;
  }
  return kind;
}

Stratum& Strata::first_of(int site, const Kind& kind) {
  for (const auto& [known, stratum] : of_site_[site]) {
    if (known == kind) return *stratum;
  }
  return *of_site_[site]
              .emplace_back(kind, &strata_.emplace_back(Stratum{site, strata_.size()}))
              .second;
}

Stratum& Strata::stratum_of(int site, const Thread& thread) {
  Stratum& first = *turns_[site].first;
  return thread.number < std::ssize(first.regime_of) ? *first.regime_of[thread.number] : first;
}

/// The turn may also have had to fill the cache again.
void Strata::note_regimes(const Thread& thread) {
  if (machine_.caches.empty()) return;
  const double cold =
      static_cast<double>(machine_.caches.front().sets()) * machine_.caches.front().ways;
  for (const int site : activity_->touched) {
    const double accesses = amount_of(source_.sites[site], *activity_).accesses;
    if (accesses < seen_size) continue;
    double seen = 0;
    for (const int slot : source_.sites[site].slots)
      seen += static_cast<double>(
          activity_->slots[static_cast<std::size_t>(slot) * slot_width(machine_) +
                           cost::field_of(0, cost::Misses)]);
    const auto fits = [&](const Stratum* one) {
      const double expected = one->miss_rate * accesses;
      const double slack = regime_tolerance * std::min(seen, expected) + regime_slack * accesses;
      return seen - cold <= expected + slack && seen >= expected - slack;
    };
    Stratum& first = *turns_[site].first;
    if (!first.regimes.empty() && fits(&stratum_of(site, thread))) continue;
    auto regime = std::ranges::find_if(first.regimes, fits);
    if (regime == first.regimes.end()) {
      regime = first.regimes.insert(
          regime,
          first.regimes.empty() ? &first : &strata_.emplace_back(Stratum{site, strata_.size()}));
      (*regime)->miss_rate = seen / accesses;
    }
    first.regime_of.resize(roster_.threads.size(), &first);
    first.regime_of[thread.number] = *regime;
  }
}

/// Its own, or else those of the site's other strata.
const Sample* Strata::rates_for(const Stratum& stratum) const {
  const auto best_of = [](const Stratum& one) {
    return one.known.amount.size() >= std::min(seen_size, one.rough.amount.size()) ? &one.known
                                                                                   : &one.rough;
  };
  const Sample* best = best_of(stratum);
  if (best->amount.size() >= seen_size) return best;
  for (const auto& [kind, other] : of_site_[stratum.site]) {
    if (best_of(*other)->amount.size() > best->amount.size()) best = best_of(*other);
  }
  return best->amount.size() > 0 ? best : nullptr;
}

}  // namespace loopcast::node
