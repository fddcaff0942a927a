#include "models/core/dataflow.hpp"

#include <algorithm>

namespace loopcast::cost {

Operands operands_of(const FlowNode& node, std::span<const double> done, std::size_t trip,
                     std::size_t size) {
  Operands found;
  for (const auto& [on, distance, forwarding] : node.dependences) {
    if (static_cast<std::size_t>(distance) > trip) continue;
    const double ready = done[(trip - distance) * size + on];
    forwarding < 0 ? found.ready = std::max(found.ready, ready)
                   : found.forwarded = std::max(found.forwarded, ready + forwarding);
  }
  return found;
}

Chains find_chains(std::span<const FlowNode> body) {
  constexpr std::size_t settling = 12;
  std::vector<double> done;  // By trip and instruction.
  done.reserve(2 * settling * body.size());
  std::vector<double> latest(1);  // After each trip.
  for (std::size_t trip = 0; trip < 2 * settling; ++trip) {
    latest.push_back(latest.back());
    for (const FlowNode& node : body) {
      const auto [start, forwarded] = operands_of(node, done, trip, body.size());
      latest.back() = std::max(latest.back(),
                               done.emplace_back(std::max(start + node.latency_cycles, forwarded)));
    }
  }
  return {latest[1], (latest.back() - latest[settling]) / settling};
}

}  // namespace loopcast::cost
