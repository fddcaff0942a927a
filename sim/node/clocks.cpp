#include "sim/node/clocks.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/engine/bandwidth.hpp"

namespace loopcast::node {

Clocks::Clocks(const Machine& machine, const cost::Homes& homes, Source& source,
               const Roster& roster, const Extrapolation& extrapolation, Statistics& stats,
               Waivers& waivers, bool use_engine)
    : machine_(machine),
      resources_(machine, homes),
      source_(source),
      roster_(roster),
      extrapolation_(extrapolation),
      stats_(stats),
      waivers_(waivers),
      use_engine_(use_engine) {}

Clocks::Piece& Clocks::piece(int thread, std::size_t domain_counters) {
  Track& track = tracks_[thread];
  if (!std::exchange(track.open, true)) {
    Piece& fresh = track.pieces.emplace_back();
    fresh.needs.level_bytes.resize(machine_.caches.size());
    fresh.needs.domain_bytes.resize(domain_counters);
  }
  return track.pieces.back();
}

/// `site` matters only if the sites have scopes.
void Clocks::record_thread(int thread, double seconds, ThreadState state, int site) {
  const bool by_site = source_.sites_have_scopes;
  if (by_site && !source_.sites[site].timed) return;
  seconds *= extrapolation_.sample.weight;
  double* const row = stats_.threads[thread];
  row[state == ThreadState::Running    ? Statistics::Running
      : state == ThreadState::ForkJoin ? Statistics::Forking
                                       : Statistics::Synchronizing] += seconds;
  const int scope = by_site ? source_.sites[site].routine : routine;
  if (scope < 0) return;
  if (state == ThreadState::Running) row[Statistics::FirstScope + scope] += seconds;
  // Threads that are all in one routine spend as long there as the first.
  if (by_site) *stats_.scopes[scope] += seconds / roster_.threads[thread]->peers;
  if (!by_site && thread == 0) *stats_.scopes[scope] += seconds;
}

void Clocks::record_site(int thread, int site, int cause, double seconds, ThreadState state) {
  seconds *= extrapolation_.sample.weight;
  double* const row = stats_.sites[site];
  row[Statistics::FirstCause + cause] += seconds;
  row[Statistics::Elapsed] += seconds / roster_.threads[thread]->peers;
  if (state == ThreadState::Running) row[Statistics::Useful] += seconds;
}

void Clocks::move_to(int thread, std::span<const int> scopes) {
  if (timeline == nullptr) return;
  std::vector<int>& open = tracks_[thread].scopes;
  const auto kept = std::ranges::mismatch(open, scopes).in1 - open.begin();
  for (; std::ssize(open) > kept; open.pop_back()) cross(thread, open.back(), false);
  for (const int scope : scopes.subspan(kept)) cross(thread, open.emplace_back(scope), true);
}

void Clocks::add_item(int thread, Item item) {
  Track& track = tracks_[thread];
  item.piece = std::max<std::size_t>(track.pieces.size(), 1) - 1;
  Item* const last = track.items.empty() ? nullptr : &track.items.back();
  if (last == nullptr || last->scope >= 0 || item.scope >= 0 || last->state != item.state ||
      last->piece != item.piece) {
    track.items.push_back(std::move(item));
    ++waiting_items_;
    return;
  }
  last->seconds += item.seconds;
  last->misses.resize(std::max(last->misses.size(), item.misses.size()));
  for (std::size_t level = 0; level < item.misses.size(); ++level)
    last->misses[level] += item.misses[level];
}

/// Within a turn, the timeline shows each site once, with all its time.
void Clocks::show(int thread, const Segment& segment) {
  const std::size_t levels = machine_.caches.size();
  if (!source_.sites_have_scopes) {
    Item item{.seconds = segment.seconds, .state = ThreadState::Running};
    for (int level = 0; level < static_cast<int>(levels); ++level) {
      const auto misses = static_cast<double>(segment.counts[cost::field_of(level, cost::Misses)]);
      item.misses.push_back(static_cast<std::uint64_t>(misses * segment.weight));
    }
    return add_item(thread, std::move(item));
  }
  for (std::size_t index = 0; index < segment.shares.size(); ++index) {
    move_to(thread, source_.sites[segment.shares[index].site].scopes);
    Item item{.seconds = segment.shares[index].seconds, .state = ThreadState::Running};
    for (std::size_t at = index * levels; at < (index + 1) * levels; ++at)
      item.misses.push_back(segment.share_misses[at] -
                            (index > 0 ? segment.share_misses[at - levels] : 0));
    add_item(thread, std::move(item));
  }
}

void Clocks::run(int thread, const Segment& segment, std::span<std::uint64_t> domain_bytes) {
  if (segment.shares.empty()) return static_cast<void>(std::ranges::fill(domain_bytes, 0));
  tracks_[thread].now_s += segment.seconds;
  if (source_.sites_have_scopes) {
    for (const Segment::Share& share : segment.shares)
      record_thread(thread, share.seconds, ThreadState::Running, share.site);
  } else {
    record_thread(thread, segment.seconds, ThreadState::Running, 0);
  }
  const auto count = [&](int field) {
    return static_cast<double>(segment.counts[field]) * segment.weight;
  };
  const int levels = static_cast<int>(machine_.caches.size());
  if (roster_.active > 1) {
    Piece& open = piece(thread, domain_bytes.size());
    open.seconds += segment.seconds;
    open.running_s += segment.seconds;
    open.needs.occupied_s += segment.occupied_s;
    open.needs.draws += segment.draws;
    for (int level = 1; level < levels; ++level)
      open.needs.level_bytes[level] +=
          count(cost::field_of(level - 1, cost::Misses)) * machine_.caches[level - 1].line_bytes;
    for (std::size_t at = 0; at < open.needs.domain_bytes.size(); ++at)
      open.needs.domain_bytes[at] += static_cast<double>(domain_bytes[at]) * segment.weight;
    if (open.needs.domain_bytes.size() ==
        2) {  // With one domain, the memory counts nothing by domain.
      open.needs.domain_bytes[0] += count(cost::MemoryReads) * cost::largest_line(machine_);
      open.needs.domain_bytes[1] += count(cost::MemoryWrites) * cost::largest_line(machine_) +
                                    count(cost::MemoryWords) * cost::word_bytes;
    }
    for (const Segment::Share& share : segment.shares) {
      auto known = std::ranges::find(open.shares, share.site, &Segment::Share::site);
      if (known == open.shares.end()) known = open.shares.insert(known, {share.site});
      known->seconds += share.seconds;
      known->traffic += share.traffic;
    }
  }
  std::ranges::fill(domain_bytes, 0);
  if (timeline != nullptr) show(thread, segment);
}

void Clocks::spend(int thread, double seconds, int site, int cause, ThreadState state) {
  seconds *= waivers_.pace(site, roster_.active, cause);
  if (seconds <= 0) return;
  record_thread(thread, seconds, state, site);
  record_site(thread, site, cause, seconds, state);
  Track& track = tracks_[thread];
  track.now_s += seconds;
  if (!track.pieces.empty()) {
    track.pieces.back().seconds += seconds;
  } else {
    track.settled_s += seconds;
  }
  if (timeline == nullptr) return;
  if (source_.sites_have_scopes) move_to(thread, source_.sites[site].scopes);
  add_item(thread, {.seconds = seconds, .state = state});
}

void Clocks::cross(int thread, int scope, bool enters) {
  if (timeline != nullptr) add_item(thread, {.scope = scope, .enters = enters});
}

/// The loops of a piece share its delay by their traffic, or for a crowded core by their time.
void Clocks::delay(int thread, const Piece& piece, const cost::Flow& flow) {
  const int cause = resources_.cause(flow.bottleneck);
  const auto weight = [&](const Segment::Share& share) {
    return (cause == cost::Oversubscription || cause == cost::SharedCore || cause == cost::Locks
                ? 0
                : share.traffic) +
           share.seconds;
  };
  double total = 0;
  for (const Segment::Share& share : piece.shares) total += weight(share);
  for (const Segment::Share& share : piece.shares) {
    const double delay_s = flow.delay_s * weight(share) / total;
    record_site(thread, share.site, cause, delay_s, ThreadState::Running);
    if (source_.sites_have_scopes) record_thread(thread, delay_s, ThreadState::Running, share.site);
  }
  tracks_[thread].now_s += flow.delay_s;
  if (!source_.sites_have_scopes) record_thread(thread, flow.delay_s, ThreadState::Running, 0);
}

/// Empty if nobody holds anybody up.
std::vector<cost::Lane> Clocks::compete() {
  std::vector<cost::Lane> lanes(roster_.active);
  for (int thread = 0; thread < roster_.active; ++thread) {
    lanes[thread].start_s = tracks_[thread].settled_s;
    for (const Piece& done : tracks_[thread].pieces) {
      cost::Flow& flow = lanes[thread].flows.emplace_back(cost::Flow{.alone_s = done.seconds});
      if (done.running_s > 0)
        resources_.add_demands(flow, roster_.threads[thread]->core, roster_.active, done.needs);
    }
  }
  if (!resources_.keep_contended(lanes)) return {};
  const auto is_long = [&](const Track& track) {
    return track.now_s - track.settled_s >= shortest_played_s;
  };
  if (use_engine_ && std::any_of(tracks_.begin(), tracks_.begin() + roster_.active, is_long) &&
      engine::share_bandwidth(lanes, resources_)) {
    // The engine's clock runs on from phase to phase, and its rounding must not break ties.
    constexpr double grain = 1e-13;
    for (cost::Lane& lane : lanes) {
      for (cost::Flow& flow : lane.flows) flow.delay_s = std::round(flow.delay_s / grain) * grain;
    }
    return lanes;
  }
  resources_.share_evenly(lanes);
  for (const cost::Lane& lane : lanes) {
    for (const cost::Flow& flow : lane.flows) shared_by_formula |= flow.delay_s > 0;
  }
  return lanes;
}

void Clocks::report(int thread, const cost::Lane* lane) {
  Track& track = tracks_[thread];
  const auto length = [&](const Item& item) {
    if (lane == nullptr || item.state != ThreadState::Running || track.pieces.empty() ||
        track.pieces[item.piece].running_s == 0)
      return item.seconds;
    return item.seconds *
           (1 + lane->flows[item.piece].delay_s / track.pieces[item.piece].running_s);
  };
  double time_s = stats_.clock_s + track.reported_s;
  for (const Item& item : track.items) {
    if (item.scope >= 0) {
      item.enters ? timeline->enter(thread, time_s, item.scope)
                  : timeline->leave(thread, time_s, item.scope);
      continue;
    }
    const double begin_s = std::exchange(time_s, time_s + length(item));
    timeline->state(thread, begin_s, time_s, item.state, item.misses);
  }
  track.items.clear();
}

void Clocks::settle() {
  const bool any_work = std::any_of(tracks_.begin(), tracks_.begin() + roster_.active,
                                    [](const Track& track) { return !track.pieces.empty(); });
  const std::vector<cost::Lane> lanes = any_work ? compete() : std::vector<cost::Lane>();
  for (int thread = 0; thread < roster_.active; ++thread) {
    Track& track = tracks_[thread];
    for (std::size_t index = 0; index < track.pieces.size() && !lanes.empty(); ++index) {
      const cost::Flow& flow = lanes[thread].flows[index];
      if (flow.delay_s > 0) delay(thread, track.pieces[index], flow);
    }
    if (timeline != nullptr) report(thread, lanes.empty() ? nullptr : &lanes[thread]);
    track.pieces.clear();
    track.open = false;
    track.settled_s = track.reported_s = track.now_s;
  }
  waiting_items_ = 0;
}

void Clocks::restart() {
  stats_.clock_s += tracks_.front().now_s * extrapolation_.sample.weight;
  for (int thread = 0; thread < roster_.active; ++thread) start(thread, 0);
  if (timeline != nullptr) timeline->advance(stats_.clock_s);
}

}  // namespace loopcast::node
