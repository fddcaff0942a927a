// Shortest routes through a network that is given link by link.
#pragma once

#include "platforms/network_routes.hpp"

namespace loopcast {

class NetworkGraph {
 public:
  explicit NetworkGraph(const std::vector<GraphLink>& links);
  ~NetworkGraph();

  /// Of the nodes numbered below `nodes`, the first that node 0 has no route to.
  std::optional<int> first_unreachable(int nodes);
  std::vector<NetworkLink> route(int from, int to);

 private:
  struct Search;
  std::unique_ptr<Search> search_;
};

}  // namespace loopcast
