// Every route has a latency of 1 s, which a factor turns into the message's own. A route has links
// only if the solver is to share them. Otherwise the transfer's time is part of that latency.
#include "sim/engine/smpi/network.hpp"

#include <smpi/smpi.h>

#include <simgrid/kernel/resource/NetworkModelIntf.hpp>
#include <simgrid/kernel/routing/NetPoint.hpp>
#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u.hpp>

#include "models/network/queues.hpp"

namespace loopcast::engine::smpi {
namespace {

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;

/// SMPI adds so many to each message.
constexpr double envelope_bytes = 16;

class Zone : public routing::NetZoneImpl {
 public:
  explicit Zone(const World::Setup& setup)
      : NetZoneImpl("machine"),
        setup_(setup),
        queues_(*setup.network, setup.contention == "queued") {}

  /// Before any other host, so that a host's number is its rank.
  std::vector<s4u::Host*> add_ranks() {
    std::vector<s4u::Host*> hosts;
    hosts.reserve(setup_.nodes.size());
    for (std::size_t rank = 0; rank < setup_.nodes.size(); ++rank)
      hosts.push_back(get_iface()->create_host(std::to_string(rank), 1)->seal());
    const int nodes = setup_.contention == "full" ? setup_.nodes.back() + 1 : 0;
    for (int from = 0; from < nodes; ++from) {
      for (int to = 0; to < nodes; ++to) {
        for (const NetworkLink& link : setup_.network->links(from, to)) {
          s4u::Link*& made = links_[link.id];
          if (made == nullptr)
            made = get_iface()->create_link(std::to_string(link.id), link.bytes_per_s)->seal();
        }
      }
    }
    return hosts;
  }

  cost::MessageCost cost_of(const s4u::Host* from, const s4u::Host* to, double bytes) const {
    return setup_.network->message(node_of(from->get_netpoint()), node_of(to->get_netpoint()),
                                   static_cast<std::uint64_t>(bytes));
  }

  /// The transfer begins now. SMPI charges the ends of a message only if it is eager, so for any
  /// other they count as latency.
  double start(const s4u::Host* from, const s4u::Host* to, double bytes, bool has_links) {
    const cost::MessageCost cost = cost_of(from, to, bytes);
    const double now_s = s4u::Engine::get_clock();
    const double latency_s = cost.latency_s + (cost.eager ? 0 : cost.send_s + cost.receive_s);
    const double end_s = has_links || setup_.contention == "none"
                             ? now_s + cost.transfer_s
                             : queues_.serve(node_of(from->get_netpoint()),
                                             node_of(to->get_netpoint()), now_s, cost.transfer_s);
    setup_.on_message({static_cast<int>(from->get_netpoint()->id()),
                       static_cast<int>(to->get_netpoint()->id()),
                       static_cast<std::uint64_t>(bytes), end_s + latency_s, cost.eager});
    return std::max(latency_s + (has_links ? 0 : end_s - now_s), World::precision);
  }

  void get_local_route(const routing::NetPoint* from, const routing::NetPoint* to,
                       routing::Route* route, double* latency) override {
    if (latency != nullptr) *latency += 1;
    if (setup_.contention != "full") return;
    for (const NetworkLink& link : setup_.network->links(node_of(from), node_of(to)))
      route->link_list_.push_back(links_.at(link.id)->get_impl());
  }

  void get_graph(const s_xbt_graph_t* /*graph*/,
                 std::map<std::string, xbt_node_t, std::less<>>* /*nodes*/,
                 std::map<std::string, xbt_edge_t, std::less<>>* /*edges*/) override {}

 private:
  int node_of(const routing::NetPoint* point) const { return setup_.nodes.at(point->id()); }

  const World::Setup& setup_;
  cost::LinkQueues queues_;
  std::unordered_map<std::uint64_t, s4u::Link*> links_;
};

}  // namespace

std::pair<s4u::NetZone*, std::vector<s4u::Host*>> build_network(const World::Setup& setup) {
  auto* const zone = new Zone(setup);  // The engine owns it.
  std::vector<s4u::Host*> hosts = zone->add_ranks();
  auto* const model = zone->get_iface()->get_network_model();
  model->set_lat_factor_cb([zone](double size, const s4u::Host* from, const s4u::Host* to,
                                  const std::vector<s4u::Link*>& links, const auto& /*zones*/) {
    return zone->start(from, to, size - envelope_bytes, !links.empty());
  });
  model->set_bw_factor_cb([zone](double size, const s4u::Host* from, const s4u::Host* to,
                                 const std::vector<s4u::Link*>& links, const auto& /*zones*/) {
    if (links.empty()) return 1.0;
    const double slowest = std::ranges::min(links, {}, &s4u::Link::get_bandwidth)->get_bandwidth();
    return size / slowest /
           std::max(zone->cost_of(from, to, size - envelope_bytes).transfer_s, World::precision);
  });
  for (const SmpiOperation operation :
       {SmpiOperation::SEND, SmpiOperation::ISEND, SmpiOperation::RECV}) {
    smpi_register_op_cost_callback(
        operation, [zone, operation](std::size_t bytes, s4u::Host* from, s4u::Host* to) {
          const cost::MessageCost cost = zone->cost_of(from, to, static_cast<double>(bytes));
          return !cost.eager ? 0 : operation == SmpiOperation::RECV ? cost.receive_s : cost.send_s;
        });
  }
  return {zone->get_iface(), std::move(hosts)};
}

}  // namespace loopcast::engine::smpi
