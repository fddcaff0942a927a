// Starting and joining the threads costs more than they save: use fewer, or none.
#include <fmt/core.h>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {

Findings small_loop(Study& study) {
  const Causes overheads{"fork/join", "barrier"};
  Findings findings;
  for (const Loops& loops : study.losing(overheads, 0.25)) {
    const LoopResult& loop = *loops[0];
    const double work_s = loop.useful_s * study.threads() / static_cast<double>(loop.executions);
    const auto time_for = [&](std::string_view cause) {
      return sum_over(loops, [&](const LoopResult& each) { return time_in(each.causes, {cause}); });
    };
    const bool stays_in_team = time_for("barrier") > time_for("fork/join");
    Finding& finding = findings.emplace_back(Finding{
        places_of(loops),
        fmt::format(
            "{}; one execution of line {} is {} iterations and {} of work",
            study.loss_in_words(stays_in_team ? "the barrier at the end" : "forking and joining",
                                loops, overheads),
            loop.line, trip_count(loop), format_time(work_s)),
        with_fewer_threads(loops, study.threads())});
    for (Remedy& remedy : finding.remedies) {
      if (stays_in_team)
        remedy.text +=
            ". Better still, put the `omp for` on an outer loop, so that there are fewer barriers";
    }
    if (study.point().settings.pool == ThreadPool::PerLoop) {
      finding.remedies.push_back({"keep the threads between loops", {"pool=kept"}});
    }
  }
  return findings;
}

}  // namespace loopcast::advice
