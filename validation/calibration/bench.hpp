// Runs the microbenchmarks of benchmarks/, and remembers what they gave.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "validation/host/host.hpp"

namespace loopcast::calibration {

struct Request {
  std::string name;
  std::int64_t a = 0, b = 0;  ///< The benchmark's arguments.
  std::vector<int> places;    ///< One for each thread; see `bind_threads`.

  auto operator<=>(const Request&) const = default;
};

struct Reading {
  double seconds = 0;  ///< For a unit of the work.
  double strain = 1;   ///< See validation/host/strain.hpp.
};

/// One process of one benchmark.
using Probe = std::function<Reading(const Request&)>;

/// Builds the benchmarks for this host. It, and the probe, throw NativeFailure.
Probe host_probe(const Host& host);

/// Collects the samples of a calibration. `calibrate` makes one, and repeatedly derives the whole
/// machine from it, calling `next_round` in between. The first request for a figure in a round runs
/// its benchmark, and every answer sums up all rounds so far. The last round's machine is therefore
/// the best, and `noise` and `disturbed` then say how far to trust it.
///
/// Benchmarks are repeated in rounds, and not at once, because a disturbance on a shared host lasts
/// for seconds. Samples from disturbed cores count only for a figure that has no others.
class Bench {
 public:
  /// While `may_wait` holds, a benchmark is repeated until it has one calm sample.
  explicit Bench(Probe probe, std::function<bool()> may_wait = nullptr)
      : probe_(std::move(probe)), may_wait_(std::move(may_wait)) {}

  void next_round() { ++round_; }
  /// The lower quartile of the samples so far, on the first `threads` cores.
  double time(const std::string& name, std::int64_t a = 0, std::int64_t b = 0, int threads = 1);
  double time(const Request& request);
  /// The least of the samples, for a property of the hardware. A neighbour on the core's other
  /// hardware thread can halve such a speed for most of a minute, and nothing can raise it.
  double least(const std::string& name, std::int64_t a = 0, std::int64_t b = 0, int threads = 1);
  /// The median of the samples, for what chance can also make faster: a hypervisor may put two of
  /// its cores on one real core, between whose threads a line moves at no cost.
  double typical(const std::string& name, std::int64_t a, std::int64_t b, int threads);
  /// The mean of long runs, disturbed or not.
  double sustained(const std::string& name, std::int64_t a = 0, std::int64_t b = 0);

  /// How far the typical sample of the typical benchmark lies above its figure, as a share of it.
  double noise() const;
  /// The share of the figures that have no calm sample.
  double disturbed() const;

 private:
  struct Samples {
    std::vector<Reading> readings;
    int round = -1;  ///< Of the last.
  };

  std::vector<double> sample(const Request& request);
  std::vector<double> times_of(const Request& request, bool only_calm) const;

  Probe probe_;
  std::function<bool()> may_wait_;
  std::map<std::vector<int>, double> least_strains_;  ///< By places.
  std::map<Request, Samples> samples_;
  int round_ = 0;
};

}  // namespace loopcast::calibration
