// Which runs of a sweep a reader is likely to ask about.
#pragma once

#include <string>
#include <vector>

#include "views/results/saved.hpp"

namespace loopcast::report {

/// For each row, the rank of its problem by size, from 0 for the largest. Runs that make nearly
/// as many accesses count as one problem, since threads and ranks add a few of their own.
std::vector<int> problems_of(const SavedResults& results);

struct NotableRun {
  std::size_t row = 0;
  std::string role;  ///< Such as "slowest".
};

/// The fastest and the slowest run of the largest problem, and the run that scales worst: in that
/// order, and each row once. Empty if all runs failed.
std::vector<NotableRun> notable_runs(const SavedResults& results);

/// The rows that did not fail, if they are few and cheap to simulate again; otherwise none.
std::vector<std::size_t> cheap_runs(const SavedResults& results);

}  // namespace loopcast::report
