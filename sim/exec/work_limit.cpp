#include "sim/exec/work_limit.hpp"

#include "common/limits.hpp"

namespace loopcast::exec {
namespace {

/// Before this, the pace says nothing.
constexpr double early = 1e7;
/// By now a run has started to sample or skip, if it is going to.
constexpr double settled = 5e8;

}  // namespace

void check_work(const State& state, double iterations, const Progress& progress) {
  const ir::Position entry = state.program.functions[state.program.entry].position;
  const Location where =
      state.program.locate(progress.line > 0 ? ir::Position{entry.file, progress.line} : entry);
  const char* instead =
      "check the loop bounds, make the problem smaller, or let fidelity=auto sample it";
  limits::work.check(iterations, where, "the run", instead);
  if (iterations < early || progress.fraction <= 0) return;
  const double margin = iterations < settled ? 1e6 : 1e3;  // It may yet skip a great deal.
  limits::work.check(iterations / progress.fraction / margin, where, "at this pace, the run",
                     instead);
}

}  // namespace loopcast::exec
