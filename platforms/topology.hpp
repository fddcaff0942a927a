// Routes between the NUMA domains of a node, found in a graph of domains, routers and links.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "platforms/machine.hpp"

namespace loopcast {

struct Route {
  int hops = 0;            ///< Links between routers.
  std::vector<int> links;  ///< Every link crossed; each direction has a number of its own.
};

struct TopologyKind {
  std::string_view name;
  std::string_view help;
  /// The routers that `router` has a link to, in the order that routes prefer them. Null if there
  /// is only ever one router.
  std::vector<int> (*neighbours)(int router, int routers);
};

std::span<const TopologyKind> topology_kinds();

/// The links between the NUMA domains of one node. `cost::Homes` makes one from the machine's
/// `Interconnect`, and asks it which links an access to remote memory crosses.
///
/// Routes may be asked for in any order. Each is computed on first use and then kept, so `route`
/// changes the object although it is `const`, and two threads must not call it at once.
class Topology {
 public:
  Topology(const Interconnect& interconnect, int domains);
  ~Topology();

  int link_count() const;
  /// The route from a domain to itself is empty.
  const Route& route(int from, int to) const;

 private:
  struct Graph;
  std::unique_ptr<Graph> graph_;
};

}  // namespace loopcast
