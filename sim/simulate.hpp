// The simulator's front door.
#pragma once

#include "common/result.hpp"
#include "sim/node/listeners.hpp"
#include "sim/read/survey.hpp"
#include "workloads/point.hpp"

namespace loopcast {

/// Predicts one point; throws Error for what the program does wrong. It may start SimGrid's engine,
/// which a process can do only once: the calls share it, but nothing else can have it then.
/// Policies take effect only if the point has its `plan`: see `prepare_and_simulate`.
Result simulate(const Point& point, const Listeners& listeners = {});

/// One execution can time points that have the same key, and whose settings differ only in the
/// machine's caches, memory or clock. None if the point needs its own.
std::optional<std::string> sharing_key(const Point& point);

struct SharedRun {
  /// If what the program does may hang on the machine, there is only the first point's.
  std::vector<Result> results;
  bool has_read_clock = false;
};

/// If it `shares_clock`, a program that reads the time gets the first point's, and all go on.
SharedRun simulate_together(std::vector<Point> points, bool shares_clock);

}  // namespace loopcast
