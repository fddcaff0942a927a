// Tasks do less work than it takes to make them and hand them out.
#include <fmt/core.h>

#include <algorithm>

#include "common/quantity.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {

Findings small_tasks(Study& study) {
  const Result& result = study.result();
  const auto threads = static_cast<double>(result.threads.size());
  // One thread that makes all the tasks holds the others up, and only its own time shows that.
  const double runtime_s = threads * time_in(result.causes, {"scheduling"});
  const double work_s = threads * result.parallel_efficiency * result.time_s;
  if (result.tasks.empty() || runtime_s < 0.1 * work_s) return {};
  std::vector<TaskResult> sites = result.tasks;
  std::ranges::stable_sort(sites, std::greater(), &TaskResult::tasks);
  Finding finding{.stake_s = result.time_s * runtime_s / (runtime_s + work_s)};
  double tasks = 0;
  for (const TaskResult& site : sites) {
    tasks += static_cast<double>(site.tasks);
    if (4 * site.tasks >= sites[0].tasks) finding.places.push_back({site.file, site.line});
  }
  finding.evidence = fmt::format(
      "there is {} of work for each of {} tasks, and the runtime takes {} to make one and hand it "
      "out",
      format_time(work_s / tasks), format_count(tasks), format_time(runtime_s / tasks));
  finding.remedies = {leaving_out({Cost::Scheduling}, {},
                                  "make fewer and larger tasks: stop below some size with `if` or "
                                  "`final`, or give `taskloop` a `grainsize`")};
  return {finding};
}

}  // namespace loopcast::advice
