#include "models/network/algorithms.hpp"

#include <bit>

namespace loopcast::cost {
namespace {

constexpr std::uint64_t kib = 1024;
/// With fewer ranks, a tree or a direct exchange is always good enough.
constexpr int few_ranks = 8;

bool is_power_of_two(int ranks) { return std::has_single_bit(static_cast<unsigned>(ranks)); }

std::string_view broadcast(const CollectiveCall& call) {
  if (call.bytes < 12 * kib || call.ranks < few_ranks || !call.divisible) return "binomial";
  return call.bytes < 512 * kib && is_power_of_two(call.ranks) ? "scatter-doubling"
                                                               : "scatter-ring";
}

std::string_view reduce(const CollectiveCall& call) {
  return call.bytes > 2 * kib && call.divisible ? "rabenseifner" : "binomial";
}

std::string_view allreduce(const CollectiveCall& call) {
  return call.bytes > 2 * kib && call.divisible ? "rabenseifner" : "recursive-doubling";
}

std::string_view allgather(const CollectiveCall& call) {
  const std::uint64_t all = call.bytes * call.ranks;
  if (is_power_of_two(call.ranks) && all < 512 * kib) return "recursive-doubling";
  return all < 80 * kib ? "bruck" : "ring";
}

std::string_view alltoall(const CollectiveCall& call) {
  if (call.bytes <= 256 && call.ranks >= few_ranks) return "bruck";
  return call.bytes <= 32 * kib ? "linear" : "pairwise";
}

}  // namespace

std::span<const CollectiveKind> collective_kinds() {
  static const std::vector<CollectiveKind> kinds{
      {"broadcast", {"binomial", "linear", "scatter-doubling", "scatter-ring"}, broadcast},
      {"reduce", {"binomial", "linear", "rabenseifner"}, reduce},
      {"allreduce", {"recursive-doubling", "reduce-broadcast", "rabenseifner", "ring"}, allreduce},
      {"allgather", {"bruck", "ring", "recursive-doubling"}, allgather},
      {"alltoall", {"bruck", "linear", "pairwise"}, alltoall}};
  return kinds;
}

}  // namespace loopcast::cost
