#include "platforms/topology.hpp"

#include <algorithm>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <cassert>
#include <map>

#include "common/suggest.hpp"

namespace loopcast {
namespace {

std::vector<int> ring_neighbours(int router, int routers) {
  if (routers == 1) return {};
  if (routers == 2) return {1 - router};
  return {(router + 1) % routers, (router + routers - 1) % routers};
}

/// Lowest dimension first, which makes routes those of e-cube routing. If the count is not a power
/// of two, the missing corners are left out, and no route gets longer.
std::vector<int> hypercube_neighbours(int router, int routers) {
  std::vector<int> neighbours;
  for (int bit = 1; bit < routers; bit *= 2)
    if ((router ^ bit) < routers) neighbours.push_back(router ^ bit);
  return neighbours;
}

constexpr TopologyKind topology_kind_table[] = {
    {"crossbar", "every domain on one switch", nullptr},
    {"ring", "routers in a ring, crossed the shorter way", ring_neighbours},
    {"hypercube", "routers on a cube's corners, each with domains as bristles",
     hypercube_neighbours},
};

}  // namespace

std::span<const TopologyKind> topology_kinds() { return topology_kind_table; }

/// The vertices are the domains and then the routers. An edge's index is its link's number.
struct Topology::Graph {
  using Links = boost::compressed_sparse_row_graph<boost::directedS>;
  using Link = Links::edge_descriptor;

  /// For each vertex, the last link of a shortest route from `from`.
  const std::vector<Link>& tree(int from) {
    auto& arrivals = trees[from];
    if (arrivals.empty()) {
      arrivals.resize(num_vertices(links));
      std::vector<boost::default_color_type> colours(arrivals.size());
      const auto record = boost::record_edge_predecessors(arrivals.data(), boost::on_tree_edge());
      boost::queue<Links::vertex_descriptor> waiting;
      boost::breadth_first_search(links, Links::vertex_descriptor(from), waiting,
                                  boost::make_bfs_visitor(record), colours.data());
    }
    return arrivals;
  }

  int domains = 0;
  Links links;
  std::map<int, std::vector<Link>> trees;
  std::map<std::pair<int, int>, Route> routes;
};

Topology::Topology(const Interconnect& interconnect, int domains)
    : graph_(std::make_unique<Graph>()) {
  const TopologyKind& kind = find_named(topology_kind_table, interconnect.topology, "topology", {});
  const int bristles = kind.neighbours != nullptr ? interconnect.domains_per_router : domains;
  const int routers = (domains + bristles - 1) / bristles;

  std::vector<std::pair<std::size_t, std::size_t>> edges;
  for (int domain = 0; domain < domains; ++domain) {
    edges.emplace_back(domain, domains + domain / bristles);
    edges.emplace_back(domains + domain / bristles, domain);
  }
  for (int router = 0; router < routers && kind.neighbours != nullptr; ++router)
    for (const int other : kind.neighbours(router, routers))
      edges.emplace_back(domains + router, domains + other);
  std::ranges::stable_sort(edges, {}, [](const auto& edge) { return edge.first; });
  graph_->domains = domains;
  graph_->links = {boost::edges_are_sorted, edges.begin(), edges.end(),
                   static_cast<std::size_t>(domains + routers)};
}

Topology::~Topology() = default;

int Topology::link_count() const { return static_cast<int>(num_edges(graph_->links)); }

const Route& Topology::route(int from, int to) const {
  assert(std::min(from, to) >= 0 && std::max(from, to) < graph_->domains);
  const auto [entry, added] = graph_->routes.try_emplace({from, to});
  Route& route = entry->second;
  if (!added || from == to) return route;
  const auto& arrivals = graph_->tree(from);
  for (int vertex = to; vertex != from; vertex = source(arrivals[vertex], graph_->links))
    route.links.push_back(get(boost::edge_index, graph_->links, arrivals[vertex]));
  std::ranges::reverse(route.links);
  route.hops = static_cast<int>(route.links.size()) - 2;  // All but those of the two domains.
  return route;
}

}  // namespace loopcast
