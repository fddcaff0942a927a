#include "models/memory/sharing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "models/core/causes.hpp"

namespace loopcast::cost {
namespace {

/// Links and caches saturate abruptly.
constexpr double sharp_knee = 8;
/// Two hardware threads get in each other's way well before a unit is always busy.
constexpr double core_knee = 3;
constexpr double least_loss = 0.002;

struct Load {
  double rate = 0;  ///< Each lane's highest, summed.
  int lanes = 0;
};

std::map<int, Load> loads_of(std::span<const Lane> lanes) {
  std::map<int, Load> loads;
  std::map<int, double> rates;
  for (const Lane& lane : lanes) {
    rates.clear();
    for (const Flow& flow : lane.flows) {
      for (const Demand& demand : flow.demands)
        rates[demand.resource] = std::max(rates[demand.resource], demand.busy_s / flow.alone_s);
    }
    for (const auto& [resource, rate] : rates)
      loads[resource] = {loads[resource].rate + rate, loads[resource].lanes + 1};
  }
  return loads;
}

}  // namespace

Resources::Resources(const Machine& machine, const Homes& homes)
    : machine_(machine),
      homes_(homes),
      first_link_(homes.domains()),
      first_cache_(first_link_ + homes.topology().link_count()),
      first_core_(first_cache_ + static_cast<int>(machine.caches.size()) * machine.cores),
      generator_(first_core_ + machine.cores) {}

void Resources::add_demands(Flow& flow, int core, int team, const Needs& needs) const {
  const auto ask = [&](int resource, double bytes, double bytes_per_s) {
    if (bytes <= 0 || bytes_per_s <= 0) return;
    auto known = std::ranges::find(flow.demands, resource, &Demand::resource);
    if (known == flow.demands.end()) known = flow.demands.insert(known, {resource, 0});
    known->busy_s += bytes / bytes_per_s;
  };
  const Memory& memory = machine_.memory;
  const int own = homes_.domain_of(core);
  for (int home = 0; home < homes_.domains(); ++home) {
    const double read = needs.domain_bytes[2 * static_cast<std::size_t>(home)];
    const double written = needs.domain_bytes[2 * static_cast<std::size_t>(home) + 1];
    ask(home, read + written * memory.domain_write_cost, memory.domain_bytes_per_s);
    if (home == own || read + written == 0) continue;
    for (const int link : homes_.topology().route(home, own).links)
      ask(first_link_ + link, read, memory.interconnect.link_bytes_per_s);
    for (const int link : homes_.topology().route(own, home).links)
      ask(first_link_ + link, written, memory.interconnect.link_bytes_per_s);
  }
  for (int level = 0; level < std::ssize(machine_.caches); ++level) {
    const CacheLevel& cache = machine_.caches[level];
    ask(first_cache_ + level * machine_.cores + core / cache.shared_by, needs.level_bytes[level],
        cache.total_bytes_per_s);
  }
  const int slots = machine_.core.hardware_threads;
  if (team > machine_.cores) {
    const bool take_turns = team > machine_.cores * slots;
    ask(first_core_ + core,
        slots == 1 ? flow.alone_s
                   : std::max(needs.occupied_s, take_turns ? flow.alone_s / slots : 0),
        1);
  }
  ask(generator_, needs.draws * machine_.runtime.random.at(team), 1);
}

double Resources::delivered(int resource, double demand) const {
  const bool is_core = resource >= first_core_;
  if (resource == generator_ || (is_core && machine_.core.hardware_threads == 1) || demand <= 0)
    return std::min(demand, 1.0);
  const double knee = is_core                  ? core_knee
                      : resource < first_link_ ? machine_.memory.knee
                                               : sharp_knee;
  return std::min(demand, 1.0) *
         std::pow(1 + std::pow(std::min(demand, 1 / demand), knee), -1 / knee);
}

int Resources::cause(int resource) const {
  if (resource == generator_) return Locks;
  if (resource >= first_core_)
    return machine_.core.hardware_threads > 1 ? SharedCore : Oversubscription;
  if (resource >= first_cache_) return FirstCache + (resource - first_cache_) / machine_.cores;
  return resource >= first_link_ ? RemoteMemory : MemoryBandwidth;
}

bool Resources::keep_contended(std::span<Lane> lanes) const {
  auto loads = loads_of(lanes);
  std::erase_if(loads, [&](const std::pair<const int, Load>& entry) {
    const auto& [resource, load] = entry;
    return load.lanes < 2 || delivered(resource, load.rate) > (1 - least_loss) * load.rate;
  });
  for (Lane& lane : lanes) {
    for (Flow& flow : lane.flows)
      std::erase_if(flow.demands,
                    [&](const Demand& demand) { return !loads.contains(demand.resource); });
  }
  return !loads.empty();
}

void Resources::share_evenly(std::span<Lane> lanes) const {
  const auto loads = loads_of(lanes);
  for (Lane& lane : lanes) {
    for (Flow& flow : lane.flows) {
      for (const Demand& demand : flow.demands) {
        const double rate = loads.at(demand.resource).rate;
        const double delay_s = flow.alone_s * (rate / delivered(demand.resource, rate) - 1);
        if (delay_s <= flow.delay_s) continue;
        flow.delay_s = delay_s;
        flow.bottleneck = demand.resource;
      }
    }
  }
}

}  // namespace loopcast::cost
