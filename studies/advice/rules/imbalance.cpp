// Threads wait for the one with the most work: deal the iterations out another way.
#include <fmt/core.h>

#include "studies/advice/rules.hpp"

namespace loopcast::advice {

Findings imbalance(Study& study) {
  Findings findings;
  for (const Loops& loops : study.losing({"imbalance"}, 0.1)) {
    // No schedule can even out one iteration for each thread.
    if (trip_count(*loops[0]) <= study.threads()) continue;
    Finding& finding = findings.emplace_back(
        Finding{places_of(loops),
                study.loss_in_words("waiting for the slowest thread", loops, {"imbalance"})});
    // Sixteen chunks a thread leave little to wait for, and cost little to hand out.
    const std::int64_t chunk =
        std::max<std::int64_t>(1, trip_count(*loops[0]) / (16 * study.threads()));
    // Four a thread, for when sixteen would be too short to keep to their own cache lines.
    const std::int64_t long_chunk =
        std::max<std::int64_t>(1, trip_count(*loops[0]) / (4 * study.threads()));
    for (const std::string& schedule :
         {fmt::format("dynamic,{}", chunk), fmt::format("static,{}", chunk),
          std::string("dynamic,1"), std::string("static,1"), std::string("guided,1"),
          fmt::format("dynamic,{}", long_chunk)}) {
      finding.remedies.push_back(with_schedule(loops, schedule));
    }
    finding.bears_out = mostly_by_cutting("imbalance");
  }
  return findings;
}

}  // namespace loopcast::advice
