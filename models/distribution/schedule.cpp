#include "models/distribution/schedule.hpp"

namespace loopcast::distribution {

Schedule make_schedule(Inspector& inspector, int rank, const Requests& wanted,
                       const Requests& served) {
  const auto transfers = [&](const Requests& requests, bool own) {
    std::vector<Transfer> all;
    for (const auto& [key, offsets] : requests) {
      const auto [peer, array] = key;
      if (all.empty() || all.back().peer != peer) all.push_back({peer});
      all.back().parts.push_back(
          {array, inspector.array(array).places(own ? rank : peer, offsets)});
    }
    return all;
  };
  return {transfers(served, true), transfers(wanted, false)};
}

}  // namespace loopcast::distribution
