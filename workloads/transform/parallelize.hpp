// Chooses the outermost loops that are safe to share out, and gives them OpenMP directives.
#pragma once

#include <string>
#include <vector>

#include "workloads/dependence/report.hpp"

namespace loopcast::dependence {
class Analysis;
}

namespace loopcast::transform {

struct ParallelLoop {
  dependence::LoopReport report;
  bool nowait = false;
};

/// Neighbouring loops that one team runs.
using ParallelRegion = std::vector<ParallelLoop>;

struct Parallelization {
  std::vector<ParallelRegion> regions;
  /// Open questions, races and loops that had to be passed over, each with its line.
  std::vector<std::string> notes;
};

/// For the calls that the file shows.
Parallelization choose_parallel_loops(const Workload& workload);
/// For any caller, and only what can be written into the file's text.
Parallelization choose_directives(const Workload& workload, dependence::Analysis& any_caller);

/// Whether the loop, which follows those of the region directly, can be one of them.
bool can_join(const ParallelRegion& region, const dependence::LoopReport& report);
/// Puts a barrier before it if it needs one.
void append(dependence::Analysis& analysis, ParallelRegion& region, dependence::LoopReport report);

/// Such as "made 3 loops parallel, in 2 regions: lines 4, 7, 12".
std::string summarize(const Parallelization& choice);

/// `program` must be the one whose loops were chosen.
void add_directives(ir::Program& program, const Parallelization& choice);

}  // namespace loopcast::transform
