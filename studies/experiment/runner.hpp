// Runs an experiment's points, each in a process of its own.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "common/deadline.hpp"
#include "common/result.hpp"
#include "sim/simulate.hpp"
#include "studies/experiment/experiment.hpp"
#include "views/results/point_result.hpp"

namespace loopcast {

class Resolver;

/// Such as `simulate`. It is called in the point's process.
using Backend = std::function<Result(const Point& point, const Listeners& listeners)>;

struct RunOptions {
  int jobs = 1;
  bool describe = false;  ///< Fill `PointResult::inputs`.
  std::string trace;      ///< Where to write traces, if anywhere; see `numbered_trace_path`.
  bool show_output = false;
  /// A folder for the files that executed programs write. In a sweep, each point has its row's
  /// number there.
  std::string kept_files;
  /// Called in this process as each point is checked (`done` is 0), and as each ends.
  std::function<void(std::size_t done, std::size_t total)> on_point;
  /// Called in the point's process, and only if there is a single point.
  std::function<void(const Progress&)> on_progress;
  bool timed = false;     ///< The backend measures this host, and applies `time_limit` itself.
  bool tolerant = false;  ///< Bad input fails its point, and is not thrown.
  /// If set, the backend is the simulator, and points that this picks may share an execution.
  std::function<bool(const Point&)> may_share;
  Resolver* resolver = nullptr;  ///< Keeps what is loaded for the next call.
  /// Changes the point at `index` before it runs, in its process.
  std::function<void(std::size_t index, Point& point)> edit;
  Deadline deadline;  ///< Points that have not ended by then have no result.
};

/// Checks the points first, and throws Error for bad input. An Error from the backend is thrown
/// too if there is a single point; otherwise it, like a crash, makes a result that is not `ok`.
/// Results are in the order of `specs`, whatever the number of jobs.
std::vector<PointResult> run_points(const std::vector<PointSpec>& specs, const Backend& backend,
                                    const RunOptions& options);

}  // namespace loopcast
