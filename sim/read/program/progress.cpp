#include "sim/read/program/progress.hpp"

#include <algorithm>

namespace loopcast::reading {
namespace {

/// Each loop under way, from the outermost, refines the share of one iteration of the last.
Progress follow_loops(const Process& process, const Thread& thread, bool leaves_out_sampled) {
  Progress progress;
  std::vector<int> sites = thread.touched;
  std::ranges::sort(sites);
  double share = 1;
  for (const int site : sites) {
    if (site == 0) continue;
    const LoopCode& loop = process.code.loop_at(site);
    const std::int64_t left = thread.registers[loop.left];
    const std::int64_t trips = thread.registers[loop.trips];
    if (!loop.fixed || left <= 0 || trips < 2 || (leaves_out_sampled && loop.sampled)) continue;
    if (progress.line == 0) progress.line = loop.node->position.line;
    share /= static_cast<double>(trips);
    progress.fraction += share * static_cast<double>(trips - left);
  }
  return progress;
}

}  // namespace

Progress progress_of(const Process& process, const Statistics& stats, const node::Source& source,
                     const Thread& thread) {
  double accesses = 0;
  for (const Thread& one : process.threads) accesses += *stats.thread_accesses[one.number];
  for (const node::Site& site : source.sites) {
    for (const node::Part& part : site.parts)
      accesses += static_cast<double>(thread.counters[part.counter]) * part.accesses;
  }
  Progress progress = follow_loops(process, thread, false);
  progress.accesses = static_cast<std::uint64_t>(accesses);
  return progress;
}

double unsampled_fraction(const Process& process, const Thread& thread) {
  return follow_loops(process, thread, process.budget.may_sample()).fraction;
}

}  // namespace loopcast::reading
