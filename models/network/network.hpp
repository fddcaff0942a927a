// What one message costs when nothing else is on the network.
#pragma once

#include <cstdint>

#include "platforms/network_routes.hpp"

namespace loopcast::cost {

/// Stands for the host where a node's number is wanted.
inline constexpr int host_node = -1;

/// The whole is send_s + transfer_s + latency_s + receive_s. Only the transfer uses the links.
struct MessageCost {
  double send_s = 0, receive_s = 0;  ///< In the two cores.
  double latency_s = 0, transfer_s = 0;
  bool eager = true;
};

/// Gives the cost and the route of a message between two nodes. A run on ranks makes one, and lends
/// it to the code that matches messages and shares links. It remembers no traffic, so questions may
/// come in any order, and the answers are values that stay valid. Contention is added by an
/// `engine::Fabric`, or by SMPI for a program that calls MPI.
class NetworkModel {
 public:
  /// `machine` must outlive this.
  explicit NetworkModel(const Machine& machine);

  MessageCost message(int from_node, int to_node, std::uint64_t bytes);
  /// The links between two different nodes, each with its bandwidth.
  std::vector<NetworkLink> links(int from_node, int to_node);
  /// The time to gather a message from so many pieces of memory, or to scatter it. One piece needs
  /// no copy.
  double packing_s(std::int64_t pieces, std::uint64_t bytes) const;
  /// The share of a node's total bandwidth for messages that one message inside the node uses; 0 if
  /// there is no limit.
  double node_share() const {
    const Network& network = machine_.network;
    return network.node_total_bytes_per_s > 0
               ? network.node.bytes_per_s / network.node_total_bytes_per_s
               : 0;
  }
  /// The time that a receive takes to pass over one message that came before its own.
  double match_s() const { return machine_.network.library.match / machine_.core.clock_hz; }

 private:
  const Machine& machine_;
  NetworkRoutes routes_;
};

}  // namespace loopcast::cost
