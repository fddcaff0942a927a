// Chooses the outermost loops that are safe to share out, and gives them OpenMP directives.
#pragma once

#include <string>
#include <vector>

#include "workloads/dependence/report.hpp"

namespace loopcast::transform {

class SourceLayout;

struct ParallelLoop {
  dependence::LoopReport report;
  bool nowait = false;
};

/// Neighbouring loops that one team runs.
using ParallelRegion = std::vector<ParallelLoop>;

struct ParallelPlan {
  std::vector<ParallelRegion> regions;
  /// Open questions, races and loops that had to be passed over, each with its line.
  std::vector<std::string> notes;
};

/// With a `layout`, only what can be written into that text.
ParallelPlan plan_parallelism(const Workload& workload, const SourceLayout* layout = nullptr);

/// Such as "made 3 loops parallel, in 2 regions: lines 4, 7 and 12".
std::string summarize(const ParallelPlan& plan);

/// `program` must be the one that was planned for.
void apply_plan(ir::Program& program, const ParallelPlan& plan);

}  // namespace loopcast::transform
