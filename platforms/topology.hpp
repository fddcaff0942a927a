// Routes between the NUMA domains of a node, found in a graph of domains, routers and links.
#pragma once

#include <memory>
#include <vector>

#include "platforms/machine.hpp"

namespace loopcast {

struct Route {
  int hops = 0;            ///< Links between routers.
  std::vector<int> links;  ///< Every link crossed; each direction has a number of its own.
};

class Topology {
 public:
  Topology(const Interconnect& interconnect, int domains);
  ~Topology();

  int link_count() const;
  /// Empty from a domain to itself. Computed on first use and kept.
  const Route& route(int from, int to) const;

 private:
  struct Graph;
  std::unique_ptr<Graph> graph_;
};

}  // namespace loopcast
