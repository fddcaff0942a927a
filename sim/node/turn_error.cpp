#include "sim/node/turn_error.hpp"

#include <algorithm>

#include "common/causes.hpp"
#include "models/core/causes.hpp"

namespace loopcast::node {
namespace {

/// Of the time in fights over lines.
constexpr double fight_error = 0.2;
/// Of the time in which dealt chunks meet at the memory of one NUMA domain.
constexpr double dealing_error = 0.15;
/// Of the whole time. Up to this, imbalance may be no more than chance in who evicts whose lines.
constexpr double most_imbalance_error = 0.05;

}  // namespace

double error_of_turns(const Result& result, bool deals_chunks) {
  double all_s = 0;
  for (const Cause& cause : result.causes) all_s += cause.time_s;
  const auto share = [&](cost::CauseId id) {
    const double own_s = time_in(result.causes, {cost::cause_names[id]});
    return own_s > 0 ? own_s / all_s : 0;
  };
  const bool deals_pages = deals_chunks && result.counts.remote_bytes > 0;
  return fight_error * share(cost::CoherenceMisses) +
         std::min(share(cost::Imbalance), most_imbalance_error) +
         (deals_pages ? dealing_error * share(cost::MemoryBandwidth) : 0);
}

}  // namespace loopcast::node
