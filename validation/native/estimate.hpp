// From the times of repeated runs to one estimate and its noise.
#pragma once

#include <optional>
#include <vector>

namespace loopcast::native {

/// The repetitions of each process. Processes differ, because each gets other physical pages.
using Timings = std::vector<std::vector<double>>;

/// The processes so far, and which of their repetitions had the cores to themselves.
class Runs {
 public:
  /// A row is a repetition's time and strain; `least` is the strain of idle cores.
  void add(const std::vector<std::vector<double>>& rows, double least);

  const Timings& all() const { return all_; }
  /// Without the disturbed repetitions, and the processes that have no others.
  Timings calm() const;

 private:
  Timings all_, strains_;
  double least_ = 0;
};

struct Estimate {
  double time_s = 0;
  double noise = 0;  ///< How far the typical run lies above `time_s`, as a share of it.
};

/// The lower quartile of each process's repetitions, and then of the processes.
Estimate estimate(const Timings& timings);

/// From the calm repetitions, unless all of them give less: a disturbance only adds time.
Estimate estimate(const Runs& runs);

/// A long run need not be repeated if the run with probes took as long; otherwise there is none.
std::optional<Estimate> confirmed(const Timings& timings, double probed_s, double spent_s);

/// Whether another process would be worth its time, after `spent_s` on those so far.
bool wants_more(const Timings& timings, double spent_s);
/// Whether another process would be worth its time. A short run waits some seconds for calm.
bool wants_more(const Runs& runs, double spent_s);

}  // namespace loopcast::native
