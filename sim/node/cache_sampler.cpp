#include "sim/node/cache_sampler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "common/causes.hpp"
#include "sim/node/turn_error.hpp"

namespace loopcast::node {
namespace {

// Effort is counted in about nanoseconds of the host's.
constexpr double auto_head = 1.2e8, sampled_head = 2e7;
/// One thread's error holds up its whole team, so a team is traced for longer.
constexpr double team_head = 1e8;
constexpr double auto_allowance = 0.3, sampled_allowance = 0.1;  ///< For each unit of work.
constexpr double turn_effort = 2000, followed_miss_effort = 1, leaping_miss_effort = 5;
constexpr double shortest_window = 1e7;

constexpr std::uint64_t max_turn_work = 1 << 19, shortest_skipped_turn = 1 << 15,
                        peek_turn = 1 << 13;
/// Peeks, and the ends of skipped turns, lie so much of the run so far apart.
constexpr double peek_share = 1.0 / 200;
constexpr int most_peekers = 4;
/// So much may pass unseen before a window is opened for it, and as much again for each 1,000 times
/// that the run has done it.
constexpr double most_unseen_size = 2e4, unseen_share = 0.001;
/// A stratum with a fiftieth of the run is traced again once so many times more was estimated,
/// unless it is well seen already.
constexpr double hot_share = 0.02, most_estimated_times = 100, well_seen_size = 2e6;

/// A window whose time is further than this from that of the rates before it is followed by
/// another, while the run has spent no more than so much on such windows.
constexpr double settled_share = 0.02, most_settling_effort = 2e8;

/// Earlier windows together weigh at most so many times the last.
constexpr double longest_memory = 4;
/// Of a stratum's time, if it was measured only once, or not at all.
constexpr double unconfirmed_error = 0.05, unmeasured_error = 0.25;
/// Work that was never traced may have waited so much of the memory's latency at each access.
constexpr double unknown_miss_share = 0.02;

}  // namespace

CacheSampler::CacheSampler(const Point& point, Source& source, const Roster& roster,
                           const cost::Homes& homes, int fineness)
    : machine_(point.machine),
      source_(source),
      roster_(roster),
      homes_(homes),
      appraiser_(point.machine, source),
      strata_(point.machine, source, roster, homes),
      warmup_(point.machine, roster, homes),
      may_skip_(point.settings.fidelity == Fidelity::Auto ||
                point.settings.fidelity == Fidelity::Sampled),
      allowance_per_work_(point.settings.fidelity == Fidelity::Auto ? auto_allowance
                                                                    : sampled_allowance),
      fineness_(fineness),
      credit_(point.settings.fidelity == Fidelity::Auto ? auto_head : sampled_head),
      misses_(point.machine.caches.size()),
      random_(point.settings.seed) {}

/// The threads must stay near each other, so that a window finds them all at one stage.
std::uint64_t CacheSampler::longest_turn() const {
  if (traces()) return phase_ == Phase::Peeking ? peek_turn : max_turn_work;
  const auto between = std::bit_floor(static_cast<std::uint64_t>(between_peeks()));
  return std::min(between / roster_.active,
                  std::max(max_turn_work / roster_.active, shortest_skipped_turn)) /
         fineness_;
}

double CacheSampler::between_peeks() const {
  return std::max(peek_share * all_size_, 4.0 * peek_turn * roster_.active);
}

double CacheSampler::most_unseen() const {
  return (most_unseen_size + unseen_share * all_size_) / fineness_;
}

/// Leaves the turn's misses in `misses_`, and returns the effort that they have cost.
double CacheSampler::count_misses() {
  std::ranges::fill(misses_, 0);
  double effort = 0;
  for (const int site : activity_->touched) {
    for (const int slot : source_.sites[site].slots) {
      const std::uint64_t* const counts =
          &activity_->slots[static_cast<std::size_t>(slot) * slot_width(machine_)];
      const bool followed = source_.slots[slot].pattern == cost::Pattern::Sequential;
      for (int level = 0; level < std::ssize(misses_); ++level) {
        const auto misses = static_cast<double>(counts[cost::field_of(level, cost::Misses)]);
        misses_[level] += misses;
        effort += misses * (followed ? followed_miss_effort : leaping_miss_effort);
      }
    }
  }
  return effort;
}

void CacheSampler::learn(const Thread& thread) {
  const auto traffic_of = [&](int site) {
    double lines = 0;
    for (const int slot : source_.sites[site].slots) {
      const std::uint64_t* const counts =
          &activity_->slots[static_cast<std::size_t>(slot) * slot_width(machine_)];
      lines += static_cast<double>(counts[cost::MemoryReads] + counts[cost::MemoryWrites] +
                                   counts[cost::MemoryWords]);
    }
    return lines;
  };
  double traffic = 0;
  if (homes_.domains() > 1) {
    for (const int site : activity_->touched) traffic += traffic_of(site);
  }
  for (const int site : activity_->touched) {
    const Amount amount = amount_of(source_.sites[site], *activity_);
    Stratum& stratum = strata_.stratum_of(site, thread);
    if (stratum.traced < seen_size && stratum.traced + amount.size() >= seen_size)
      quiet_effort_ = 0;
    stratum.traced += amount.size();
    if (&stratum == awaited_) awaited_ = nullptr;
    stratum.threads = roster_.active;
    all_size_ += amount.size();
    if (phase_ == Phase::Measuring && stratum.fresh.runs.empty()) in_window_.push_back(&stratum);
    (phase_ == Phase::Measuring ? stratum.fresh : stratum.rough)
        .add_turn(source_.sites[site], *activity_, amount,
                  traffic > 0 ? traffic_of(site) / traffic : 0, slot_width(machine_));
  }
}

/// While the caches warm, what they count stands only where there is nothing better.
void CacheSampler::estimate(const Thread& thread) {
  Activity& activity = *activity_;
  const bool warms = phase_ == Phase::Warming;
  const auto is_known = [&](int site) {
    return strata_.stratum_of(site, thread).known.amount.size() >=
           std::min(seen_size, amount_of(source_.sites[site], *activity_).size());
  };
  const bool replaces = warms && std::ranges::all_of(activity.touched, is_known);
  if (replaces || phase_ == Phase::Peeking) std::ranges::fill(activity.domain_bytes, 0);
  for (const int site : activity.touched) {
    const Amount amount = amount_of(source_.sites[site], *activity_);
    Stratum& stratum = strata_.stratum_of(site, thread);
    if (source_.sites[site].timed) stratum.unchecked += amount.size() / thread.peers;
    if (warms && !replaces) continue;
    if (source_.sites[site].counts_mispredictions)
      activity.counters[source_.sites[site].parts.back().counter] = 0;
    for (const int slot : source_.sites[site].slots) {
      if (traces())
        std::fill_n(&activity.slots[static_cast<std::size_t>(slot) * slot_width(machine_)],
                    slot_width(machine_), 0);
    }
    const Sample* const rates = strata_.rates_for(stratum);
    if (rates != nullptr)
      rates->estimate(source_.sites[site], *activity_, amount, slot_width(machine_),
                      stratum.remainders);
    if (amount.size() > 0 && rates != &stratum.known && rates != &stratum.rough)
      owed_[{thread.number, site, stratum.number}].add(amount, rates);
    if (warms) continue;
    stratum.estimated += amount.size();
    all_size_ += amount.size();
    const bool is_starved =
        stratum.traced < well_seen_size &&
        stratum.estimated >
            stratum.patience *
                std::max((rates == &stratum.known ? most_estimated_times : 1) * stratum.traced,
                         hot_share * all_size_);
    if (stratum.traced >= seen_size && !is_starved) continue;
    if (stratum.unseen == 0 && amount.size() > 0) asking_.push_back(&stratum);
    const double unseen =
        is_starved && amount.size() > 0 ? 2 * most_unseen() : amount.size() / stratum.patience;
    stratum.unseen += unseen;
    unseen_size_ += unseen;
  }
}

/// A stratum that ran before it was ever traced gets its misses as the same thread next runs its
/// site.
void CacheSampler::repay(const Thread& thread) {
  repaid_at_.resize(roster_.threads.size());
  std::vector<std::uint32_t>& repaid_at = repaid_at_[thread.number];
  repaid_at.resize(source_.sites.size());
  for (const int site : activity_->touched) {
    if (std::exchange(repaid_at[site], lessons_) == lessons_) continue;
    for (auto owed = owed_.lower_bound({thread.number, site, 0});
         owed != owed_.end() &&
         owed->first < std::tuple(thread.number, site + 1, std::size_t{0});) {
      const Stratum& stratum = strata_.all()[std::get<2>(owed->first)];
      const Sample* const rates = strata_.rates_for(stratum);
      const bool knows =
          (rates == &stratum.known || (rates == &stratum.rough && phase_ != Phase::Warming)) &&
          rates->amount.size() >= seen_size;
      const bool is_paid = knows && owed->second.repay(*rates, source_.sites[site], *activity_,
                                                       slot_width(machine_));
      if (knows && !is_paid) repaid_at[site] = 0;
      owed = is_paid ? owed_.erase(owed) : std::next(owed);
    }
  }
}

/// What it counts stands for a stratum that has nothing better, until a window has measured that.
void CacheSampler::peek(const Thread& thread) {
  double all = 0;
  for (const int site : activity_->touched)
    all += amount_of(source_.sites[site], *activity_).accesses;
  for (const int site : activity_->touched) {
    const Amount amount = amount_of(source_.sites[site], *activity_);
    Stratum& stratum = strata_.stratum_of(site, thread);
    if (stratum.miss_rate >= 0 && stratum.traced < seen_size && amount.accesses >= seen_size)
      stratum.rough.add_turn(source_.sites[site], *activity_, amount, amount.accesses / all,
                             slot_width(machine_));
  }
  estimate(thread);
  count_misses();
  warmup_.skip(misses_);
  next_peek_ = all_size_ + between_peeks();
  if (--peeks_left_ <= 0) phase_ = Phase::Skipping;
}

/// What was estimated before the window is judged by how far the window differs from its rates.
/// Returns whether it agrees with them, as it does before anything was skipped.
bool CacheSampler::close_window() {
  double change_s = 0, window_s = 0, surprise_s = 0;
  for (Stratum* stratum : std::exchange(in_window_, {})) {
    const Sample fresh = std::exchange(stratum->fresh, {});
    const Sample* const rates = strata_.rates_for(*stratum);
    const bool tells = fresh.amount.size() >=
                       std::clamp(stratum->known.amount.size() / 50, seen_size, 10 * seen_size);
    if (tells && rates != nullptr && has_skipped_) {
      const double now_s = appraiser_.unit_s(stratum->site, fresh, fresh, stratum->threads);
      const double difference_s =
          now_s - appraiser_.unit_s(stratum->site, fresh, *rates, stratum->threads);
      window_s += now_s * fresh.amount.size();
      surprise_s += difference_s * fresh.amount.size();
      change_s += difference_s * std::exchange(stratum->unchecked, 0);
      stratum->spread = (stratum->spread + std::abs(difference_s) / std::max(now_s, 1e-30)) /
                        (stratum->windows++ > 0 ? 2 : 1);
    }
    if (tells && transient_) stratum->known = {};
    Sample known = fresh;
    known.add(stratum->known, tells ? std::min(0.5, longest_memory * fresh.amount.size() /
                                                        std::max(stratum->known.amount.size(), 1.0))
                                    : 1);
    stratum->known = std::move(known);
  }
  drift_s_ += change_s;
  variance_ += change_s * change_s;
  window_effort_ = 0;
  transient_ = false;
  return std::abs(surprise_s) <= settled_share * window_s;
}

void CacheSampler::enter(Phase phase) {
  if (phase_ == Phase::Warming) last_warming_ = phase_effort_;
  if (phase == Phase::Warming) {
    awaited_ =
        unseen_size_ >= most_unseen() ? std::ranges::max(asking_, {}, &Stratum::unseen) : nullptr;
    for (Stratum* stratum : std::exchange(asking_, {})) {
      stratum->unseen = 0;
      if (awaited_ != nullptr) stratum->patience *= 2;
    }
  }
  phase_ = phase;
  peeks_left_ = 0;
  phase_effort_ = unseen_size_ = 0;
  phase == Phase::Skipping ? warmup_.begin_skipping() : warmup_.begin_tracing();
  random_ = random_ * 6364136223846793005 + 1442695040888963407;
}

void CacheSampler::advance() {
  if (phase_ == Phase::Warming && warmup_.is_warm(phase_effort_)) return enter(Phase::Measuring);
  if (phase_ == Phase::Skipping) {
    // By chance, so that windows do not fall into step with the program's own period.
    const double due = (2 * last_warming_ + shortest_window) *
                       (0.5 + static_cast<double>(random_ >> 11) * 0x1p-53);
    if ((leads_ && credit_ >= due) || unseen_size_ >= most_unseen()) {
      has_opened_ = true;
      enter(Phase::Warming);
    } else if (all_size_ >= next_peek_) {
      peeks_left_ = std::min(roster_.active, most_peekers);
      turns_to_peek_ = static_cast<int>((peekers_ += peeks_left_) % roster_.active);
      next_peek_ = all_size_ + between_peeks();
    }
    return;
  }
  if (phase_ != Phase::Measuring || window_effort_ < shortest_window) return;
  // A window in which the caches have become full is not like those after it either.
  if (const bool is_transient = warmup_.is_filling(phase_effort_);
      std::exchange(was_filling_, is_transient) || is_transient) {
    close_window();
    transient_ = true;
    return;
  }
  const bool may_stop = credit_ < 0 &&
                        (awaited_ == nullptr || phase_effort_ >= Warmup::usual_effort) &&
                        quiet_effort_ >= shortest_window && phase_effort_ >= last_warming_ / 2;
  if (!may_stop && window_effort_ < std::max(2 * shortest_window, last_warming_)) return;
  const double effort = window_effort_;
  const bool has_settled = close_window();
  if (!may_stop) return;
  if (!has_settled && settling_effort_ < most_settling_effort) {
    settling_effort_ += effort;
    return;
  }
  has_skipped_ = true;
  enter(Phase::Skipping);
}

void CacheSampler::share(int samplers, bool leads) {
  constexpr double fully_served = 4;
  allowance_per_work_ *= std::min(fully_served / samplers, 1.0);
  leads_ = leads;
}

void CacheSampler::join_window() {
  if (phase_ == Phase::Skipping || phase_ == Phase::Peeking) enter(Phase::Warming);
}

void CacheSampler::review(const Thread& thread, Activity& activity, const Turn& turn) {
  if (!may_skip_) return;
  credit_ += allowance_per_work_ * static_cast<double>(turn.work);
  if (roster_.active > 1 && !std::exchange(has_met_team_, true))
    credit_ = std::max(credit_, team_head);
  activity_ = &activity;
  strata_.begin_turn(thread, activity, turn.cut_short, traces());
  if (traces()) ++lessons_;
  if (phase_ == Phase::Peeking) {
    credit_ -= turn.effort + turn_effort;
    return peek(thread);
  }
  if (traces()) {
    const double effort = turn.effort + turn_effort + count_misses();
    warmup_.trace(thread.core, misses_);
    credit_ -= effort;
    phase_effort_ += effort;
    quiet_effort_ += effort;
    if (phase_ == Phase::Measuring) window_effort_ += effort;
    learn(thread);
  }
  if (phase_ != Phase::Measuring) estimate(thread);
  if (!traces()) {
    count_misses();
    warmup_.skip(misses_);
  }
  if (!owed_.empty()) repay(thread);
  if (traces() || turn.team_is_level) advance();
  if (phase_ == Phase::Skipping && peeks_left_ > 0 && --turns_to_peek_ < 0) phase_ = Phase::Peeking;
}

void CacheSampler::describe(Result& result, const Statistics& stats) {
  if (!has_skipped_) return;
  close_window();
  double unchecked_s = 0;
  for (const Stratum& stratum : strata_.all()) {
    const Sample* const rates = strata_.rates_for(stratum);
    if (stratum.unchecked == 0 || rates == nullptr) continue;
    const double error = stratum.windows > 0       ? stratum.spread
                         : rates == &stratum.known ? unconfirmed_error
                                                   : unmeasured_error;
    unchecked_s += error * stratum.unchecked *
                   appraiser_.unit_s(stratum.site, *rates, *rates, stratum.threads);
  }
  for (const auto& [who, debt] : owed_) {
    const Stratum& stratum = strata_.all()[std::get<2>(who)];
    const Sample* const rates = strata_.rates_for(stratum);
    if (!source_.sites[stratum.site].timed || !debt.given.empty()) continue;
    unchecked_s +=
        debt.amount.size() / stratum.threads *
        (rates != nullptr ? appraiser_.unit_s(stratum.site, *rates, *rates, stratum.threads)
                          : unknown_miss_share * machine_.memory.latency_s);
  }
  result.fidelity = "sampled";
  const double doubt_s = std::abs(drift_s_) + std::sqrt(variance_) + unchecked_s;
  // Another sampler may have multiplied the turns that this one saw.
  double recorded = 0;
  for (std::size_t site = 0; site < source_.sites.size(); ++site) {
    if (!strata_.has_site(site)) continue;
    for (const Part& part : source_.sites[site].parts)
      recorded += static_cast<double>(*stats.counters[part.counter]) * part.cache_accesses;
  }
  const double times = std::max(recorded / std::max(all_size_, 1.0), 1.0);
  const bool deals_chunks = time_in(result.causes, {cost::cause_names[cost::Scheduling]}) > 0;
  result.noise = result.noise.value_or(unseen_error + error_of_turns(result, deals_chunks)) +
                 (result.time_s > 0 ? times * doubt_s / result.time_s : 0);
}

}  // namespace loopcast::node
