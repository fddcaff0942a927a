// From the times of repeated runs to one estimate and its noise.
#pragma once

#include <optional>
#include <vector>

namespace loopcast::native {

/// The repetitions of each process. Processes differ, because each gets other physical pages.
using Timings = std::vector<std::vector<double>>;

struct Estimate {
  double time_s = 0;
  double noise = 0;  ///< How far the typical run lies above `time_s`, as a share of it.
};

/// The lower quartile of each process's repetitions, and then of the processes.
Estimate estimate(const Timings& timings);

/// A long run need not be repeated if the run with probes took as long; otherwise there is none.
std::optional<Estimate> confirmed(const Timings& timings, double probed_s, double spent_s);

/// Whether another process would be worth its time, after `spent_s` on those so far.
bool wants_more(const Timings& timings, double spent_s);

}  // namespace loopcast::native
