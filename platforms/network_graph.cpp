#include "platforms/network_graph.hpp"

#include <algorithm>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <map>

namespace loopcast {

struct NetworkGraph::Search {
  using Graph =
      boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, NetworkLink>;
  struct Tree {
    std::vector<Graph::edge_descriptor> arrivals;  ///< The last link of the route to each vertex.
    std::vector<boost::default_color_type> colours;
  };

  const Tree& tree(std::size_t from) {
    Tree& found = trees[from];
    if (!found.arrivals.empty()) return found;
    found.arrivals.resize(vertices.size());
    found.colours.resize(vertices.size(), boost::white_color);
    const auto record =
        boost::record_edge_predecessors(found.arrivals.data(), boost::on_tree_edge());
    boost::queue<Graph::vertex_descriptor> waiting;
    boost::breadth_first_visit(graph, from, waiting, boost::make_bfs_visitor(record),
                               found.colours.data());
    return found;
  }

  std::map<std::string, std::size_t> vertices;
  Graph graph;
  std::map<std::size_t, Tree> trees;
};

NetworkGraph::NetworkGraph(const std::vector<GraphLink>& links)
    : search_(std::make_unique<Search>()) {
  auto& vertices = search_->vertices;
  const auto vertex = [&](const std::string& name) {
    return vertices.try_emplace(name, vertices.size()).first->second;
  };
  vertex("0");
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  std::vector<NetworkLink> properties;
  for (const GraphLink& link : links) {
    const std::size_t a = vertex(link.from);
    const std::size_t b = vertex(link.to);
    for (const auto& edge : {std::pair(a, b), std::pair(b, a)}) {
      properties.push_back({edges.size(), link.bytes_per_s});
      edges.push_back(edge);
    }
  }
  search_->graph = {boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(),
                    properties.begin(), vertices.size()};
}

NetworkGraph::~NetworkGraph() = default;

std::optional<int> NetworkGraph::first_unreachable(int nodes) {
  const auto& colours = search_->tree(0).colours;
  for (int node = 1; node < nodes; ++node) {
    const auto found = search_->vertices.find(std::to_string(node));
    if (found == search_->vertices.end() || colours[found->second] == boost::white_color) {
      return node;
    }
  }
  return {};
}

std::vector<NetworkLink> NetworkGraph::route(int from, int to) {
  const std::size_t start = search_->vertices.at(std::to_string(from));
  const auto& arrivals = search_->tree(start).arrivals;
  std::vector<NetworkLink> links;
  for (std::size_t at = search_->vertices.at(std::to_string(to)); at != start;
       at = source(arrivals[at], search_->graph)) {
    links.push_back(search_->graph[arrivals[at]]);
  }
  std::ranges::reverse(links);
  return links;
}

}  // namespace loopcast
