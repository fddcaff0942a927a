// The threads ask more of a memory controller than it has: spread them over more controllers, or
// leave the cores that only queue to other work.
#include <fmt/core.h>

#include <algorithm>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {

Findings saturated_bandwidth(Study& study) {
  const std::vector<Loops> groups = study.losing({"memory bandwidth"}, 0.3);
  if (groups.empty()) return {};
  const Loops& loops = groups.back();
  const Machine& machine = study.point().machine;
  const double rate = static_cast<double>(loops[0]->counts.memory_bytes) / loops[0]->time_s;
  const std::string evidence = fmt::format(
      "{}; line {} moves {}, and one memory domain gives {}",
      study.loss_in_words("memory bandwidth", loops, {"memory bandwidth"}), loops[0]->line,
      format_rate(rate), format_rate(machine.memory.domain_bytes_per_s));
  Findings findings;
  if (machine.domains() > 1 && study.point().settings.bind == Binding::Close) {
    findings.push_back(
        {places_of(loops),
         evidence,
         {{"spread the threads over the memory domains: OMP_PROC_BIND=spread", {"bind=spread"}}}});
  }
  // Threads without an iteration do not queue.
  if (trip_count(*loops[0]) < study.threads()) return findings;
  Finding& fewer = findings.emplace_back(
      Finding{.places = places_of(loops), .evidence = evidence, .frees_cores = true});
  for (const int eighths : {6, 4, 3, 2, 1}) {
    const int count = std::max(1, study.threads() * eighths / 8);
    fewer.remedies.push_back({fmt::format("use {} threads, since the other {} only queue for "
                                          "memory; to go faster, move fewer bytes",
                                          count, study.threads() - count),
                              {fmt::format("threads={}", count)}});
  }
  return findings;
}

}  // namespace loopcast::advice
