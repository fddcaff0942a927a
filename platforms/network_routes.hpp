// Routes between nodes. They are computed when asked for, so a large machine costs nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platforms/machine.hpp"

namespace loopcast {

/// One direction of a cable.
struct NetworkLink {
  std::uint64_t id = 0;
  double bytes_per_s = 0;  ///< 0 for the network's.
};

struct NetworkRoute {
  std::vector<NetworkLink> links;  ///< The first leaves the sender.
  int hops = 0;                    ///< Switches or routers beyond those between neighbours.
};

class NetworkGraph;
class NetworkRoutes;

struct NetworkKind {
  std::string_view name;
  std::string_view help;
  /// Adds the links between the two nodes' own, and counts the hops.
  void (*route)(const NetworkRoutes& routes, int from, int to, NetworkRoute& route);
};

std::span<const NetworkKind> network_kinds();

class NetworkRoutes {
 public:
  /// `network` must outlive this, and have no fault.
  NetworkRoutes(const Network& network, int nodes);
  ~NetworkRoutes();

  /// Between two different nodes. The result lasts until the next call.
  const NetworkRoute& route(int from, int to);

  const Network& network;
  std::vector<int> shape;
  std::unique_ptr<NetworkGraph> graph;

 private:
  const NetworkKind& kind_;
  NetworkRoute route_;
};

struct NetworkFault {
  std::string key;  ///< Below `network`.
  std::string cause, remedy;
};

/// Why the description cannot join so many nodes.
std::optional<NetworkFault> find_network_fault(const Network& network, int nodes);

}  // namespace loopcast
