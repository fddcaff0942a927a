#include "sim/exec/work_limit.hpp"

#include "common/limits.hpp"

namespace loopcast::exec {
namespace {

/// By now a run has started to sample or skip, if it is going to.
constexpr double least_to_project = 5e8;
/// It may yet skip a great deal.
constexpr double margin = 1000;

}  // namespace

void check_work(const State& state, double iterations, const Progress& progress) {
  const ir::Position entry = state.program.functions[state.program.entry].position;
  const Location where =
      state.program.locate(progress.line > 0 ? ir::Position{entry.file, progress.line} : entry);
  const char* instead =
      "check the loop bounds, make the problem smaller, or let fidelity=auto sample it";
  limits::work.check(iterations, where, "the run", instead);
  if (iterations >= least_to_project && progress.fraction > 0)
    limits::work.check(iterations / progress.fraction / margin, where, "at this pace, the run",
                       instead);
}

}  // namespace loopcast::exec
