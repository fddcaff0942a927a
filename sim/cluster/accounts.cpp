#include "sim/cluster/accounts.hpp"

#include <algorithm>
#include <cassert>

#include "sim/distributed/profile.hpp"

namespace loopcast::cluster {
namespace {

using engine::smpi::Role;

/// Beyond so many pairs, only those with the most bytes are listed.
constexpr std::size_t most_pairs = 1 << 16;
/// Two clocks that have taken different steps may differ by their rounding.
constexpr double slack = 100 * engine::smpi::World::precision;

void add(Traffic& traffic, std::uint64_t bytes) {
  ++traffic.messages;
  traffic.bytes += bytes;
}

void add(RankTimes& sum, const RankTimes& part, double weight) {
  sum.compute_s += weight * part.compute_s;
  sum.communicate_s += weight * part.communicate_s;
  sum.wait_s += weight * part.wait_s;
}

}  // namespace

int Accounts::site(int function, std::string_view file, int line) {
  std::vector<int>& alike = site_numbers_[{function, line}];
  for (const int number : alike) {
    if (sites_[number].result.file == file) return number;
  }
  sites_.push_back(
      {{std::string(engine::smpi::functions()[function].name), std::string(file), line},
       engine::smpi::role_of(function)});
  return alike.emplace_back(static_cast<int>(sites_.size()) - 1);
}

void Accounts::compute(int rank, double begin_s, double end_s) {
  ranks_[rank].computed_s += end_s - begin_s;

  if (timeline_ != nullptr && end_s > begin_s)
    timeline_->state(rank, begin_s, end_s, ThreadState::Running, {});
}

double Accounts::hear(Rank& rank, double now_s) {
  for (; !rank.coming.empty() && rank.coming.top().time_s <= now_s + slack; rank.coming.pop()) {
    if (rank.coming.top().entry_s > rank.latest.entry_s) rank.latest = rank.coming.top();
  }
  return std::max(rank.entered_s, rank.latest.entry_s);
}

void Accounts::finish(int rank, double time_s) {
  RankResult& own = ranks_[rank].result;
  own.times.compute_s = std::max(time_s - own.times.communicate_s - own.phases.startup_s, 0.0);
}

void Accounts::enter(int rank, int site, double now_s, bool counts) {
  Rank& own = ranks_[rank];
  own.site = site;
  own.entered_s = now_s;
  const double computed_s = std::exchange(own.computed_s, 0);
  const bool has_counted = std::exchange(own.counts, counts);
  if (!counts) return;
  ++sites_[site].result.calls;
  if (has_counted)
    sites_[site].result.times.compute_s += computed_s / static_cast<double>(ranks_.size());
}

void Accounts::send(int from, int to, std::uint64_t bytes, double now_s) {
  Pair& pair = pairs_[key_of(from, to)];
  pair.result.from = from;
  pair.result.to = to;
  for (Traffic* traffic : {&pair.result.traffic, &ranks_[from].result.sent,
                           &sites_[ranks_[from].site].result.traffic}) {
    if (ranks_[from].counts) add(*traffic, bytes);
  }
  if (from != to) pair.unstarted.push_back({from, bytes, now_s});
}

void Accounts::fly(const engine::smpi::Flight& flight, double now_s) {
  if (flight.from == flight.to) return;
  Rank &from = ranks_[flight.from], &to = ranks_[flight.to];
  const double sent_s = hear(from, now_s), posted_s = hear(to, now_s);
  to.coming.push({flight.arrival_s, sent_s, flight.from});
  if (!flight.eager) from.coming.push({flight.arrival_s, posted_s, flight.to});

  const auto pair = pairs_.find(key_of(flight.from, flight.to));
  const auto is_librarys = [&] {
    if (from.counts) add(others_, flight.bytes);
  };
  if (pair == pairs_.end()) return is_librarys();
  std::vector<Message>& unstarted = pair->second.unstarted;
  const auto own = std::ranges::find(unstarted, flight.bytes, &Message::bytes);
  if (own == unstarted.end()) return is_librarys();
  own->arrival_s = flight.arrival_s;
  if (timeline_ != nullptr) to.unreceived.push_back(*own);
  unstarted.erase(own);
}

double Accounts::leave(int rank, double now_s, bool found_nothing) {
  Rank& own = ranks_[rank];
  CallAccount& site = sites_[own.site];
  const double waited_until_s = found_nothing ? now_s : std::min(hear(own, now_s), now_s);
  const RankTimes times{.communicate_s = now_s - own.entered_s,
                        .wait_s = waited_until_s - own.entered_s};
  const double weight = own.counts ? 1 : 0;
  add(own.result.times, times, weight);
  add(site.result.times, times, weight / static_cast<double>(ranks_.size()));
  if (times.wait_s > 0 && !found_nothing && site.role != Role::Collective) {
    auto pair = pairs_.find(key_of(own.latest.partner, rank));
    if (pair == pairs_.end() || site.role == Role::Sends)
      pair = pairs_.find(key_of(rank, own.latest.partner));
    if (pair != pairs_.end()) pair->second.result.wait_s += weight * times.wait_s;
  }
  if (timeline_ == nullptr) return times.wait_s;

  if (now_s > own.entered_s) {
    timeline_->enter(rank, own.entered_s, own.site);
    if (times.wait_s > 0)
      timeline_->state(rank, own.entered_s, waited_until_s, ThreadState::Awaiting, {});
    if (now_s > waited_until_s)
      timeline_->state(rank, waited_until_s, now_s, ThreadState::Exchanging, {});
  }
  if (site.role == Role::Completes || (site.role == Role::Polls && !found_nothing)) {
    std::erase_if(own.unreceived, [&](const Message& message) {
      if (message.arrival_s > now_s + slack) return false;
      timeline_->message(message.from, rank, message.sent_s, now_s, message.bytes);
      return true;
    });
  }
  if (now_s > own.entered_s) timeline_->leave(rank, now_s, own.site);
  return times.wait_s;
}

DistributedResult Accounts::summary(const std::vector<int>& nodes) const {
  assert(nodes.size() == ranks_.size());
  const int ranks = static_cast<int>(ranks_.size());
  DistributedResult run{.ranks = ranks, .nodes = nodes.back() + 1, .collectives = others_};
  for (const Rank& own : ranks_) {
    add(run.times, own.result.times, 1.0 / ranks);
    run.phases.startup_s += own.result.phases.startup_s / ranks;
    run.traffic.messages += own.result.sent.messages;
    run.traffic.bytes += own.result.sent.bytes;
  }
  run.phases.execute_s = run.times.compute_s + run.times.communicate_s;
  for (const int rank : distributed::listed_ranks(ranks)) {
    RankResult& listed = run.by_rank.emplace_back(ranks_[rank].result);
    listed.rank = rank;
    listed.node = nodes[rank];
    listed.phases.execute_s = listed.times.compute_s + listed.times.communicate_s;
  }
  for (const CallAccount& site : sites_) {
    if (site.result.calls > 0) run.calls.push_back(site.result);
  }
  std::ranges::stable_sort(run.calls, std::greater(),
                           [](const CallResult& call) { return call.times.communicate_s; });
  for (const auto& [key, pair] : pairs_) {
    if (pair.result.traffic.messages > 0) run.pairs.push_back(pair.result);
  }
  const auto ends_of = [](const PairResult& pair) { return std::pair(pair.from, pair.to); };
  std::ranges::sort(run.pairs, {}, [&](const PairResult& pair) {
    return std::pair(~pair.traffic.bytes, ends_of(pair));
  });
  run.pairs.resize(std::min(run.pairs.size(), most_pairs));
  std::ranges::sort(run.pairs, {}, ends_of);
  return run;
}

TimelineHeader Accounts::timeline_header() const {
  TimelineHeader header{.threads = static_cast<int>(ranks_.size()), .ranks = true};
  for (const CallAccount& site : sites_)
    header.scopes.push_back(
        {Scope::Kind::Routine, site.result.function, site.result.file, site.result.line});
  return header;
}

}  // namespace loopcast::cluster
