#include "sim/node/sample.hpp"

#include <algorithm>
#include <cmath>

namespace loopcast::node {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

void add_to(std::vector<double>& sums, const std::vector<double>& more, double weight) {
  sums.resize(std::max(sums.size(), more.size()));
  for (std::size_t at = 0; at < more.size(); ++at) sums[at] += weight * more[at];
}

}  // namespace

Amount amount_of(const Site& site, const Activity& activity) {
  Amount amount{.branches =
                    static_cast<double>(activity.counters[site.entries]) * site.entry_branches};
  for (const Part& part : site.parts) {
    amount.accesses += static_cast<double>(activity.counters[part.counter]) * part.cache_accesses;
    amount.branches += static_cast<double>(activity.counters[part.counter]) * part.branches;
  }
  return amount;
}

void Sample::add_turn(const Site& own, const Activity& activity, const Amount& turn, double share,
                      int width) {
  amount.accesses += turn.accesses;
  amount.branches += turn.branches;
  runs.resize(own.parts.size() + 1);
  for (std::size_t at = 0; at < runs.size(); ++at)
    runs[at] +=
        static_cast<double>(activity.counters[at == 0 ? own.entries : own.parts[at - 1].counter]);
  counts.resize(own.slots.size() * width);
  double* sums = counts.data();
  for (const int slot : own.slots) {
    const auto* const simulated = reinterpret_cast<const std::int64_t*>(
        &activity.slots[static_cast<std::size_t>(slot) * width]);
    for (int field = 0; field < width; ++field) *sums++ += static_cast<double>(simulated[field]);
  }
  domain_bytes.resize(activity.domain_bytes.size());
  for (std::size_t at = 0; at < domain_bytes.size() && share > 0; ++at)
    domain_bytes[at] += share * static_cast<double>(activity.domain_bytes[at]);
}

void Sample::add(const Sample& other, double weight) {
  amount.accesses += weight * other.amount.accesses;
  amount.branches += weight * other.amount.branches;
  add_to(runs, other.runs, weight);
  add_to(counts, other.counts, weight);
  add_to(domain_bytes, other.domain_bytes, weight);
}

void Sample::estimate(const Site& own, Activity& activity, const Amount& turn, int width,
                      std::vector<double>& remainders) const {
  remainders.resize(std::max(remainders.size(), counts.size() + 1), 0.5);
  const auto whole = [](double amount_due, double& remainder) {
    const auto count = static_cast<std::int64_t>(remainder += amount_due);
    remainder -= static_cast<double>(count);
    return static_cast<std::uint64_t>(count);
  };
  const double times = ratio(turn.accesses, amount.accesses);
  if (own.counts_mispredictions)
    activity.counters[own.parts.back().counter] +=
        whole(runs.back() * ratio(turn.branches, amount.branches), remainders[0]);
  for (std::size_t at = 0; at < counts.size(); at += width) {
    std::uint64_t* const slot =
        &activity.slots[static_cast<std::size_t>(own.slots[at / width]) * width];
    for (int field = 0; field < width; ++field) {
      if (counts[at + field] > 0)
        slot[field] += whole(counts[at + field] * times, remainders[1 + at + field]);
    }
  }
  for (std::size_t at = 0; at < domain_bytes.size(); ++at)
    activity.domain_bytes[at] += static_cast<std::uint64_t>(domain_bytes[at] * times);
}

void Debt::add(const Amount& turn, const Sample* borrowed) {
  amount = {amount.accesses + turn.accesses, amount.branches + turn.branches};
  if (borrowed != nullptr)
    add_to(given, borrowed->counts, ratio(turn.accesses, borrowed->amount.accesses));
}

/// All counts move by one share of what is due, so that they stay in proportion.
bool Debt::repay(const Sample& rates, const Site& own, Activity& activity, int width) {
  given.resize(std::max(given.size(), rates.counts.size()));
  const double times = ratio(amount.accesses, rates.amount.accesses);
  const auto due = [&](std::size_t at) {
    return (at < rates.counts.size() ? rates.counts[at] * times : 0) - given[at];
  };
  const auto count = [&](std::size_t at) -> std::uint64_t& {
    return activity.slots[static_cast<std::size_t>(own.slots[at / width]) * width + at % width];
  };
  constexpr double negligible = 64;
  double share = 1;
  for (std::size_t at = 0; at < given.size(); ++at) {
    if (due(at) < -negligible && count(at) > 0)
      share = std::min(share, static_cast<double>(count(at)) / -due(at));
  }
  for (std::size_t at = 0; at < given.size(); ++at) {
    const double paid = share * due(at);
    count(at) = static_cast<std::uint64_t>(std::max(
        std::round(static_cast<double>(static_cast<std::int64_t>(count(at))) + paid), 0.0));
    given[at] += paid;
  }
  return share == 1;
}

double Appraiser::unit_s(int site, const Sample& work, const Sample& rates, int threads) {
  constexpr double scale = 1024;  // So that rounding to counts loses little.
  const int width = slot_width(machine_);
  std::vector<std::uint64_t> runs, counts(width);
  for (const double count : work.runs) runs.push_back(static_cast<std::uint64_t>(scale * count));
  if (source_.sites[site].counts_mispredictions)
    runs.back() = static_cast<std::uint64_t>(scale * rates.runs.back() *
                                             ratio(work.amount.branches, rates.amount.branches));
  const double times = scale * ratio(work.amount.accesses, rates.amount.accesses);
  double lines = 0;
  for (std::size_t at = 0; at < rates.counts.size(); at += width) {
    for (int field = 0; field < width; ++field)
      counts[field] = static_cast<std::uint64_t>(times * rates.counts[at + field]);
    memory_.add(source_.slots[source_.sites[site].slots[at / width]], counts.data());
    lines += static_cast<double>(counts[cost::MemoryReads] + counts[cost::MemoryWrites]);
  }
  std::vector<double> by_cause(cost::FirstCache + machine_.caches.size());
  const double alone_s = memory_.settle(
      cost::core_time(source_.cost(site, machine_), machine_.core, runs), by_cause.data());
  const double crowded_s = ratio(
      lines * cost::largest_line(machine_) * std::min(threads, machine_.memory.cores_per_domain),
      machine_.memory.domain_bytes_per_s);
  return ratio(std::max(alone_s, crowded_s), scale * work.amount.size());
}

}  // namespace loopcast::node
