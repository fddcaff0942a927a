#include "models/network/queues.hpp"

#include <algorithm>

namespace loopcast::cost {

double LinkQueues::serve(int from_node, int to_node, double start_s, double alone_s) {
  double end_s = start_s + alone_s;
  const auto occupy = [&](std::uint64_t link, double busy_s) {
    double& free_at_s = free_at_s_[link];
    free_at_s = std::max(free_at_s, start_s) + busy_s;
    end_s = std::max(end_s, free_at_s);
  };
  // These lie beyond the numbers of any route's links.
  constexpr std::uint64_t first_memory = std::uint64_t{3} << 62;
  if (from_node == to_node) {
    if (network_.node_share() > 0)
      occupy(first_memory + from_node, alone_s * network_.node_share());
  } else if (every_link_) {
    const std::vector<NetworkLink> links = network_.links(from_node, to_node);
    const double slowest = std::ranges::min(links, {}, &NetworkLink::bytes_per_s).bytes_per_s;
    for (const NetworkLink& link : links) occupy(link.id, alone_s * slowest / link.bytes_per_s);
  } else {
    occupy(to_node == host_node ? 0 : from_node + 1, alone_s);
  }
  return end_s;
}

}  // namespace loopcast::cost
