// Predicts a program by compiling it with probes and really running it under the models.
#pragma once

#include <span>
#include <vector>

#include "common/result.hpp"
#include "sim/execute/mpi/port.hpp"
#include "sim/execute/process/overlay.hpp"
#include "sim/execute/process/streams.hpp"
#include "sim/node/listeners.hpp"
#include "workloads/point.hpp"

namespace loopcast::executing {

/// Builds the point's program for its machine, with so many compilers at a time.
std::shared_ptr<const build::Build> build_for(const Point& point, int jobs);

/// Each parallel region of the source, as the worksharing loops that it may reach by direct calls.
std::vector<std::vector<int>> regions_of(const build::Build& build);

/// Further points to time in the same execution. See `Followers`.
struct Following {
  std::span<const Point> points;
  bool shares_clock =
      false;  ///< They may have the first point's time for any that the program reads.
  std::vector<Result> results;  ///< None if they had to give up.
  bool has_read_clock = false;
};

/// The point must have its `build`. A process can do this once, and should then end: the program
/// stays loaded. Whatever goes wrong as the program runs gives a result that is not `ok`.
Result execute(const Point& point, const Listeners& listeners, Following* following = nullptr);

/// Says where so many files of the program's were kept.
std::string kept_files_note(std::size_t files, const Listeners& listeners);

// The two halves of that, for a program with several processes.

/// Gives `run` the scratch copy and the standard streams, and adds to its result what went there.
Result with_files(const Point& point, const Listeners& listeners,
                  const std::function<Result(Overlay&, Streams&)>& run);
/// Whoever gives it a `place` keeps to the limits of time and memory in its stead, and drains the
/// streams.
Result run_process(const Point& point, const Listeners& listeners, Overlay& files, Streams& streams,
                   const RankPlace* place, Following* following = nullptr);

}  // namespace loopcast::executing
