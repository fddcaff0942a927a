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

/// Finds the links that a message crosses between two nodes. `cost::NetworkModel` owns one.
///
/// The network must first have passed `find_network_fault`, which reading a machine file ensures.
/// Routes may then be asked for in any order. They all share one buffer, so a caller that wants to
/// keep a route must copy it before it asks for the next. The public data members are for the
/// routing functions of `network_kinds`.
class NetworkRoutes {
 public:
  /// `network` must outlive this object.
  NetworkRoutes(const Network& network, int nodes);
  ~NetworkRoutes();

  /// The two nodes must differ.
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

/// Says why the description cannot join so many nodes, or returns nothing if it can.
std::optional<NetworkFault> find_network_fault(const Network& network, int nodes);

}  // namespace loopcast
