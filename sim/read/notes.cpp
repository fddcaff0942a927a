#include "sim/read/notes.hpp"

#include <fmt/core.h>

namespace loopcast::reading {

std::vector<std::string> notes_on(const Process& process, const Result& result) {
  const Point& point = process.point;
  std::vector<std::string> notes = process.program.notes;
  notes.insert(notes.end(), process.skeleton.notes.begin(), process.skeleton.notes.end());
  if (result.noise) {
    notes.emplace_back(
        "long loops were sampled, so the time and the counts are estimates. `noise` is the "
        "estimated sampling error of the time. To simulate every access, use --set fidelity=exact");
  }
  if (process.skeleton.sets_thread_count && std::ssize(process.threads) != point.settings.threads &&
      !point.plan) {
    notes.push_back(
        fmt::format("the program chooses its own number of threads, and ran with up to {}; "
                    "override it with --set loops.LINE.threads=N",
                    process.threads.size()));
  }
  if (point.settings.threads > 1 && !process.skeleton.forks)
    notes.emplace_back(
        "the program has no parallel region, so one thread does all the work; try --set "
        "parallelize=auto");
  return notes;
}

}  // namespace loopcast::reading
