// A machine's network as SMPI sees it: a host for each rank, with the costs of
// `cost::NetworkModel`.
#pragma once

#include <simgrid/s4u/NetZone.hpp>

#include "sim/engine/smpi/world.hpp"

namespace loopcast::engine::smpi {

/// The hosts are by rank. The zone is not sealed yet. `setup` must outlive the engine's run.
std::pair<simgrid::s4u::NetZone*, std::vector<simgrid::s4u::Host*>> build_network(
    const World::Setup& setup);

}  // namespace loopcast::engine::smpi
