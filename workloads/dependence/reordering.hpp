// Whether the iterations of a nest may be run in another order.
#pragma once

#include <string>
#include <vector>

#include "workloads/dependence/analysis.hpp"
#include "workloads/dependence/tiling_form.hpp"

namespace loopcast::dependence {

/// Why the nest cannot be tiled with every size; empty if it can. `loops` holds ids, each loop
/// directly inside the one before. It adds to `form.carried`.
std::string tiling_obstacle(Analysis& analysis, const std::vector<int>& loops, TilingForm& form);

/// Whether the first and the last of these loops, listed in the same way, may change places. Any
/// statements between the loops get loops of their own, before and after the nest.
bool may_interchange(Analysis& analysis, const std::vector<int>& loops);

/// The first instance after `from` of the loop with this id and this parent; or -1.
int next_instance(const Model& model, int from, int parent, int id);
/// Whether addresses in the region cannot be compared across the view's iterations.
bool is_incomparable(View& view, int region);

}  // namespace loopcast::dependence
