#include "sim/read/program/work_limit.hpp"

#include <fmt/core.h>

#include "common/limits.hpp"
#include "sim/read/program/progress.hpp"

namespace loopcast::reading {
namespace {

/// Before this, the pace says nothing.
constexpr double early = 1e7;
/// By now a run has started to sample or skip, if it is going to.
constexpr double settled = 5e8;
/// Iterations that are skipped still count, and so do their accesses, in 64 bits.
constexpr double largest_nest = 1e17;

/// Of the loop and those around it together.
double iterations_of(const Process& process, const LoopCode& loop, const Thread& thread) {
  double iterations = 1;
  for (int site = loop.site; site > 0; site = process.code.sites[site].parent) {
    const LoopCode& around = process.code.loop_at(site);
    if (!around.fixed || around.node->loop.exits) continue;
    iterations *= static_cast<double>(thread.registers[around.trips]);
  }
  return iterations;
}

}  // namespace

void check_work(const Process& process, const Thread& thread, double iterations,
                const Progress& progress) {
  const ir::Position entry = process.program.functions[process.program.entry].position;
  const Location where =
      process.program.locate(progress.line > 0 ? ir::Position{entry.file, progress.line} : entry);
  const char* instead =
      "check the loop bounds, make the problem smaller, or let fidelity=auto sample it";
  limits::work.check(iterations, where, "the run", instead);
  const double fraction = unsampled_fraction(process, thread);
  if (iterations < early || fraction <= 0) return;
  const double margin = iterations < settled ? 1e6 : 1e3;  // It may yet skip a great deal.
  limits::work.check(iterations / fraction / margin, where, "at this pace, the run", instead);
}

bool is_past_limit(const Process& process, const LoopCode& loop, const Thread& thread,
                   double work) {
  return iterations_of(process, loop, thread) * work > largest_nest;
}

void check_nest(const Process& process, const LoopCode& loop, const Thread& thread) {
  const double iterations = iterations_of(process, loop, thread);
  if (iterations <= largest_nest) return;
  throw Error(
      process.program.locate(loop.node->position),
      fmt::format("this loop would run {:.2g} iterations in all, past the fixed limit of {:g}",
                  iterations, largest_nest),
      "check its bounds and those of the loops around it, or make the problem smaller");
}

}  // namespace loopcast::reading
