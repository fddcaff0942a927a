// Threads write different parts of the same cache lines: give each its own.
#include <fmt/core.h>

#include "common/quantity.hpp"
#include "studies/advice/padding.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {
namespace {

/// Padding multiplies an array's size, so it suits one with about a line's worth for each thread.
constexpr std::uint64_t most_lines_a_thread = 4;

const ArrayResult* most_shared(const std::vector<ArrayResult>& arrays) {
  const ArrayResult* worst = nullptr;
  for (const ArrayResult& array : arrays) {
    if (array.counts.false_sharing > (worst != nullptr ? worst->counts.false_sharing : 0))
      worst = &array;
  }
  return worst;
}

}  // namespace

Findings false_sharing(Study& study) {
  const Result& result = study.result();
  const ArrayResult* array = most_shared(result.arrays);
  if (array == nullptr || time_in(result.causes, {"coherence"}) < least_gain * result.time_s)
    return {};
  const int line = study.line_bytes();
  const auto bears_out = [](const Result& before, const Result& after) {
    return after.counts.false_sharing < before.counts.false_sharing;
  };
  const auto evidence = [&](const ArrayResult& shared, const std::string& loss) {
    return fmt::format("threads write the same {} B lines of {}, which change hands {} times; {}",
                       line, shared.name,
                       format_count(static_cast<double>(shared.counts.false_sharing)), loss);
  };
  const auto add_padding = [&](Finding& finding, const ArrayResult& shared) {
    if (auto rows = padded_rows(study.program(), shared.name, line))
      finding.remedies.push_back(*rows);
    if (shared.bytes > most_lines_a_thread * line * study.threads()) return;
    if (auto elements = spaced_elements(study.program(), shared.name, line))
      finding.remedies.push_back(*elements);
  };

  Findings findings;
  for (const Loops& loops : study.losing({"coherence"}, 0.1)) {
    const ArrayResult* shared = most_shared(loops[0]->arrays);
    if (shared == nullptr) continue;
    // As many iterations as a line has bytes fill whole lines, whatever the element's size.
    Finding& finding = findings.emplace_back(Finding{
        places_of(loops),
        evidence(*shared, study.loss_in_words("coherence", loops, {"coherence"})),
        {with_schedule(loops, "static"), with_schedule(loops, fmt::format("dynamic,{}", line))},
        {},
        bears_out});
    add_padding(finding, *shared);
  }
  if (!findings.empty() || study.point().workload.executed) return findings;

  // In a parallel region without `omp for`, the innermost loop that has most of it is to blame.
  const LoopResult* blamed = innermost_with(result, [](const LoopResult& loop) {
    return static_cast<double>(loop.counts.false_sharing);
  });
  const std::string loss = "coherence takes " +
                           percent(time_in(result.causes, {"coherence"}), result.time_s) +
                           " of the run";
  const Location entry =
      study.program().locate(study.program().functions[study.program().entry].position);
  add_padding(
      findings.emplace_back(Finding{blamed != nullptr ? places_of({blamed}) : std::vector{entry},
                                    evidence(*array, loss),
                                    {},
                                    {},
                                    bears_out}),
      *array);
  return findings;
}

}  // namespace loopcast::advice
