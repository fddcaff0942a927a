// Link contention, by SimGrid's max-min solver. The links have no latency: when two flows leave
// theirs at one instant, the lazy solver of SimGrid 3.32 can miss that they share a later link.
#include <xbt/log.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <simgrid/kernel/Timer.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <string>
#include <unordered_map>

#include "models/network/queues.hpp"
#include "sim/engine/fabric.hpp"
#include "sim/engine/start.hpp"

namespace loopcast::engine {
namespace {

namespace s4u = simgrid::s4u;

/// SimGrid moves whole units. So many make a byte, since a size class scales a transfer's length.
constexpr double units_per_byte = 1024;

class SharedFabric : public Fabric {
 public:
  SharedFabric(cost::NetworkModel& network, const NodePairs& pairs)
      : inside_nodes_(network, false) {
    std::vector<std::string> options = plain_network;
    options.emplace_back("surf/precision:1e-13");
    engine_ = &start_engine(options);
    build(network, pairs);
    s4u::Activity::on_completion_cb([this](const s4u::Activity& activity) { end(activity); });
  }

  void start(const Transfer& transfer) override {
    const double date = std::max(origin_ + transfer.start_s, s4u::Engine::get_clock());
    simgrid::kernel::timer::Timer::set(date, [this, transfer, date] {
      if (transfer.from_node == transfer.to_node) {
        const double end =
            inside_nodes_.serve(transfer.from_node, transfer.to_node, date, transfer.alone_s);
        simgrid::kernel::timer::Timer::set(
            end, [this, transfer, end] { (*done_)(transfer.id, end - origin_); });
        return;
      }
      const double units = transfer.alone_s * slowest_.at({transfer.from_node, transfer.to_node});
      const s4u::CommPtr comm =
          s4u::Comm::sendto_init(hosts_.at(transfer.from_node), hosts_.at(transfer.to_node));
      running_[comm.get()] = {comm, transfer.id};
      comm->set_payload_size(static_cast<std::uint64_t>(std::max(std::round(units), 1.0)));
      if (comm->get_state() != s4u::Activity::State::STARTED) comm->start();
    });
  }

  void run(const Done& done) override {
    done_ = &done;
    while (!running_.empty() || simgrid::kernel::timer::Timer::next() >= 0) engine_->run();
    finished_.clear();
    origin_ = s4u::Engine::get_clock();
  }

 private:
  struct Running {
    s4u::CommPtr comm;
    int id = 0;
  };

  void build(cost::NetworkModel& network, const NodePairs& pairs) {
    s4u::NetZone* const zone = s4u::create_full_zone("machine");
    for (const auto& [from, to] : pairs) {
      for (const int node : {from, to}) {
        if (!hosts_.contains(node))
          hosts_[node] = zone->create_host(std::to_string(node), 1)->seal();
      }
    }
    std::unordered_map<std::uint64_t, s4u::Link*> links;
    for (const auto& [from, to] : pairs) {
      std::vector<s4u::LinkInRoute> route;
      double slowest = HUGE_VAL;
      for (const NetworkLink& link : network.links(from, to)) {
        const double rate = link.bytes_per_s * units_per_byte;
        s4u::Link*& made = links[link.id];
        if (made == nullptr) made = zone->create_link(std::to_string(link.id), rate)->seal();
        route.emplace_back(made);
        slowest = std::min(slowest, rate);
      }
      slowest_[{from, to}] = slowest;
      zone->add_route(hosts_[from]->get_netpoint(), hosts_[to]->get_netpoint(), nullptr, nullptr,
                      route, false);
    }
    zone->seal();
  }

  void end(const s4u::Activity& activity) {
    const auto entry = running_.extract(&activity);
    if (entry.empty()) return;
    const double now = s4u::Engine::get_clock();
    if (now > std::exchange(last_end_, now)) finished_.clear();
    finished_.push_back(entry.mapped().comm);
    (*done_)(entry.mapped().id, now - origin_);
  }

  cost::LinkQueues inside_nodes_;
  s4u::Engine* engine_ = nullptr;
  std::map<int, s4u::Host*> hosts_;
  std::map<std::pair<int, int>, double> slowest_;  ///< Units a second, by route.
  std::unordered_map<const s4u::Activity*, Running> running_;
  std::vector<s4u::CommPtr> finished_;  ///< SimGrid still uses each just after it ends.
  const Done* done_ = nullptr;
  double origin_ = 0, last_end_ = 0;
};

}  // namespace

std::unique_ptr<Fabric> make_shared_fabric(cost::NetworkModel& network, const NodePairs& pairs) {
  if (s4u::Engine::has_instance()) return nullptr;
  return std::make_unique<SharedFabric>(network, pairs);
}

}  // namespace loopcast::engine
