#include "sim/distributed/patterns.hpp"

#include <algorithm>

namespace loopcast::distributed {

Pattern find_pattern(const distribution::Communication& communication, const Scripts& scripts,
                     const Instance& instance) {
  const distribution::Exchange& exchange = communication.exchanges[instance.exchange];
  Pattern pattern;
  pattern.ranks.resize(communication.ranks);
  for (int rank = 0; rank < communication.ranks; ++rank) {
    const auto& inspections = scripts.of(rank).inspections[exchange.nest];
    const distribution::Needs needs =
        find_needs(communication, exchange, instance.arguments, rank,
                   instance.inspection > 0 ? &inspections.at(instance.inspection - 1) : nullptr);
    Pattern::Rank& own = pattern.ranks[rank];
    own.collected = needs.collected;
    own.remote_reads = needs.remote_reads;
    own.remote_assignments = needs.remote_assignments;
    for (const auto& [key, offsets] : needs.requests) {
      const auto [owner, array] = key;
      if (own.receives.empty() || own.receives.back().from != owner)
        own.receives.push_back({owner, rank});
      Parcel& parcel = own.receives.back();
      parcel.arrays.emplace_back(array, offsets.size() * communication.arrays[array].element_bytes);
      parcel.bytes += parcel.arrays.back().second;
      parcel.pieces += offsets.form() == distribution::Form::Enumerated
                           ? offsets.size()
                           : std::ssize(offsets.pieces());
      parcel.entries += offsets.entries();
      parcel.request_words += 1 + offsets.encoded_size();
    }
    for (const Parcel& parcel : own.receives) pattern.ranks[parcel.from].sends.push_back(&parcel);
  }
  // Each starts with the rank after its own, so that not all send to the same one at once.
  for (int rank = 0; rank < communication.ranks; ++rank) {
    auto& sends = pattern.ranks[rank].sends;
    std::ranges::rotate(sends, std::ranges::upper_bound(sends, rank, {}, &Parcel::to));
  }
  return pattern;
}

}  // namespace loopcast::distributed
