// The algorithms are those in Thakur, Rabenseifner and Gropp, "Optimization of Collective
// Communication Operations in MPICH" (2005).
#include "models/distribution/collectives.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace loopcast::distribution {
namespace {

using Rounds = std::vector<Round>;

Rounds broadcast_binomial(int rank, int ranks) {
  Rounds rounds;
  const int reach = rank == 0 ? static_cast<int>(std::bit_ceil<unsigned>(ranks)) : rank & -rank;
  if (rank != 0) rounds.push_back({.from = rank - reach});
  for (int step = reach / 2; step > 0; step /= 2) {
    if (rank + step < ranks) rounds.push_back({.to = rank + step});
  }
  return rounds;
}

Rounds broadcast_linear(int rank, int ranks) {
  if (rank != 0) return {{.from = 0}};
  Rounds rounds;
  for (int other = 1; other < ranks; ++other) rounds.push_back({.to = other});
  return rounds;
}

/// A reduction is a broadcast run backwards.
template <Rounds (*broadcast_rounds)(int, int)>
Rounds reversed(int rank, int ranks) {
  Rounds rounds = broadcast_rounds(rank, ranks);
  std::reverse(rounds.begin(), rounds.end());
  for (Round& round : rounds) round = {.to = round.from, .from = round.to, .combines = true};
  return rounds;
}

/// The ranks beyond a power of two hand their values to partners first, and get the result last.
Rounds recursive_doubling(int rank, int ranks) {
  const auto core = static_cast<int>(std::bit_floor<unsigned>(ranks));
  if (rank >= core) return {{.to = rank - core}, {.from = rank - core}};
  Rounds rounds;
  if (rank + core < ranks) rounds.push_back({.from = rank + core, .combines = true});
  for (int bit = 1; bit < core; bit *= 2) rounds.push_back({rank ^ bit, rank ^ bit, true});
  if (rank + core < ranks) rounds.push_back({.to = rank + core});
  return rounds;
}

Rounds allgather_bruck(int rank, int ranks) {
  Rounds rounds;
  for (int held = 1; held < ranks; held *= 2) {
    const int from = (rank + held) % ranks;
    rounds.push_back(
        {(rank + ranks - held) % ranks, from, false, rank, from, std::min(held, ranks - held)});
  }
  return rounds;
}

Rounds allgather_ring(int rank, int ranks) {
  Rounds rounds;
  const auto behind = [&](int steps) { return (rank + ranks - steps) % ranks; };
  for (int step = 0; step + 1 < ranks; ++step) {
    rounds.push_back({(rank + 1) % ranks, behind(1), false, behind(step), behind(step + 1)});
  }
  return rounds;
}

constexpr Algorithm broadcasts[] = {{"binomial", broadcast_binomial}, {"linear", broadcast_linear}};
constexpr Algorithm reductions[] = {{"binomial", reversed<broadcast_binomial>},
                                    {"linear", reversed<broadcast_linear>}};
/// The last is made of the communication's own reduction and broadcast.
constexpr Algorithm allreductions[] = {{"recursive-doubling", recursive_doubling},
                                       {"reduce-broadcast", nullptr}};
constexpr Algorithm allgathers[] = {{"bruck", allgather_bruck}, {"ring", allgather_ring}};

}  // namespace

std::span<const Algorithm> algorithms_of(Collective collective) {
  switch (collective) {
    case Collective::Broadcast:
      return broadcasts;
    case Collective::Reduce:
      return reductions;
    case Collective::AllReduce:
      return allreductions;
    default:
      return allgathers;
  }
}

Rounds rounds_of(const Communication& communication, Collective collective, int rank, int root) {
  const Algorithm& algorithm =
      algorithms_of(collective)[communication.algorithms[static_cast<std::size_t>(collective)]];
  if (algorithm.rounds == nullptr) {
    Rounds rounds = rounds_of(communication, Collective::Reduce, rank);
    for (const Round& round : rounds_of(communication, Collective::Broadcast, rank))
      rounds.push_back(round);
    return rounds;
  }
  Rounds rounds = algorithm.rounds((rank + communication.ranks - root) % communication.ranks,
                                   communication.ranks);
  for (Round& round : rounds) {
    if (round.to >= 0) round.to = (round.to + root) % communication.ranks;
    if (round.from >= 0) round.from = (round.from + root) % communication.ranks;
  }
  return rounds;
}

}  // namespace loopcast::distribution
