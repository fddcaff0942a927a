#include "platforms/network_routes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cmath>

#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "platforms/network_graph.hpp"

namespace loopcast {
namespace {

enum Tier : std::uint64_t { FromNode = 1, ToNode, Inner };

/// `place` tells the links of one tier apart.
NetworkLink link(std::uint64_t tier, std::uint64_t place) { return {tier << 52 | place}; }

void route_star(const NetworkRoutes& /*routes*/, int /*from*/, int /*to*/,
                NetworkRoute& /*route*/) {}

/// E-cube routing: the differing bits are corrected from the lowest up.
void route_hypercube(const NetworkRoutes& /*routes*/, int from, int to, NetworkRoute& route) {
  route.hops = -1;
  for (int bit = 0; from != to; ++bit) {
    if (((from ^ to) >> bit & 1) == 0) continue;
    route.links.push_back(link(Inner + bit, from));
    from ^= 1 << bit;
    ++route.hops;
  }
}

/// Up to the nearest common level and down again. The digits of `steer` choose the ways up.
void route_tree(const Network& network, int from, int to, int steer, NetworkRoute& route) {
  const int up = network.uplinks > 0 ? network.uplinks : network.ports / 2;
  const int down = network.ports - up;
  std::vector<NetworkLink> descent;
  std::uint64_t way = 0;
  for (int level = 0; (from /= down) != (to /= down); ++level, steer /= down) {
    way = (way * up + steer % down % up) % (1 << 26);
    route.links.push_back(link(Inner + 2 * level, way << 25 | from));
    descent.push_back(link(Inner + 2 * level + 1, way << 25 | to));
    route.hops += 2;
  }
  route.links.insert(route.links.end(), descent.rbegin(), descent.rend());
}

void route_multistage(const NetworkRoutes& routes, int from, int to, NetworkRoute& route) {
  route_tree(routes.network, from, to, from, route);
}

void route_fat_tree(const NetworkRoutes& routes, int from, int to, NetworkRoute& route) {
  route_tree(routes.network, from, to, to, route);
}

/// One dimension after another, the last first, each the shorter way round.
void route_torus(const NetworkRoutes& routes, int from, int to, NetworkRoute& route) {
  route.hops = -1;
  std::int64_t stride = 1;
  for (auto axis = std::ssize(routes.shape); axis-- > 0; stride *= routes.shape[axis]) {
    const int extent = routes.shape[axis];
    const int goal = to / stride % extent;
    int at = from / stride % extent;
    const bool backward = (goal - at + extent) % extent > extent / 2;
    for (; at != goal; ++route.hops) {
      route.links.push_back(link(Inner + 2 * axis + (backward ? 1 : 0), from));
      const int next = (at + (backward ? extent - 1 : 1)) % extent;
      from += (next - at) * stride;
      at = next;
    }
  }
}

/// Minimal routing. A group's routers are all joined, and take its links to other groups in turn.
void route_dragonfly(const NetworkRoutes& routes, int from, int to, NetworkRoute& route) {
  const int routers = routes.shape[1];
  const auto cross = [&](Tier tier, std::uint64_t a, std::uint64_t b) {
    if (a == b) return;
    route.links.push_back(link(tier, a << 25 | b));
    ++route.hops;
  };
  const auto gate = [&](int group, int other) {
    return group * routers + (other - (other > group ? 1 : 0)) % routers;
  };
  from /= routes.shape[2];
  to /= routes.shape[2];
  if (from / routers != to / routers) {
    const int exit = gate(from / routers, to / routers);
    const int entry = gate(to / routers, from / routers);
    cross(Inner, from, exit);
    cross(Inner, exit, entry);
    from = entry;
  }
  cross(Inner, from, to);
}

void route_graph(const NetworkRoutes& routes, int from, int to, NetworkRoute& route) {
  route.links = routes.graph->route(from, to);
  route.hops = std::max<int>(std::ssize(route.links) - 2, 0);
}

constexpr NetworkKind network_kind_table[] = {
    {"star", "every node on one switch", route_star},
    {"hypercube", "a router in each node, with e-cube routes", route_hypercube},
    {"multistage", "stages of small switches, with routes chosen by the sender", route_multistage},
    {"fat-tree", "a tree of switches, with routes chosen by the receiver", route_fat_tree},
    {"torus", "a grid whose ends are joined, routed one dimension at a time", route_torus},
    {"dragonfly", "fully joined groups of fully joined routers", route_dragonfly},
    {"graph", "the links that the file lists, with shortest routes", route_graph},
};

/// Empty if the text is not a shape.
std::vector<int> shape_of(const Network& network, int nodes) {
  std::vector<int> shape;
  if (network.shape.empty()) {
    for (int left = 3; left > 0; --left) {
      shape.push_back(static_cast<int>(std::ceil(std::pow(nodes, 1.0 / left) - 1e-9)));
      nodes = (nodes + shape.back() - 1) / shape.back();
    }
    return shape;
  }
  const std::string text = lower_case(network.shape);
  for (const std::string_view part : split(text, 'x')) {
    const std::int64_t extent = parse_integer(trim(part)).value_or(0);
    if (extent < 1 || extent > 1 << 24 || shape.size() == 8) return {};
    shape.push_back(static_cast<int>(extent));
  }
  return shape;
}

}  // namespace

std::span<const NetworkKind> network_kinds() { return network_kind_table; }

NetworkRoutes::NetworkRoutes(const Network& network, int nodes)
    : network(network),
      shape(shape_of(network, nodes)),
      kind_(find_named(network_kind_table, network.topology, "topology", {})) {
  if (kind_.route == route_graph) graph = std::make_unique<NetworkGraph>(network.links);
}

NetworkRoutes::~NetworkRoutes() = default;

const NetworkRoute& NetworkRoutes::route(int from, int to) {
  assert(from != to);
  route_.hops = 0;
  route_.links.assign(1, link(FromNode, from));
  kind_.route(*this, from, to, route_);
  if (!graph) route_.links.push_back(link(ToNode, to));
  return route_;
}

std::optional<NetworkFault> find_network_fault(const Network& network, int nodes) {
  if (network.ports < 3 || network.ports - network.uplinks < 2) {
    return NetworkFault{"ports", "a switch needs two ports that lead down and one that leads up",
                        "give more 'ports', or fewer 'uplinks'"};
  }
  if (network.topology == "graph") {
    const auto lost = NetworkGraph(network.links).first_unreachable(nodes);
    if (!lost) return {};
    return NetworkFault{"links", fmt::format("no links lead to node {} of {}", *lost, nodes),
                        "list them, as in 'links: [[0, a], [1, a]]', or lower 'nodes'"};
  }
  const bool dragonfly = network.topology == "dragonfly";
  if (!dragonfly && network.topology != "torus") return {};
  const std::vector<int> shape = shape_of(network, nodes);
  if (shape.empty() || (dragonfly && shape.size() != 3)) {
    return NetworkFault{
        "shape", fmt::format("{} is not a {}'s shape", in_quotes(network.shape), network.topology),
        dragonfly ? "write groups, routers and nodes, as in 9x4x2" : "write extents, as in 8x8x4"};
  }
  double room = 1;
  for (const int extent : shape) room *= extent;
  if (room >= nodes && room <= 1 << 25) return {};
  return NetworkFault{"shape", fmt::format("the shape holds {} nodes, not {}", room, nodes),
                      "make 'shape' and 'nodes' agree"};
}

}  // namespace loopcast
