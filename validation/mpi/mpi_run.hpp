// A point as a native program on ranks, and its report as a result.
#pragma once

#include "sim/simulate.hpp"
#include "validation/native/executable.hpp"
#include "workloads/spmd/spmd.hpp"

namespace loopcast::mpi {

/// Prepares a native run of a program with distributed arrays. The native backend makes one for a
/// point, measures its `point` on its `ranks`, and passes the report to `add_report`. The object
/// must live until then, since it owns the run's scratch folder.
class MpiRun {
 public:
  /// `point` has been surveyed. Throws Error if the host has no MPI, and NativeFailure.
  MpiRun(const Point& point, bool traced);

  /// The point to measure. It has the program that each rank runs, and the sequential one as its
  /// `original`.
  const Point& point() const { return point_; }
  const native::Ranks& ranks() const { return ranks_; }

  /// Adds what the ranks reported to the result and the timeline. Their times are scaled to
  /// `result.time_s`, which must already be set.
  void add_report(const native::Report& report, Timeline* timeline, Result& result) const;

 private:
  spmd::Spmd spmd_;
  Point point_;
  ScratchFolder scratch_;
  native::Ranks ranks_;
};

}  // namespace loopcast::mpi
