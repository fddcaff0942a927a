#include "sim/node/turns.hpp"

#include <algorithm>
#include <cmath>

namespace loopcast::node {
namespace {

constexpr std::uint64_t first_turn = 64;
constexpr double growth = 4;
/// A thread that catches up with its rival overshoots by its last turn. Unless that is less than it
/// lagged, the two keep leaping past each other, and never meet again.
constexpr double growth_after_fight = 1.5;
/// While one thread waits for a line, the other runs some turns undisturbed. That is no peace.
constexpr int truce_turns = 64;
constexpr double endless_turn = 0x1p60;
/// One round of turns may replace this share of a shared cache.
constexpr double share_of_cache = 0.25;

}  // namespace

void Turns::reset(int threads) {
  members_.assign(threads, {first_turn, 0});
  fights_ = 0;
}

void Turns::grow(int threads) {
  if (threads > std::ssize(members_)) members_.resize(threads, {first_turn, fights_});
}

void Turns::observe(int thread, std::uint64_t work, const Segment& segment) {
  Member& member = members_[thread];
  fights_ += segment.counts[cost::FalseSharing];
  const bool involved = segment.counts[cost::FalseSharing] + segment.counts[cost::Transfers] > 0;
  if (std::exchange(member.fights_seen, fights_) != fights_ && involved) {
    member.length = machine_.coherence.burst;
    member.truce = truce_turns;
    member.has_fought = true;
    return;
  }
  // A turn that ended early is no reason to grow, but may show that the length is too much already.
  const bool is_whole = work >= member.length;
  if (is_whole) member.truce = std::max(member.truce - 1, 0);
  if (member.truce > 0 || work < (is_whole ? 0 : first_turn)) return;
  const double grown =
      std::ceil(static_cast<double>(work) * (member.has_fought ? growth_after_fight : growth));
  double length = std::min(is_whole ? grown : static_cast<double>(member.length), endless_turn);
  for (int level = 0; level < std::ssize(machine_.caches); ++level) {
    const CacheLevel& cache = machine_.caches[level];
    const std::uint64_t lookups =
        level == 0 ? work : segment.counts[cost::field_of(level - 1, cost::Misses)];
    if (cache.shared_by == 1 || lookups == 0) continue;
    const double sharers = std::min<double>(cache.shared_by, static_cast<double>(members_.size()));
    const double allowed =
        share_of_cache * static_cast<double>(cache.size_bytes) / cache.line_bytes / sharers;
    length = std::min(length,
                      std::max(static_cast<double>(work) * allowed / static_cast<double>(lookups),
                               double{first_turn}));
  }
  member.length = static_cast<std::uint64_t>(length);
}

}  // namespace loopcast::node
