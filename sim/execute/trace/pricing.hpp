// Describes a site of an executed program to the core model, in one machine's figures.
#pragma once

#include "models/core/core_model.hpp"
#include "workloads/probes/description.hpp"

namespace loopcast::executing {

/// Its parts are the site's, and then one for mispredicted branches.
cost::LoopCost price(const probes::SiteDescription& site, const probes::Unit& unit,
                     const Machine& machine);

}  // namespace loopcast::executing
