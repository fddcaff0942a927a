// Each resource is a host of speed 1, on which a demand runs no faster than its thread would alone.
// Times are scaled so that the longest lane takes 1, which keeps them within SimGrid's precision.
#include "sim/engine/bandwidth.hpp"
#include "sim/engine/start.hpp"

#include <xbt/log.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <map>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Exec.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <string>
#include <unordered_map>

namespace loopcast::engine {
namespace {

namespace s4u = simgrid::s4u;

/// Hosts cannot be added once the engine runs. Past this number, the least loaded are left out.
constexpr int most_resources = 1024;
constexpr int timer_cores = 1 << 16;
/// Shorter demands are below the solver's precision.
constexpr double shortest = 1e-6;

class Player {
 public:
  Player() : engine_(&start_engine({})) {
    s4u::NetZone* const zone = s4u::create_empty_zone("node");
    timer_ = zone->create_host("timer", 1)->set_core_count(timer_cores)->seal();
    for (int index = 0; index < most_resources; ++index) {
      const auto capacity = [this, index](double full, int users) {
        return users < 2
                   ? full
                   : full * resources_->delivered(hosts_[index].resource, hosts_[index].demand);
      };
      s4u::Host* const host = zone->create_host(std::to_string(index), 1);
      hosts_[index].host =
          host->set_sharing_policy(s4u::Host::SharingPolicy::NONLINEAR, capacity)->seal();
    }
    zone->seal();
    s4u::Activity::on_completion_cb([this](const s4u::Activity& activity) { end(activity); });
  }

  void play(std::span<cost::Lane> lanes, const cost::Resources& resources) {
    resources_ = &resources;
    lanes_ = lanes;
    cursors_.assign(lanes.size(), {});
    assign_hosts();
    const double first_s = std::ranges::min(lanes, {}, &cost::Lane::start_s).start_s;
    scale_s_ = 0;
    for (const cost::Lane& lane : lanes) {
      double end_s = lane.start_s - first_s;
      for (const cost::Flow& flow : lane.flows) end_s += flow.alone_s;
      scale_s_ = std::max(scale_s_, end_s);
    }
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      if (!wait(lane, lanes[lane].start_s - first_s)) start_next(lane);
    }
    engine_->run();
    finished_.clear();
  }

 private:
  struct Host {
    s4u::Host* host = nullptr;
    int resource = 0;
    double demand = 0;  ///< Of the activities that are running on it.
  };

  struct Cursor {
    int flow = -1;
    int running = 0;
    double started = 0;
  };

  struct Running {
    s4u::ExecPtr exec;
    std::size_t lane = 0;
    Host* host = nullptr;
    double rate = 0;
  };

  void assign_hosts() {
    std::map<int, double> busy_s;
    for (const cost::Lane& lane : lanes_) {
      for (const cost::Flow& flow : lane.flows) {
        for (const cost::Demand& demand : flow.demands) busy_s[demand.resource] += demand.busy_s;
      }
    }
    std::vector<std::pair<int, double>> order(busy_s.begin(), busy_s.end());
    std::ranges::stable_sort(order, std::greater(), &std::pair<int, double>::second);
    host_of_.clear();
    for (std::size_t index = 0; index < std::min(order.size(), hosts_.size()); ++index) {
      hosts_[index].resource = order[index].first;
      hosts_[index].demand = 0;
      host_of_[order[index].first] = &hosts_[index];
    }
  }

  void start(std::size_t lane, Host* host, double amount, double rate) {
    const s4u::ExecPtr exec = s4u::Exec::init();
    exec->set_bound(rate)->set_flops_amount(amount);
    running_[exec.get()] = {exec, lane, host, rate};
    ++cursors_[lane].running;
    if (host != nullptr) host->demand += rate;
    exec->set_host(host != nullptr ? host->host : timer_);
    if (exec->get_state() != s4u::Activity::State::STARTED) exec->start();
  }

  bool wait(std::size_t lane, double seconds) {
    if (seconds <= shortest * scale_s_) return false;
    start(lane, nullptr, seconds / scale_s_, 1);
    return true;
  }

  void start_next(std::size_t lane) {
    Cursor& cursor = cursors_[lane];
    while (cursor.running == 0 && ++cursor.flow < std::ssize(lanes_[lane].flows)) {
      const cost::Flow& flow = lanes_[lane].flows[cursor.flow];
      cursor.started = s4u::Engine::get_clock();
      for (const cost::Demand& demand : flow.demands) {
        const auto host = host_of_.find(demand.resource);
        if (host != host_of_.end() && demand.busy_s > shortest * scale_s_)
          start(lane, host->second, demand.busy_s / scale_s_, demand.busy_s / flow.alone_s);
      }
      if (cursor.running == 0) wait(lane, flow.alone_s);
    }
  }

  void end(const s4u::Activity& activity) {
    const auto entry = running_.find(&activity);
    if (entry == running_.end()) return;
    const Running done = entry->second;
    finished_.push_back(done.exec);
    running_.erase(entry);
    Cursor& cursor = cursors_[done.lane];
    if (done.host != nullptr) {
      done.host->demand -= done.rate;
      cost::Flow& flow = lanes_[done.lane].flows[cursor.flow];
      flow.delay_s =
          std::max((s4u::Engine::get_clock() - cursor.started) * scale_s_ - flow.alone_s, 0.0);
      flow.bottleneck = done.host->resource;
    }
    if (--cursor.running == 0) start_next(done.lane);
  }

  s4u::Engine* engine_;
  s4u::Host* timer_ = nullptr;
  std::array<Host, most_resources> hosts_;

  const cost::Resources* resources_ = nullptr;
  std::span<cost::Lane> lanes_;
  double scale_s_ = 1;
  std::map<int, Host*> host_of_;
  std::vector<Cursor> cursors_;
  std::unordered_map<const s4u::Activity*, Running> running_;
  std::vector<s4u::ExecPtr> finished_;  ///< SimGrid still uses each just after it ends.
};

}  // namespace

bool share_bandwidth(std::span<cost::Lane> lanes, const cost::Resources& resources) {
  static Player* const player = s4u::Engine::has_instance() ? nullptr : new Player();
  if (player != nullptr) player->play(lanes, resources);
  return player != nullptr;
}

}  // namespace loopcast::engine
